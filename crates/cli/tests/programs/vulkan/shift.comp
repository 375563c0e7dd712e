#version 450
// A workgroup reads the first texel that the next one writes.
layout(local_size_x = 8) in;
layout(binding = 0, rg8ui) uniform uimageBuffer texels;

void main() {
    int index = int(gl_GlobalInvocationID.x);
    uvec4 texel = imageLoad(texels, index == 7 ? 8 : index);
    imageStore(texels, index, texel + 1);
}
