#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) buffer B0 { int trips[]; };
layout(push_constant) uniform Pushed { int n; };

void main() {
    vec2 c = vec2(gl_GlobalInvocationID.xy) * (3.0 / n) - vec2(2, 1.5), z = vec2(0);
    int i = 0;
    for (; i < 256 && dot(z, z) <= 4; i++) z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    trips[gl_GlobalInvocationID.y * n + gl_GlobalInvocationID.x] = i;
}
