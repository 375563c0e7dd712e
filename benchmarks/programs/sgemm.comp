#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer B0 { float a[]; };
layout(binding = 1) readonly buffer B1 { float b[]; };
layout(binding = 2) buffer B2 { float c[]; };
layout(push_constant) uniform Pushed { int n; };
shared float as[16][16], bs[16][16];

void main() {
    uvec2 t = gl_LocalInvocationID.xy, at = gl_GlobalInvocationID.xy;
    float acc = 0;
    for (int first = 0; first < n; first += 16) {
        as[t.y][t.x] = a[at.y * n + first + t.x];
        bs[t.y][t.x] = b[(first + t.y) * n + at.x];
        barrier();
        for (int k = 0; k < 16; k++) acc += as[t.y][k] * bs[k][t.x];
        barrier();
    }
    c[at.y * n + at.x] = acc;
}
