// A program prints each expectation that fails, and "ok" at its end if none has.
#pragma once
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_int status;
static int failures;

static void compare(long found, long wanted, const char *text, int line) {
    if (found != wanted) failures++, printf("line %d: %s is %ld, not %ld\n", line, text, found, wanted);
}

#define EQUAL(found, wanted) compare((long)(found), (long)(wanted), #found, __LINE__)
#define EXPECT(condition) EQUAL(!!(condition), 1)
#define OK(call) EQUAL(call, CL_SUCCESS)
// For a call that makes something and is given &status.
#define MADE(call) ({ __auto_type made = call; compare(status, CL_SUCCESS, #call, __LINE__); made; })
#define REFUSED(call, code) (EXPECT(!(call)), EQUAL(status, code))
#define INFO(type, call, ...) ({ type value; OK(call(__VA_ARGS__, sizeof value, &value, NULL)); value; })
#define SET(kernel, index, value) ({ __auto_type copy = value; OK(clSetKernelArg(kernel, index, sizeof copy, &copy)); })
#define SIZES(...) (size_t[]){__VA_ARGS__}
#define NO_EVENTS 0, NULL, NULL

static void start(void) {
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    context = MADE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    queue = MADE(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status));
}

static int finish(void) {
    OK(clFinish(queue));
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
    if (!failures) puts("ok");
    return failures > 0;
}

static cl_program from_source(const char *source) {
    return MADE(clCreateProgramWithSource(context, 1, &source, NULL, &status));
}

static const char *log_of(cl_program program) {
    static char log[1 << 16];
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return log;
}

static cl_program built(const char *source, const char *options) {
    cl_program program = from_source(source);
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL)) printf("%s", log_of(program)), exit(1);
    return program;
}

static cl_kernel kernel_of(cl_program program, const char *name) { return MADE(clCreateKernel(program, name, &status)); }

// Element i is i.
static cl_mem counting(size_t count) {
    int *values = malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = i;
    cl_mem buffer = MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof *values, values, &status));
    free(values);
    return buffer;
}

static int element(cl_mem buffer, size_t index) {
    int value = -12345;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, NO_EVENTS));
    return value;
}

static void launch(cl_kernel kernel, size_t items) {
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, NO_EVENTS));
}
