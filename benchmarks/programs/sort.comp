#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer B0 { uint keys[]; };
layout(binding = 1) buffer B1 { uint sorted[]; };
shared uint s[512];

void main() {
    uint t = gl_LocalInvocationID.x, base = gl_WorkGroupID.x * 512;
    s[t] = keys[base + t], s[t + 256] = keys[base + t + 256];
    barrier();
    for (uint k = 2; k <= 512; k *= 2)
        for (uint j = k / 2; j > 0; j >>= 1) {
            uint i = 2 * t - (t & (j - 1)), a = s[i], b = s[i + j];
            if ((a > b) == (((base + i) & k) == 0)) s[i] = b, s[i + j] = a;
            barrier();
        }
    sorted[base + t] = s[t], sorted[base + t + 256] = s[t + 256];
}
