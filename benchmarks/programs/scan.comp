#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer B0 { uint terms[]; };
layout(binding = 1) buffer B1 { uint sums[]; };
shared uint s[2][256];

void main() {
    uint t = gl_LocalInvocationID.x, side = 0;
    s[0][t] = terms[gl_GlobalInvocationID.x];
    barrier();
    for (uint d = 1; d < 256; d *= 2, side ^= 1) {
        s[side ^ 1][t] = s[side][t] + (t >= d ? s[side][t - d] : 0);
        barrier();
    }
    sums[gl_GlobalInvocationID.x] = s[side][t];
}
