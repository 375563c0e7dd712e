// Images. One arrives as image/mod.rs makes it: a view's number, then 16 bits each of its channels' order and type.
// A sampler is the bits of its CLK_ constants.

#define BITS(OPAQUE) __builtin_astype(OPAQUE, ulong)
#define VIEW (ulong)(uint)BITS(image)

// Clang calls this for a sampler that is written in the source.
__attribute__((always_inline)) constant void *__translate_sampler_initializer(int bits) {
    return (constant void *)(ulong)bits;
}

// The number of the engine's fixed sampler, in a handle's high half.
HELPER ulong fixed(sampler_t sampler) {
    uint bits = BITS(sampler), mode = bits & 0xe;
    uint addressing = mode == CLK_ADDRESS_REPEAT ? 0 : mode == CLK_ADDRESS_MIRRORED_REPEAT ? 2 : mode == CLK_ADDRESS_CLAMP ? 3 : 1;
    return (ulong)(1 + (bits & CLK_NORMALIZED_COORDS_TRUE | (bits & CLK_FILTER_LINEAR ? 2 : 0) | addressing << 2)) << 32;
}

#define QUERY(WHAT) ({ int answer; __asm("txq." WHAT ".b32 %0, [%1];" : "=r"(answer) : "l"(VIEW)); answer; })

// The engine clamps a layer from above.
HELPER int layer(int index) { return index < 0 ? 0 : index; }
HELPER int layer(float index) { return __builtin_rintf(__builtin_fminf(__builtin_fmaxf(index, 0), 1 << 30)); }
HELPER int word(int value) { return value; }
HELPER int word(float value) { return as_int(value); }

// Each geometry's coordinates as PTX has them: four words, with the layer first.
#define PLACE_1d(AT, LAYER) (int4)(word(AT), 0, 0, 0)
#define PLACE_2d(AT, LAYER) (int4)(word(AT.x), word(AT.y), 0, 0)
#define PLACE_3d(AT, LAYER) (int4)(word(AT.x), word(AT.y), word(AT.z), 0)
#define PLACE_a1d(AT, LAYER) (int4)(LAYER(AT.y), word(AT.x), 0, 0)
#define PLACE_a2d(AT, LAYER) (int4)(LAYER(AT.z), word(AT.x), word(AT.y), 0)
#define WORDS(V) "r"(V.x), "r"(V.y), "r"(V.z), "r"(V.w)

#define FETCH_TEXEL(T, INSTRUCTION, HANDLE, PLACE, QUALIFIER, ...)                                               \
    {                                                                                                            \
        int4 place = PLACE;                                                                                      \
        int r, g, b, a;                                                                                          \
        __asm QUALIFIER(INSTRUCTION " {%0, %1, %2, %3}, [%4, {%5, %6, %7, %8}];"                                 \
                        : "=r"(r), "=r"(g), "=r"(b), "=r"(a) : "l"(HANDLE), WORDS(place) __VA_ARGS__);           \
        return as_##T##4((int4)(r, g, b, a));                                                                    \
    }

