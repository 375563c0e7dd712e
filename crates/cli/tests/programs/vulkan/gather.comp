#version 450
// Takes a word from each of many buffers, and from a block of uniforms.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Target { uint target[]; };
layout(binding = 1) uniform Uniforms { uvec4 words; };
layout(binding = 2) readonly buffer Source { uint word; } sources[300];

void main() {
    target[gl_WorkGroupID.x] = sources[gl_WorkGroupID.x].word + words.y;
}
