#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Words { int first, rest[]; };
struct Pair { float part; ivec2 both; };
shared int tile[4];

int scaled(int by) {
    int product = by * first;
    return product;
}

void main() {
    for (float i = 0; i < 2; i++) tile[gl_LocalInvocationID.x] = rest[gl_LocalInvocationID.x];
    Pair pair = Pair(0.5, ivec2(-1, 2));
    for (int i = -3; i < 0; i++)
        pair.both.y += scaled(i);
    rest[gl_LocalInvocationID.x] = pair.both.y;
}
