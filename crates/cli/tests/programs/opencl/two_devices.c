// One context over two cards, which take turns with a buffer.
#include "common.h"

int main(void) {
    start();
    cl_device_id devices[2];
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    context = MADE(clCreateContext(NULL, 2, devices, NULL, NULL, &status));
    cl_kernel triple = kernel_of(built("kernel void triple(global int *x) { x[get_global_id(0)] *= 3; }", ""), "triple");
    cl_mem buffer = counting(64);
    SET(triple, 0, buffer);
    cl_event done;
    for (int i = 0; i < 2; i++) {
        queue = MADE(clCreateCommandQueue(context, devices[i], 0, &status));
        OK(clEnqueueNDRangeKernel(queue, triple, 1, NULL, SIZES(64), NULL, i, i ? &done : NULL, &done));
    }
    EQUAL(element(buffer, 63), 567);
    return finish();
}
