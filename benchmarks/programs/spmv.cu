// y = A x for a banded CSR matrix of n rows with 1 to 31 entries each, a thread to a row. Unit of work: one entry.
#include "bench.h"

__global__ void spmv(const int *start, const int *column, const float *value, const float *x, float *y) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int e = start[row]; e < start[row + 1]; e++) sum = fmaf(value[e], x[column[e]], sum);
    y[row] = sum;
}

int main(int argc, char **argv) {
    int n = arg(argc, argv, 1, 1 << 17), launches = arg(argc, argv, 2, 64);
    need_multiple(n, 128);
    std::vector<int> start(1);
    for (int extra : noise<int>(n, 31)) start.push_back(start.back() + 1 + extra);
    std::vector<int> column = noise<int>(start[n], 8192);
    for (int row = 0; row < n; row++)
        for (int e = start[row]; e < start[row + 1]; e++) column[e] = (row + column[e]) % n;
    std::vector<float> y(n);
    int *dstart = upload(start), *dcolumn = upload(column);
    float *value = upload(ramp(start[n], 7)), *x = upload(ramp(n, 251)), *dy = upload(y);
    Times t = timed(launches, [&] { spmv<<<n / 128, 128>>>(dstart, dcolumn, value, x, dy); });
    download(y, dy);
    report("spmv", n, launches, start[n], t, y);
}
