#version 450
// One lookup of each kind, in a 4 by 4 image of two layers and three levels.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { vec4 results[]; };
layout(binding = 1) uniform sampler2DArray combined;
layout(binding = 2) uniform texture2D second_layer;
layout(binding = 3) uniform sampler bordered;
layout(binding = 4) uniform sampler2DShadow depths;
layout(binding = 5) uniform samplerCube cube;

void main() {
    results[0] = textureLod(combined, vec3(0.25, 0.125, 0), 0);
    results[1] = textureLod(combined, vec3(1.125, 0.375, 1), 0);
    results[2] = textureLod(combined, vec3(0.5, 0.5, 0), 1.5);
    results[3] = textureGather(combined, vec3(0.25, 0.25, 0));
    results[4] = texelFetch(combined, ivec3(3, 2, 1), 0);
    results[5] = vec4(textureSize(combined, 1), textureQueryLevels(combined));
    results[6] = textureLod(sampler2D(second_layer, bordered), vec2(0.125), 0);
    results[7] = textureLod(sampler2D(second_layer, bordered), vec2(2), 0);
    results[8] = vec4(textureLod(depths, vec3(0.5, 0.5, 0.25), 0), textureLod(depths, vec3(0.5, 0.5, 0.75), 0), 0, 0);
    results[9] = vec4(textureLod(cube, vec3(0, -1, 0), 0).r, textureLod(cube, vec3(1, 0, 1), 0).r, 0, 0);
}
