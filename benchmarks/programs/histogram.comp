#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer B0 { uint words[]; };
layout(binding = 1) buffer B1 { uint bins[]; };
layout(push_constant) uniform Pushed { int n; };
shared uint s[256];

void main() {
    uint t = gl_LocalInvocationID.x;
    s[t] = 0;
    barrier();
    for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * 256) {
        uint word = words[i];
        for (int shift = 0; shift < 32; shift += 8) atomicAdd(s[word >> shift & 255], 1);
    }
    barrier();
    atomicAdd(bins[t], s[t]);
}
