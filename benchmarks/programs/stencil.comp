#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer B0 { float p[]; };
layout(binding = 1) buffer B1 { float next[]; };
layout(push_constant) uniform Pushed { int n; };

void main() {
    uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y, pitch = n + 2, at = (y + 1) * pitch + x + 1;
    next[y * n + x] = p[at] + 0.2 * (p[at - 1] + p[at + 1] + p[at - pitch] + p[at + pitch] - 4 * p[at]);
}
