#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer B0 { float x[]; };
layout(binding = 1) buffer B1 { float y[]; };
layout(push_constant) uniform Pushed { int n; };

void main() {
    int i = int(gl_GlobalInvocationID.x);
    if (i < n) y[i] = 0.5 * x[i] + y[i];
}
