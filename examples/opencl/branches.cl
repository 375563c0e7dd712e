// Runs of 32 work-items take the same branch. That keeps a warp of 32 whole, and splits a wavefront of 64 in two.
kernel void branches(global float *values) {
    int i = get_global_id(0);
    float x = i % 7;
    if (i / 32 % 2 == 0) {
        for (int round = 0; round < 500; round++) x = 0.5f * x + 1;
    } else {
        for (int round = 0; round < 400; round++) x = 0.25f * x + 3;
    }
    values[i] = x;
}
