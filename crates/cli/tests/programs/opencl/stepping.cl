float scaled(float x, int by) {
    float result = x * by;
    return result;
}

kernel void work(global int *values, local int *shared) {
    int i = get_global_id(0);
    float4 corner = (float4)(i, 1, 2, 3);
    shared[get_local_id(0)] = values[i] + 1;
    values[i] = scaled(corner.x, 3);
}
