// intermediate FILE runs the SPIR-V of arguments.cl, and then a binary that is saved from it.
#include "common.h"

static void run(cl_program program, int expected) {
    if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL)) printf("%s", log_of(program)), exit(1);
    cl_kernel kernel = kernel_of(program, "take");
    struct { cl_char tag; cl_long wide; cl_short many[3]; } record = {'x', 1L << 40, {1, 2, 3}};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 2, 1};
    cl_mem out = counting(2);
    SET(kernel, 0, out), SET(kernel, 1, (cl_char)-2), SET(kernel, 2, ((cl_float3){{1, 2, 3}})), SET(kernel, 3, record);
    SET(kernel, 4, MADE(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_FLOAT}, &shape, (float[]){10, 20}, &status)));
    SET(kernel, 5, MADE(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, &status)));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, SIZES(3), SIZES(2), NULL, NO_EVENTS));
    EQUAL(element(out, 1), expected);
    OK(clReleaseKernel(kernel));
}

int main(int argc, char **argv) {
    static unsigned char code[1 << 18], saved[1 << 20];
    size_t length = fread(code, 1, sizeof code, fopen(argv[1], "r"));
    start();
    REFUSED(clCreateProgramWithIL(context, code + 4, length - 4, &status), CL_INVALID_VALUE);
    cl_program program = MADE(clCreateProgramWithIL(context, code, length - 4, &status));
    EQUAL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    EXPECT(strstr(log_of(program), "ends inside a function"));

    program = MADE(clCreateProgramWithIL(context, code, length, &status));
    run(program, 1);
    EQUAL(clSetProgramSpecializationConstant(program, 8, 4, &(int){42}), CL_INVALID_SPEC_ID);
    EQUAL(clSetProgramSpecializationConstant(program, 7, 2, &(int){42}), CL_INVALID_VALUE);
    OK(clSetProgramSpecializationConstant(program, 7, 4, &(int){42}));
    run(program, 42);

    const unsigned char *binary = saved;
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    run(MADE(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status)), 42);
    return finish();
}
