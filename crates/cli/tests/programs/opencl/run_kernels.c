// run_kernels FILE OPTIONS [KERNEL] runs the kernels of a .cl or .spv file, or one, in two work-groups of 100. A pointer
// to global or constant memory gets 200 ints that count from 0, and one to local memory gets room for 100.
#include "common.h"

static void run(cl_kernel kernel) {
    cl_mem buffers[8] = {0};
    cl_uint count = INFO(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    for (cl_uint i = 0; i < count; i++) {
        if (INFO(cl_uint, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER) == CL_KERNEL_ARG_ADDRESS_LOCAL)
            OK(clSetKernelArg(kernel, i, 100 * sizeof(int), NULL));
        else
            SET(kernel, i, buffers[i] = counting(200));
    }
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(200), SIZES(100), NO_EVENTS));
    for (cl_uint i = 0; i < count; i++)
        if (buffers[i]) OK(clReleaseMemObject(buffers[i]));
    OK(clFinish(queue));
}

int main(int argc, char **argv) {
    static char code[1 << 18];
    size_t length = fread(code, 1, sizeof code - 1, fopen(argv[1], "r"));
    start();
    cl_program program = strstr(argv[1], ".spv") ? MADE(clCreateProgramWithIL(context, code, length, &status)) : from_source(code);
    if (clBuildProgram(program, 0, NULL, argv[2], NULL, NULL)) return printf("%s", log_of(program)), 1;
    cl_kernel kernels[64];
    cl_uint count = 1;
    if (argc > 3)
        kernels[0] = kernel_of(program, argv[3]);
    else
        OK(clCreateKernelsInProgram(program, 64, kernels, &count));
    for (cl_uint i = 0; i < count; i++) run(kernels[i]);
    printf("%u ran\n", count);
    return finish();
}
