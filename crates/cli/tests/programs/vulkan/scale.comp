#version 450
// Each word of the target becomes that of the source, times a constant, plus a pushed word.
layout(local_size_x = 4) in;
layout(constant_id = 3) const uint FACTOR = 1;
layout(push_constant) uniform Pushed { uint added; };
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Target { uint target[]; };

void main() {
    target[gl_GlobalInvocationID.x] = source[gl_GlobalInvocationID.x] * FACTOR + added;
}
