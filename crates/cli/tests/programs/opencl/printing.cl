kernel void print(global int *values) {
    if (get_global_id(0) > 0) return;
    int minus = -values[1];
    printf("%d %5.2f %s %c %lu %#x 100%%\n", minus, 2.5f, "text", 'x', 1UL << 40, 255u);
    printf("%v4hlf|%v3hd|%v2hhx|%v2ld|%v2lg\n", (float4)(1, 2, 3, 4), (short3)(minus), (uchar2)(10, 255), (long2)(-5, 6), (double2)(0.5, 1e20));
    printf("%d\n", printf("plain\n"));
}
