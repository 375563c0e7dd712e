#version 450
// The pushed word chooses one.
layout(local_size_x = 64) in;
layout(push_constant) uniform Pushed { uint bug; };
layout(binding = 0) buffer Words { uint words[]; };
shared uint tile[64];

void main() {
    uint t = gl_LocalInvocationID.x;
    tile[t] = words[t]; // written
    if (bug != 1) barrier();
    uint mirrored = tile[63 - t]; // races
    if (bug == 2) mirrored += words[t + 1]; // reads past the end
    if (bug == 2) barrier();
    words[bug == 3 ? t + 32 : t] = mirrored; // writes past the end
}
