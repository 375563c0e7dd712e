// Building, binaries, linking and arguments. The current folder has `with space/seven.h`.
#include "common.h"

static int result_of(cl_program program) {
    cl_kernel kernel = kernel_of(program, "result");
    cl_mem out = counting(1);
    SET(kernel, 0, out);
    launch(kernel, 1);
    OK(clReleaseKernel(kernel));
    return element(out, 0);
}

static cl_program through_binary(cl_program program) {
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), half = size / 2;
    const unsigned char *bytes = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    REFUSED(clCreateProgramWithBinary(context, 1, &device, &half, &bytes, NULL, &status), CL_INVALID_BINARY);
    return MADE(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, &status));
}

static void options_and_text(void) {
    const char *source = "\xEF\xBB\xBF#include \"seven.h\"\r\nkernel void result(global int *x) {\r\n"
                         "    *x = SEVEN * FACTOR + \\\r\n __LINE__; }\r\n";
    cl_program program = built(source, "-I \"with space\" -D 'FACTOR=(5 + 5)' -cl-fast-relaxed-math\r\n");
    EQUAL(result_of(program), 74);
    OK(clBuildProgram(program, 1, &device, "-I'with space' -DFACTOR=1 -cl-opt-disable", NULL, NULL));
    cl_program copy = through_binary(program);
    OK(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    EQUAL(result_of(copy), 11);
    EQUAL(clBuildProgram(program, 0, NULL, "-o elsewhere", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
    EQUAL(clBuildProgram(program, 0, NULL, "-I \"open", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
}

static void fails_with(const char *source, const char *text) {
    cl_program program = from_source(source);
    EQUAL(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    EQUAL(INFO(cl_int, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
    EXPECT(strstr(log_of(program), text));
    REFUSED(clCreateKernel(program, "k", &status), CL_INVALID_PROGRAM_EXECUTABLE);
}

static void linking(void) {
    cl_program header = from_source("int scaled(int x);"), helper = from_source("int scaled(int x) { return 6 * x; }");
    cl_program user = from_source("#include \"own/scaled.h\"\nkernel void result(global int *x) { *x = scaled(7); }");
    OK(clCompileProgram(helper, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    OK(clCompileProgram(user, 0, NULL, "", 1, &header, (const char *[]){"own/scaled.h"}, NULL, NULL));
    cl_program library = MADE(clLinkProgram(context, 0, NULL, "-create-library", 1, &helper, NULL, NULL, &status));
    EQUAL(INFO(cl_uint, clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program parts[] = {through_binary(library), user};
    EQUAL(result_of(MADE(clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, &status))), 42);
    cl_program alone = clLinkProgram(context, 0, NULL, "", 1, &user, NULL, NULL, &status);
    EXPECT(status == CL_LINK_PROGRAM_FAILURE && strstr(log_of(alone), "`scaled` is used, and defined nowhere"));
}

static void arguments(void) {
    cl_kernel kernel = kernel_of(built(
        "typedef struct { char tag; double weight; short2 pair; } item;"
        "__attribute__((reqd_work_group_size(2, 1, 1), vec_type_hint(uint4)))"
        "kernel void k(global int *restrict out, char c, item it, float3 v, const global int *absent, uchar2 two) {"
        "    out[get_global_id(0)] = c + it.tag + it.weight + it.pair.y + v.z + !absent + two.x * two.y; }", ""), "k");
    char text[100];
    OK(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
    EXPECT(!strcmp(text, "reqd_work_group_size(2,1,1) vec_type_hint(uint4)"));
    OK(clGetKernelArgInfo(kernel, 3, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    EXPECT(!strcmp(text, "float3"));
    EQUAL(INFO(cl_bitfield, clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER), CL_KERNEL_ARG_TYPE_RESTRICT);
    struct item { cl_char tag; cl_double weight; cl_short2 pair; } item = {20, 300, {{0, 4000}}};
    cl_mem out = counting(2);
    SET(kernel, 0, out), SET(kernel, 1, (cl_char)-3), SET(kernel, 2, item), SET(kernel, 3, ((cl_float3){{0, 0, 5e4}}));
    OK(clSetKernelArg(kernel, 4, sizeof(cl_mem), NULL));
    SET(kernel, 5, ((cl_uchar2){{200, 3}}));
    cl_kernel clone = MADE(clCloneKernel(kernel, &status));
    SET(kernel, 1, (cl_char)0);
    launch(clone, 2);
    EQUAL(element(out, 1), 54918);
    EQUAL(clEnqueueTask(queue, clone, NO_EVENTS), CL_INVALID_WORK_GROUP_SIZE);
}

int main(void) {
    start();
    options_and_text(), linking(), arguments();
    fails_with("kernel void k(void) {\n    oops;\n}", "program.cl:2:5: error: use of undeclared identifier 'oops'");
    fails_with("int missing(void); kernel void k(global int *x) { *x = missing(); }", "`missing` is used");
    return finish();
}
