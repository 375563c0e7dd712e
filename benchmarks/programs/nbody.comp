#version 450
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer B0 { vec4 bodies[]; };
layout(binding = 1) buffer B1 { float pulls[]; };
layout(push_constant) uniform Pushed { int n; };
shared vec4 tile[128];

void main() {
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    vec3 own = bodies[i].xyz, pull = vec3(0);
    for (int first = 0; first < n; first += 128) {
        tile[t] = bodies[first + t];
        barrier();
        for (int j = 0; j < 128; j++) {
            vec4 source = tile[j];
            vec3 d = source.xyz - own;
            float r = inversesqrt(dot(d, d) + 100);
            pull += d * (source.w * r * r * r);
        }
        barrier();
    }
    pulls[i] = length(pull);
}