#define SAMPLED_READ(T, SUFFIX, IMAGE, GEOMETRY, COORDINATES, PTX_TYPE)                                          \
    BUILTIN T##4 read_image##SUFFIX(read_only IMAGE image, sampler_t sampler, COORDINATES at)                    \
        FETCH_TEXEL(T, "tex." #GEOMETRY ".v4.u32." PTX_TYPE, VIEW | fixed(sampler), PLACE_##GEOMETRY(at, layer), )
#define SAMPLED_READS(T, SUFFIX, IMAGE, GEOMETRY, LENGTH)             \
    SAMPLED_READ(T, SUFFIX, IMAGE, GEOMETRY, int##LENGTH, "s32")      \
    SAMPLED_READ(T, SUFFIX, IMAGE, GEOMETRY, float##LENGTH, "f32")

#define WRITE(T, SUFFIX, IMAGE, GEOMETRY, LENGTH, ACCESS)                                                        \
    BUILTIN void write_image##SUFFIX(ACCESS IMAGE image, int##LENGTH at, T##4 colour) {                          \
        int4 place = PLACE_##GEOMETRY(at, word), words = as_int4(colour);                                        \
        __asm volatile("sust.p." #GEOMETRY ".v4.b32.zero [%0, {%1, %2, %3, %4}], {%5, %6, %7, %8};"              \
                       : : "l"(VIEW), WORDS(place), WORDS(words) : "memory");                                    \
    }

// What the kernel also writes does not go through the texture cache.
#define PLAIN_ACCESSES(T, SUFFIX, IMAGE, GEOMETRY, LENGTH)                                                       \
    BUILTIN T##4 read_image##SUFFIX(read_only IMAGE image, int##LENGTH at)                                       \
        FETCH_TEXEL(T, "tex." #GEOMETRY ".v4.u32.s32", VIEW, PLACE_##GEOMETRY(at, layer), )                      \
    BUILTIN T##4 read_image##SUFFIX(read_write IMAGE image, int##LENGTH at)                                      \
        FETCH_TEXEL(T, "suld.p." #GEOMETRY ".v4.b32.zero", VIEW, PLACE_##GEOMETRY(at, layer), volatile, : "memory") \
    WRITE(T, SUFFIX, IMAGE, GEOMETRY, LENGTH, write_only) WRITE(T, SUFFIX, IMAGE, GEOMETRY, LENGTH, read_write)

#define FOR_COLOURS(F, ...) F(float, f, __VA_ARGS__) F(int, i, __VA_ARGS__) F(uint, ui, __VA_ARGS__)
#define FOR_SAMPLED_IMAGES(F)                                                                                    \
    FOR_COLOURS(F, image1d_t, 1d, ) FOR_COLOURS(F, image2d_t, 2d, 2) FOR_COLOURS(F, image3d_t, 3d, 4)            \
    FOR_COLOURS(F, image1d_array_t, a1d, 2) FOR_COLOURS(F, image2d_array_t, a2d, 4)
FOR_SAMPLED_IMAGES(SAMPLED_READS)
FOR_SAMPLED_IMAGES(PLAIN_ACCESSES)
FOR_COLOURS(PLAIN_ACCESSES, image1d_buffer_t, 1d, )

#define QUERIES_OF(IMAGE)                                                                     \
    BUILTIN int get_image_width(IMAGE image) { return QUERY("width"); }                       \
    BUILTIN int get_image_height(IMAGE image) { return QUERY("height"); }                     \
    BUILTIN int get_image_depth(IMAGE image) { return QUERY("depth"); }                       \
    BUILTIN size_t get_image_array_size(IMAGE image) { return QUERY("array_size"); }          \
    BUILTIN int get_image_channel_order(IMAGE image) { return (ushort)(BITS(image) >> 32); }  \
    BUILTIN int get_image_channel_data_type(IMAGE image) { return BITS(image) >> 48; }
#define QUERIES(ACCESS)                                                                                          \
    QUERIES_OF(ACCESS image1d_t) QUERIES_OF(ACCESS image1d_buffer_t) QUERIES_OF(ACCESS image1d_array_t)          \
    QUERIES_OF(ACCESS image2d_t) QUERIES_OF(ACCESS image2d_array_t) QUERIES_OF(ACCESS image3d_t)                 \
    BUILTIN int2 get_image_dim(ACCESS image2d_t image) { return (int2)(QUERY("width"), QUERY("height")); }       \
    BUILTIN int2 get_image_dim(ACCESS image2d_array_t image) { return (int2)(QUERY("width"), QUERY("height")); } \
    BUILTIN int4 get_image_dim(ACCESS image3d_t image) { return (int4)(QUERY("width"), QUERY("height"), QUERY("depth"), 0); }
QUERIES(read_only)
QUERIES(write_only)
QUERIES(read_write)
