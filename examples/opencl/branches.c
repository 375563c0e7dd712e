// The same branchy kernel loses lanes on a chip with wide sub-groups, and none on one with narrow ones:
//
//     cc examples/opencl/branches.c -lOpenCL -o branches
//     warploom profile --gpu a100 ./branches examples/opencl/branches.cl
//     warploom profile --gpu mi100 ./branches examples/opencl/branches.cl
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 1 << 16 };

static void check(cl_int status, const char *step) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "%s failed with %d\n", step, status);
    exit(1);
}

int main(int argc, char **argv) {
    static char text[1 << 16];
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file || !fread(text, 1, sizeof text - 1, file)) return fprintf(stderr, "usage: %s branches.cl\n", argv[0]), 2;

    cl_int status;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), "finding a GPU");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){text}, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "the build");
    cl_kernel kernel = clCreateKernel(program, "branches", &status);
    check(status, "finding the kernel");

    static float values[ITEMS];
    size_t items = ITEMS, group = 256, lanes;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof values, NULL, NULL);
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "setting the argument");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL), "the launch");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL), "the read");
    clGetDeviceInfo(device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof lanes, &lanes, NULL);
    printf("%zu lanes in step; the branches give %g and %g\n", lanes, values[0], values[32]);
    clReleaseMemObject(buffer);
}
