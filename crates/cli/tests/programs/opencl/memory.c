// Buffers: sub-buffers, boxes, fills, mapping and lifetimes.
#include "common.h"

static cl_kernel negate;

static void sub_buffers(void) {
    cl_mem whole = counting(256);
    cl_buffer_region region = {128, 256};
    cl_mem part = MADE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
    SET(negate, 0, part);
    launch(negate, 64);
    EXPECT(element(whole, 31) == 31 && element(whole, 32) == -32 && element(whole, 95) == -95 && element(whole, 96) == 96);
    EQUAL(clEnqueueCopyBuffer(queue, whole, part, 128, 4, 16, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    OK(clReleaseMemObject(whole));
    EQUAL(element(part, 1), -33);
    EQUAL(INFO(cl_mem, clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT), whole);
    OK(clReleaseMemObject(part));
}

// The buffer is a cube of 8 ints a side.
static void boxes(void) {
    cl_mem cube = counting(512);
    int host[2][3][4] = {0};
    OK(clEnqueueReadBufferRect(queue, cube, CL_TRUE, SIZES(4, 2, 3), SIZES(4, 1, 0), SIZES(8, 2, 2), 32, 256, 16, 48, host, NO_EVENTS));
    EXPECT(host[0][1][1] == 209 && host[1][2][2] == 282 && host[0][0][1] == 0 && host[1][2][3] == 0);
    OK(clEnqueueWriteBufferRect(queue, cube, CL_FALSE, SIZES(0, 0, 0), SIZES(4, 1, 0), SIZES(8, 2, 2), 32, 256, 16, 48, host, NO_EVENTS));
    EXPECT(element(cube, 0) == 209 && element(cube, 73) == 282 && element(cube, 2) == 2);
    // Columns side by side interleave without overlapping.
    OK(clEnqueueCopyBufferRect(queue, cube, cube, SIZES(0, 0, 0), SIZES(8, 0, 0), SIZES(8, 8, 8), 32, 256, 32, 256, NO_EVENTS));
    EXPECT(element(cube, 2) == 209 && element(cube, 507) == 505);
    EQUAL(clEnqueueCopyBufferRect(queue, cube, cube, SIZES(0, 0, 0), SIZES(4, 7, 0), SIZES(8, 8, 1), 32, 0, 32, 0, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    OK(clReleaseMemObject(cube));
}

static void fills(void) {
    unsigned char pattern[128], found[2048];
    for (int i = 0; i < 128; i++) pattern[i] = 255 - i;
    for (size_t length = 1; length <= 128; length *= 2) {
        cl_mem buffer = counting(512);
        OK(clEnqueueFillBuffer(queue, buffer, pattern, length, 128, 11 * 128, NO_EVENTS));
        OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof found, found, NO_EVENTS));
        for (size_t i = 128; i < 12 * 128; i++) EQUAL(found[i], pattern[i % length]);
        EXPECT(element(buffer, 31) == 31 && element(buffer, 384) == 384);
        OK(clReleaseMemObject(buffer));
    }
}

static void mapping(void) {
    int host[64];
    cl_mem used = MADE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof host, host, &status));
    for (int i = 0; i < 64; i++) host[i] = i;
    SET(negate, 0, used);
    launch(negate, 64);
    int *mapped = MADE(clEnqueueMapBuffer(queue, used, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 40, 40, NO_EVENTS, &status));
    EXPECT(mapped == host + 10 && host[10] == -10 && INFO(cl_uint, clGetMemObjectInfo, used, CL_MEM_MAP_COUNT) == 1);
    mapped[1] = 77;
    OK(clEnqueueUnmapMemObject(queue, used, mapped, NO_EVENTS));
    EQUAL(clEnqueueUnmapMemObject(queue, used, mapped, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(element(used, 11), 77);
    OK(clReleaseMemObject(used));

    cl_mem fresh = MADE(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, sizeof host, NULL, &status));
    mapped = MADE(clEnqueueMapBuffer(queue, fresh, CL_TRUE, CL_MAP_WRITE, 0, sizeof host, NO_EVENTS, &status));
    for (int i = 0; i < 64; i++) mapped[i] = 2 * i;
    OK(clEnqueueUnmapMemObject(queue, fresh, mapped, NO_EVENTS));
    EQUAL(element(fresh, 63), 126);
    OK(clReleaseMemObject(fresh));
}

static _Atomic int destroyed;
static void destructor(cl_mem buffer, void *digit) { destroyed = 10 * destroyed + (long)digit; }

static void a_command_keeps_its_buffer(void) {
    cl_mem buffer = counting(64);
    OK(clSetMemObjectDestructorCallback(buffer, destructor, (void *)1));
    OK(clSetMemObjectDestructorCallback(buffer, destructor, (void *)2));
    cl_event gate = MADE(clCreateUserEvent(context, &status));
    int last = 0;
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 252, 4, &last, 1, &gate, NULL));
    OK(clReleaseMemObject(buffer));
    EQUAL(destroyed, 0);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    while (destroyed < 10) {}
    EXPECT(last == 63 && destroyed == 21);
}

static void constants_far_into_memory(cl_program program) {
    cl_mem spacer = MADE(clCreateBuffer(context, 0, 5ull << 30, NULL, &status)), table = counting(1 << 20), out = counting(8);
    cl_kernel look_up = kernel_of(program, "look_up");
    SET(look_up, 0, out), SET(look_up, 1, table);
    launch(look_up, 8);
    EQUAL(element(out, 7), 700);
    clReleaseMemObject(spacer), clReleaseMemObject(table), clReleaseMemObject(out);
}

int main(void) {
    start();
    cl_program program = built("kernel void negate(global int *x) { x[get_global_id(0)] *= -1; }"
                               "kernel void look_up(global int *x, constant int *table) {"
                               "    x[get_global_id(0)] = table[100 * x[get_global_id(0)]]; }", "");
    negate = kernel_of(program, "negate");
    sub_buffers(), boxes(), fills(), mapping(), a_command_keeps_its_buffer(), constants_far_into_memory(program);
    return finish();
}
