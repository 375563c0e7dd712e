#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer B0 { float terms[]; };
layout(binding = 1) buffer B1 { float sums[]; };
layout(push_constant) uniform Pushed { int n; };
shared float s[256];

void main() {
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    s[t] = i < n ? terms[i] : 0;
    barrier();
    for (uint d = 128; d > 0; d >>= 1) {
        if (t < d) s[t] += s[t + d];
        barrier();
    }
    if (t == 0) sums[gl_WorkGroupID.x] = s[0];
}
