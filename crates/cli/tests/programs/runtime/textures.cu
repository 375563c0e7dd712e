// Arrays, textures and surfaces.
#include "check.h"

using Floats = std::vector<float>;

__global__ void fetch(cudaTextureObject_t texture, float* out) {
    out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x);
}
__global__ void sample(cudaTextureObject_t texture, float x, float y, float level, float* out) {
    *out = tex2DLod<float>(texture, x, y, level);
}
__global__ void sample_layer(cudaTextureObject_t texture, int* out) { *out = tex2DLayered<int2>(texture, 1, 0, 1).y; }
__global__ void double_texels(cudaSurfaceObject_t surface) {
    surf2Dwrite(2 * surf2Dread<int>(surface, threadIdx.x * 4, threadIdx.y), surface, threadIdx.x * 4, threadIdx.y);
}

template <class T>
cudaArray_t new_array(const std::vector<T>& texels, size_t width, unsigned flags = 0) {
    cudaArray_t array;
    cudaChannelFormatDesc channels = cudaCreateChannelDesc<T>();
    size_t height = texels.size() / width, row = width * sizeof(T);
    OK(cudaMallocArray(&array, &channels, width, height, flags));
    OK(cudaMemcpy2DToArray(array, 0, 0, texels.data(), row, row, height, cudaMemcpyHostToDevice));
    return array;
}

cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    return resource;
}

cudaTextureObject_t new_texture(const cudaResourceDesc& resource, const cudaTextureDesc& sampling) {
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

float sampled(cudaTextureObject_t texture, float x, float y, float level = 0) {
    float* out = upload(Floats{-1});
    sample<<<1, 1>>>(texture, x, y, level, out);
    return download(out, 1)[0];
}

CASE(linear_memory_is_read_as_normalized_floats) {
    cudaResourceDesc resource = {cudaResourceTypeLinear}, found;
    resource.res.linear = {upload(std::vector<unsigned char>{0, 255, 51}), cudaCreateChannelDesc<unsigned char>(), 3};
    cudaTextureDesc sampling = {};
    sampling.readMode = cudaReadModeNormalizedFloat;
    cudaTextureObject_t texture = new_texture(resource, sampling);
    float* out = upload(Floats(4, -1));
    fetch<<<1, 4>>>(texture, out);
    EXPECT(download(out, 4) == Floats{0, 1, 0.2f, 0});
    OK(cudaGetTextureObjectResourceDesc(&found, texture));
    EXPECT(found.res.linear.devPtr == resource.res.linear.devPtr && found.res.linear.sizeInBytes == 3);
    EXPECT(found.res.linear.desc.x == 8 && found.res.linear.desc.y == 0);
}

CASE(a_normalized_format_is_read_as_floats) {
    cudaArray_t array;
    cudaChannelFormatDesc channels = cudaCreateChannelDesc<cudaChannelFormatKindSignedNormalized16X2>(), found;
    short texel[] = {-32767, 0};
    OK(cudaMallocArray(&array, &channels, 1, 1));
    OK(cudaMemcpy2DToArray(array, 0, 0, texel, 4, 4, 1, cudaMemcpyHostToDevice));
    OK(cudaGetChannelDesc(&found, array));
    cudaTextureDesc sampling = {};
    sampling.readMode = cudaReadModeNormalizedFloat;
    EXPECT(!memcmp(&found, &channels, sizeof found) && sampled(new_texture(resource_of(array), sampling), 0, 0) == -1);
}

CASE(sampling_follows_its_description) {
    Floats texels = {0, 4, 8, 12};
    cudaResourceDesc pitched = {cudaResourceTypePitch2D};
    auto& plane = pitched.res.pitch2D;
    plane = {nullptr, cudaCreateChannelDesc<float>(), 2, 2};
    OK(cudaMallocPitch(&plane.devPtr, &plane.pitchInBytes, 8, 2));
    OK(cudaMemcpy2D(plane.devPtr, plane.pitchInBytes, texels.data(), 8, 8, 2, cudaMemcpyHostToDevice));
    for (cudaResourceDesc resource : {resource_of(new_array(texels, 2)), pitched}) {
        cudaTextureDesc sampling = {{cudaAddressModeBorder, cudaAddressModeClamp}}, found;
        sampling.borderColor[0] = 99;
        EXPECT(sampled(new_texture(resource, sampling), 2.5f, 0.5f) == 99);
        EXPECT(sampled(new_texture(resource, sampling), 1.5f, 7.5f) == 12);
        sampling.filterMode = cudaFilterModeLinear;
        sampling.normalizedCoords = 1;
        EXPECT(sampled(new_texture(resource, sampling), 0.5f, 0.5f) == 6);
        OK(cudaGetTextureObjectTextureDesc(&found, new_texture(resource, sampling)));
        EXPECT(!memcmp(&found, &sampling, sizeof found));
    }
}

CASE(mipmaps_have_levels) {
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    cudaChannelFormatDesc channels = cudaCreateChannelDesc<float>();
    OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &channels, make_cudaExtent(4, 4, 0), 3));
    for (int level = 0; level < 3; level++) {
        cudaArray_t array;
        cudaExtent extent;
        OK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
        OK(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
        EXPECT(extent.width == 4u >> level && extent.depth == 0);
        Floats texels(16, level * 10);
        OK(cudaMemcpy2DToArray(array, 0, 0, texels.data(), 16, extent.width * 4, extent.height, cudaMemcpyDefault));
    }
    cudaTextureDesc sampling = {};
    sampling.normalizedCoords = 1;
    sampling.mipmapFilterMode = cudaFilterModeLinear;
    sampling.maxMipmapLevelClamp = 2;
    EXPECT(sampled(new_texture(resource, sampling), 0.5f, 0.5f, 1.5f) == 15);
}

