// Bad input gets the error that the specification names.
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static cl_mem buffer;
static cl_kernel kernel;

// The loader itself follows a call's first handle, so one that was never ours is tried only in other places.
static void handles(void) {
    cl_mem stale = counting(1);
    OK(clReleaseMemObject(stale));
    void *wrong[] = {stale, kernel, (void *)0x1234, (void *)-8};
    for (int i = 0; i < 4; i++) {
        EQUAL(clEnqueueCopyBuffer(queue, buffer, wrong[i], 0, 0, 4, NO_EVENTS), CL_INVALID_MEM_OBJECT);
        EQUAL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &wrong[i]), CL_INVALID_MEM_OBJECT);
        EQUAL(clEnqueueMarkerWithWaitList(queue, 1, (cl_event *)&wrong[i], NULL), CL_INVALID_EVENT_WAIT_LIST);
        REFUSED(clCreateCommandQueue(context, wrong[i], 0, &status), CL_INVALID_DEVICE);
    }
    EQUAL(clReleaseMemObject(stale), CL_INVALID_MEM_OBJECT);
    EQUAL(clFinish((cl_command_queue)buffer), CL_INVALID_COMMAND_QUEUE);
    EQUAL(clRetainContext((cl_context)stale), CL_INVALID_CONTEXT);
    EQUAL(clEnqueueTask(queue, NULL, NO_EVENTS), CL_INVALID_KERNEL);
    cl_context other = MADE(clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, &status));
    EQUAL(clEnqueueTask(MADE(clCreateCommandQueue(other, device, 0, &status)), kernel, NO_EVENTS), CL_INVALID_CONTEXT);
}

static void values(void) {
    int host[64];
    EQUAL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), CL_DEVICE_NOT_FOUND);
    EQUAL(clGetDeviceInfo(device, CL_DEVICE_NAME, 4, host, NULL), CL_INVALID_VALUE);
    REFUSED(clCreateContext((cl_context_properties[]){7, 7, 0}, 1, &device, NULL, NULL, &status), CL_INVALID_PROPERTY);
    REFUSED(clCreateBuffer(context, 0, -1, NULL, &status), CL_INVALID_BUFFER_SIZE);
    REFUSED(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 8, (void *)8, &status), CL_INVALID_HOST_PTR);
    REFUSED(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, SIZES(4, 4), &status), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    EQUAL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, -4, 8, host, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 8, "read only", NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, SIZES(0, 0, -1), SIZES(0, 0, 0), SIZES(-1, -1, -1), 0, 0, 0, 0, host, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueFillBuffer(queue, buffer, host, 3, 0, 6, NO_EVENTS), CL_INVALID_VALUE);
    cl_mem sealed = MADE(clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS, 8, NULL, &status));
    REFUSED(clEnqueueMapBuffer(queue, sealed, CL_TRUE, CL_MAP_READ, 0, 8, NO_EVENTS, &status), CL_INVALID_OPERATION);
    REFUSED(clCreateImage2D(context, 0, &(cl_image_format){CL_RGB, CL_FLOAT}, 1, 1, 0, NULL, &status), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    REFUSED(clCreateImage2D(context, 0, &(cl_image_format){CL_R, CL_FLOAT}, -1, 1, 0, NULL, &status), CL_INVALID_IMAGE_SIZE);
    REFUSED(clCreatePipe(context, 0, 4, 4, NULL, &status), CL_INVALID_OPERATION);
}

static cl_int launched(size_t global, size_t local) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, NO_EVENTS);
}

static void launches(void) {
    SET(kernel, 0, buffer);
    EQUAL(launched(64, 64), CL_INVALID_KERNEL_ARGS);
    EQUAL(clSetKernelArg(kernel, 3, 4, &status), CL_INVALID_ARG_INDEX);
    EQUAL(clSetKernelArg(kernel, 2, 4, &status), CL_INVALID_ARG_SIZE);
    EQUAL(clSetKernelArg(kernel, 1, 4, &status), CL_INVALID_ARG_VALUE);
    SET(kernel, 2, 0L);
    OK(clSetKernelArg(kernel, 1, -1, NULL));
    EQUAL(launched(64, 64), CL_OUT_OF_RESOURCES);
    OK(clSetKernelArg(kernel, 1, 4, NULL));
    EQUAL(launched(64, 48), CL_INVALID_WORK_GROUP_SIZE);
    EQUAL(launched(64, 0), CL_INVALID_WORK_GROUP_SIZE);
    EQUAL(launched(2048, 2048), CL_INVALID_WORK_GROUP_SIZE);
    EQUAL(launched(1L << 32, 64), CL_INVALID_GLOBAL_WORK_SIZE);
    EQUAL(clEnqueueNDRangeKernel(queue, kernel, 4, NULL, SIZES(1, 1, 1, 1), NULL, NO_EVENTS), CL_INVALID_WORK_DIMENSION);
    OK(launched(1, 1));
}

static void a_forked_child_is_refused(void) {
    int ending;
    if (fork() == 0) _exit(clFinish(queue) != CL_OUT_OF_RESOURCES);
    EXPECT(wait(&ending) > 0 && ending == 0);
}

static void a_wild_store_ends_only_its_context(void) {
    cl_event event;
    SET(kernel, 2, 1L << 44);
    OK(clEnqueueTask(queue, kernel, 0, NULL, &event));
    EQUAL(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EQUAL(INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_OUT_OF_RESOURCES);
    EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
    start();
    EQUAL(element(counting(8), 7), 7);
}

int main(void) {
    start();
    buffer = counting(64);
    kernel = kernel_of(built("kernel void k(global int *x, local int *unused, long i) {\n    x[i] = 1;\n}", ""), "k");
    handles(), values(), launches(), a_forked_child_is_refused(), a_wild_store_ends_only_its_context();
    return finish();
}
