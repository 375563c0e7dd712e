// For intermediate.c, as SPIR-V.
#include "expect.h"

typedef struct { char tag; long wide; short many[3]; } Record;
__attribute__((overloadable)) int __spirv_SpecConstant(int id, int usual);

constant sampler_t wrapping = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

kernel void take(global int *out, char small, float3 three, Record record, read_only image2d_t image, sampler_t blending) {
    int own = get_global_id(0);
    record.many[own % 3] += 100;
    EXPECT(get_work_dim() == 1 && get_global_offset(0) == 3 && small == -2 && three.z == 3);
    EXPECT(record.tag == 'x' && record.wide == 1L << 40 && record.many[own % 3] == 101 + own % 3);
    EXPECT(get_image_width(image) == 2 && get_image_channel_order(image) == CLK_R && get_image_channel_data_type(image) == CLK_FLOAT);
    EXPECT(read_imagef(image, blending, (float2)(1, 0.5f)).x == 15 && read_imagef(image, wrapping, (float2)(1.75f, 0)).x == 20);
    EXPECT(read_imagef(image, (int2)(0, 0)).x == 10);
    int exponent;
    EXPECT(frexp(three.z * 16, &exponent) == 0.75f && exponent == 6 && fabs(normalize(three.xz * three.xy).y - 0.986394f) < 1e-5f);
    EXPECT(all(shuffle((int4)(own, 6, 7, 8), (uint2)(own, 4)) == (int2)(own == 3 ? 8 : own, own)) && rotate((uchar)small, (uchar)own) != 255);
    out[own - 3] = __spirv_SpecConstant(7, 1);
}
