#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Words { uint words[]; };

void main() {
    words[gl_LocalInvocationIndex] = 1000 * gl_SubgroupSize + subgroupInclusiveAdd(1u);
}