CASE(copies_to_layers_count_in_texels) {
    cudaArray_t array;
    cudaChannelFormatDesc channels = cudaCreateChannelDesc<int2>();
    OK(cudaMalloc3DArray(&array, &channels, make_cudaExtent(3, 1, 2), cudaArrayLayered));
    Ints texels = counting(8);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(texels.data(), 16, 2, 1);
    copy.dstArray = array;
    copy.dstPos = make_cudaPos(1, 0, 0);
    copy.extent = make_cudaExtent(2, 1, 2);
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    int* out = upload(Ints{0});
    sample_layer<<<1, 1>>>(new_texture(resource_of(array), {}), out);
    EXPECT(download(out, 1) == Ints{5});
}

CASE(a_surface_writes_its_array) {
    cudaArray_t array = new_array(counting(12), 4, cudaArraySurfaceLoadStore), other = new_array(Ints(12), 3);
    cudaResourceDesc resource = resource_of(array);
    cudaSurfaceObject_t surface;
    OK(cudaCreateSurfaceObject(&surface, &resource));
    double_texels<<<1, dim3(4, 3)>>>(surface);
    // These copies run on from one row into the next.
    Ints found(7);
    OK(cudaMemcpyArrayToArray(other, 4, 0, array, 8, 0, 28));
    OK(cudaMemcpyFromArray(found.data(), other, 4, 0, 28, cudaMemcpyDeviceToHost));
    EXPECT(found == Ints{4, 6, 8, 10, 12, 14, 16});
    FAILS(cudaErrorInvalidValue, cudaMemcpyFromArray(found.data(), other, 4, 2, 28, cudaMemcpyDeviceToHost));
    OK(cudaDestroySurfaceObject(surface));
}

CASE(bad_descriptions_are_refused) {
    cudaArray_t array = new_array(counting(4), 2), unused;
    for (cudaChannelFormatDesc channels : {cudaCreateChannelDesc<float3>(), cudaCreateChannelDesc<double>(),
                                           cudaCreateChannelDesc(8, 16, 0, 0, cudaChannelFormatKindSigned)})
        FAILS(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&unused, &channels, 4, 4));
    cudaChannelFormatDesc channels = cudaCreateChannelDesc<int>();
    FAILS(cudaErrorInvalidValue, cudaMallocArray(&unused, &channels, 4, 65537));

    cudaTextureObject_t texture;
    cudaResourceDesc resource = resource_of(array);
    cudaTextureDesc filtered = {}, normalized = {}, plain = {};
    filtered.filterMode = cudaFilterModeLinear;
    normalized.readMode = cudaReadModeNormalizedFloat;
    FAILS(cudaErrorInvalidFilterSetting, cudaCreateTextureObject(&texture, &resource, &filtered, nullptr));
    FAILS(cudaErrorInvalidNormSetting, cudaCreateTextureObject(&texture, &resource, &normalized, nullptr));
    Ints host(4);
    FAILS(cudaErrorInvalidValue, cudaMemcpy2DFromArray(host.data(), 8, array, 4, 0, 8, 2, cudaMemcpyDeviceToHost));
    FAILS(cudaErrorInvalidMemcpyDirection,
          cudaMemcpy2DFromArray(host.data(), 8, array, 0, 0, 8, 2, cudaMemcpyHostToDevice));
    OK(cudaFreeArray(array));
    FAILS(cudaErrorInvalidResourceHandle, cudaCreateTextureObject(&texture, &resource, &plain, nullptr));
}
