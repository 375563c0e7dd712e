// Queues, events and ranges.
#include "common.h"

static cl_kernel append;
static cl_mem digits;

static cl_int state(cl_event event) { return INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

static cl_event appending(cl_command_queue to, int digit, cl_event after) {
    cl_event event;
    SET(append, 1, digit);
    OK(clEnqueueTask(to, append, after != NULL, after ? &after : NULL, &event));
    return event;
}

static int take_digits(void) {
    int number = element(digits, 0), zero = 0;
    OK(clEnqueueWriteBuffer(queue, digits, CL_TRUE, 0, 4, &zero, NO_EVENTS));
    return number;
}

static void a_user_event_holds_up_only_what_follows_it(void) {
    cl_command_queue other = MADE(clCreateCommandQueueWithProperties(context, device, NULL, &status));
    cl_event gate = MADE(clCreateUserEvent(context, &status));
    appending(queue, 2, gate);
    cl_event third = appending(queue, 3, NULL), first = appending(other, 1, NULL), fourth = appending(other, 4, third);
    OK(clWaitForEvents(1, &first));
    EXPECT(state(gate) == CL_SUBMITTED && state(third) == CL_QUEUED && state(fourth) == CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQUAL(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    OK(clFinish(other));
    EXPECT(state(third) == CL_COMPLETE && take_digits() == 1234);
}

static void a_failed_event_cancels_what_waits_for_it(void) {
    cl_event gate = MADE(clCreateUserEvent(context, &status)), waiting = appending(queue, 1, gate);
    cl_event next = appending(queue, 2, waiting);
    appending(queue, 3, NULL);
    OK(clSetUserEventStatus(gate, -7));
    EQUAL(clWaitForEvents(1, &next), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT(state(gate) == -7 && state(waiting) < 0 && take_digits() == 3);
}

static void out_of_order(void) {
    cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue loose = MADE(clCreateCommandQueueWithProperties(context, device, list, &status));
    cl_event gate = MADE(clCreateUserEvent(context, &status)), marker;
    appending(loose, 2, gate);
    cl_event first = appending(loose, 1, NULL);
    OK(clWaitForEvents(1, &first));
    for (int digit = 3; digit <= 9; digit++) OK(clEnqueueBarrierWithWaitList(loose, NO_EVENTS)), appending(loose, digit, NULL);
    OK(clEnqueueMarkerWithWaitList(loose, 0, NULL, &marker));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &marker));
    EQUAL(take_digits(), 123456789);
}

static void pass_on(cl_event event, cl_int reached, void *next) {
    OK(clSetUserEventStatus(next, reached == CL_COMPLETE && state(event) == CL_COMPLETE ? CL_COMPLETE : -1));
}

static void a_callback_may_call(void) {
    cl_event gate = MADE(clCreateUserEvent(context, &status)), first = appending(queue, 1, NULL);
    appending(queue, 2, gate);
    OK(clSetEventCallback(first, CL_COMPLETE, pass_on, gate));
    OK(clReleaseEvent(first));
    EQUAL(take_digits(), 12);
}

static void times_rise(void) {
    cl_event event = appending(queue, 1, NULL), gate = MADE(clCreateUserEvent(context, &status));
    OK(clWaitForEvents(1, &event));
    cl_ulong times[4];
    for (int i = 0; i < 4; i++) times[i] = INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED + i);
    EXPECT(times[0] <= times[1] && times[1] <= times[2] && times[2] < times[3]);
    EQUAL(clGetEventProfilingInfo(gate, CL_PROFILING_COMMAND_END, 8, times, NULL), CL_PROFILING_INFO_NOT_AVAILABLE);
}

static void ranges(cl_kernel last) {
    SET(last, 0, digits);
    OK(clEnqueueNDRangeKernel(queue, last, 3, SIZES(5, 6, 7), SIZES(6, 35, 9), NULL, NO_EVENTS));
    EXPECT(element(digits, 0) == 10 && element(digits, 1) == 40 && element(digits, 2) == 15 && element(digits, 3) == 3);
    // No chip has so many blocks along y.
    OK(clEnqueueNDRangeKernel(queue, last, 2, NULL, SIZES(1, 70000), SIZES(1, 1), NO_EVENTS));
    OK(clEnqueueNDRangeKernel(queue, last, 1, NULL, SIZES(0), NULL, NO_EVENTS));
    EXPECT(element(digits, 1) == 69999 && element(digits, 3) == 2);
}

int main(void) {
    start();
    cl_program program = built("kernel void append(global int *x, int digit) { *x = 10 * *x + digit; }"
                               "kernel void last(global int *x) {"
                               "    for (int d = 0; d < 3; d++)"
                               "        if (get_global_id(d) - get_global_offset(d) != get_global_size(d) - 1) return;"
                               "    for (int d = 0; d < 3; d++) x[d] = get_global_id(d);"
                               "    x[3] = get_work_dim(); }", "");
    append = kernel_of(program, "append"), digits = counting(4);
    SET(append, 0, digits);
    a_user_event_holds_up_only_what_follows_it(), a_failed_event_cancels_what_waits_for_it(), out_of_order();
    a_callback_may_call(), times_rise(), ranges(kernel_of(program, "last"));
    OK(clReleaseMemObject(digits));
    return finish();
}
