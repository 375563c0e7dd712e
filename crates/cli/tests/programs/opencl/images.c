// Images and samplers.
#include "common.h"

static const char *SOURCE =
    "constant sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;"
    "kernel void look(global float *out, read_only image2d_t image, sampler_t given) {"
    "    out[0] = read_imagef(image, (int2)(3, 1)).x;"
    "    out[1] = read_imagef(image, bordered, (float2)(4.5f, 0)).x;"
    "    out[2] = read_imagef(image, bordered, (int2)(-1, 0)).w;"
    "    out[3] = read_imagef(image, given, (float2)(1.5f, 0.25f)).x;"
    "    out[4] = 10 * get_image_width(image) + get_image_dim(image).y;"
    "    out[5] = get_image_channel_order(image) == CLK_R && get_image_channel_data_type(image) == CLK_FLOAT; }"
    "kernel void paint(write_only image2d_t image, float4 colour) { write_imagef(image, (int2)(1, 0), colour); }"
    "kernel void pick(read_only image2d_t image, global float4 *out) { *out = read_imagef(image, (int2)(1, 0)); }"
    "kernel void shapes(read_write image3d_t cube, read_only image2d_array_t sheets, read_only image1d_array_t rows,"
    "                   read_only image1d_buffer_t line) {"
    "    int4 at = (int4)(1, 0, 1, 0);"
    "    write_imagei(cube, at, read_imagei(cube, at) + 10 * read_imagei(sheets, bordered, (float4)(0, 1, 9, 0)));"
    "    write_imagei(cube, at, read_imagei(cube, at) + 100 * read_imagei(rows, (int2)(0, 1)) + 1000 * read_imagei(line, 3)"
    "                           + 10000 * (int)get_image_array_size(rows)); }";

static cl_program program;

static cl_mem image_of(cl_channel_order order, cl_channel_type type, cl_image_desc description, void *host) {
    cl_mem_flags flags = host ? CL_MEM_COPY_HOST_PTR : 0;
    return MADE(clCreateImage(context, flags, &(cl_image_format){order, type}, &description, host, &status));
}

static void sampling(void) {
    float texels[2][5] = {{10, 20, 30, 40, -1}, {50, 60, 70, 80, -1}}, found[6];
    cl_mem image = image_of(CL_R, CL_FLOAT, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 4, 2, .image_row_pitch = 20}, texels);
    cl_mem out = counting(6);
    cl_kernel look = kernel_of(program, "look");
    SET(look, 0, out), SET(look, 1, image);
    SET(look, 2, MADE(clCreateSampler(context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, &status)));
    launch(look, 1);
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof found, found, NO_EVENTS));
    EXPECT(!memcmp(found, (float[]){80, 0, 1, 25, 42, 1}, sizeof found));
    EQUAL(clSetKernelArg(look, 1, sizeof out, &out), CL_INVALID_MEM_OBJECT);
    clReleaseMemObject(image), clReleaseMemObject(out);
}

// A kernel writes the second texel and the host fills the first, both with the same colour.
static void format(cl_channel_order order, cl_channel_type type, size_t size, const void *bytes, cl_float4 read_back) {
    cl_float4 colour = {{1, 0, 2, 1}}, found;
    cl_mem image = image_of(order, type, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 2, 1}, NULL), out = counting(4);
    cl_kernel paint = kernel_of(program, "paint"), pick = kernel_of(program, "pick");
    SET(paint, 0, image), SET(paint, 1, colour), SET(pick, 0, image), SET(pick, 1, out);
    launch(paint, 1), launch(pick, 1);
    OK(clEnqueueFillImage(queue, image, &colour, SIZES(0, 0, 0), SIZES(1, 1, 1), NO_EVENTS));
    char texels[32];
    OK(clEnqueueReadImage(queue, image, CL_TRUE, SIZES(0, 0, 0), SIZES(2, 1, 1), 0, 0, texels, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof found, &found, NO_EVENTS));
    EXPECT(!memcmp(texels, bytes, size) && !memcmp(texels + size, bytes, size) && !memcmp(&found, &read_back, sizeof found));
    clReleaseMemObject(image), clReleaseMemObject(out);
}

static void shapes_and_copies(void) {
    int eight[] = {0, 1, 2, 3, 4, 5, 6, 7};
    cl_mem buffer = counting(8);
    cl_mem cube = image_of(CL_R, CL_SIGNED_INT32, (cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 2, 2, 2}, eight);
    cl_mem sheets = image_of(CL_R, CL_SIGNED_INT32, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, 2, 0, 2}, NULL);
    cl_mem rows = image_of(CL_R, CL_SIGNED_INT32, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 4}, eight);
    cl_mem line = image_of(CL_R, CL_SIGNED_INT32, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 8, .buffer = buffer}, NULL);
    OK(clEnqueueCopyBufferToImage(queue, buffer, sheets, 0, SIZES(0, 0, 0), SIZES(2, 2, 2), NO_EVENTS));
    cl_kernel shapes = kernel_of(program, "shapes");
    SET(shapes, 0, cube), SET(shapes, 1, sheets), SET(shapes, 2, rows), SET(shapes, 3, line);
    launch(shapes, 1);
    size_t row, slice;
    int *mapped = MADE(clEnqueueMapImage(queue, cube, CL_TRUE, CL_MAP_READ, SIZES(1, 0, 1), SIZES(1, 2, 1), &row, &slice, NO_EVENTS, &status));
    EXPECT(row == 8 && slice == 16 && mapped[0] == 43265 && mapped[2] == 7);
    OK(clEnqueueUnmapMemObject(queue, cube, mapped, NO_EVENTS));
    OK(clEnqueueCopyImage(queue, rows, cube, SIZES(0, 2, 0), SIZES(0, 0, 0), SIZES(2, 2, 1), NO_EVENTS));
    OK(clEnqueueCopyImageToBuffer(queue, cube, buffer, SIZES(1, 0, 0), SIZES(1, 2, 2), 4, NO_EVENTS));
    EXPECT(element(buffer, 1) == 5 && element(buffer, 2) == 7 && element(buffer, 3) == 43265);
    EQUAL(clEnqueueFillImage(queue, rows, eight, SIZES(0, 3, 0), SIZES(1, 2, 1), NO_EVENTS), CL_INVALID_VALUE);
    clReleaseMemObject(cube), clReleaseMemObject(sheets), clReleaseMemObject(rows), clReleaseMemObject(line), clReleaseMemObject(buffer);
}

int main(void) {
    start();
    program = built(SOURCE, "-cl-std=CL3.0");
    sampling(), shapes_and_copies();
    format(CL_RGBA, CL_FLOAT, 16, (float[]){1, 0, 2, 1}, (cl_float4){{1, 0, 2, 1}});
    format(CL_ARGB, CL_UNORM_INT8, 4, "\xff\xff\0\xff", (cl_float4){{1, 0, 1, 1}});
    format(CL_RG, CL_HALF_FLOAT, 4, (short[]){0x3c00, 0}, (cl_float4){{1, 0, 0, 1}});
    format(CL_RGB, CL_UNORM_SHORT_565, 2, (short[]){0xf81f}, (cl_float4){{1, 0, 1, 1}});
    format(CL_LUMINANCE, CL_SNORM_INT16, 2, (short[]){0x7fff}, (cl_float4){{1, 1, 1, 1}});
    return finish();
}
