#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer B0 { int start[]; };
layout(binding = 1) readonly buffer B1 { int column[]; };
layout(binding = 2) readonly buffer B2 { float value[]; };
layout(binding = 3) readonly buffer B3 { float x[]; };
layout(binding = 4) buffer B4 { float y[]; };

void main() {
    uint row = gl_GlobalInvocationID.x;
    float sum = 0;
    for (int e = start[row]; e < start[row + 1]; e++) sum += value[e] * x[column[e]];
    y[row] = sum;
}
