import numpy as np
import pytest
import wgpu

STORAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC


@pytest.fixture(scope="module")
def device():
    adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    assert "warploom" in adapter.info["device"]
    return adapter.request_device_sync(required_features=["shader-f16", "subgroup", "timestamp-query"])


def holding(device, values, usage=STORAGE):
    return device.create_buffer_with_data(data=values, usage=usage)


def read(device, buffer, dtype):
    return np.frombuffer(device.queue.read_buffer(buffer), dtype)


def dispatch(device, code, resources, groups, constants=None, **options):
    """`groups` is their counts, or a buffer that holds them."""
    stage = {"module": device.create_shader_module(code=code), "entry_point": "main", "constants": constants or {}}
    pipeline = device.create_compute_pipeline(layout="auto", compute=stage)
    entries = [{"binding": binding, "resource": resource} for binding, resource in enumerate(resources)]
    encoder = device.create_command_encoder()
    compute = encoder.begin_compute_pass(**options)
    compute.set_pipeline(pipeline)
    compute.set_bind_group(0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries))
    if isinstance(groups, tuple):
        compute.dispatch_workgroups(*groups)
    else:
        compute.dispatch_workgroups_indirect(groups, 0)
    compute.end()
    device.queue.submit([encoder.finish()])


def test_a_tiled_matrix_product(device):
    code = """
    override side: u32;
    @group(0) @binding(0) var<storage> a: array<f32>;
    @group(0) @binding(1) var<storage> b: array<f32>;
    @group(0) @binding(2) var<storage, read_write> c: array<f32>;
    var<workgroup> tiles: array<array<array<f32, 8>, 8>, 2>;

    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) at: vec3u, @builtin(local_invocation_id) own: vec3u) {
        var sum = 0.0;
        for (var start = 0u; start < side; start += 8) {
            tiles[0][own.y][own.x] = a[at.y * side + start + own.x];
            tiles[1][own.y][own.x] = b[(start + own.y) * side + at.x];
            workgroupBarrier();
            for (var k = 0; k < 8; k++) { sum += tiles[0][own.y][k] * tiles[1][k][own.x]; }
            workgroupBarrier();
        }
        c[at.y * side + at.x] = sum;
    }
    """
    a, b = np.random.default_rng(0).integers(-9, 9, (2, 64, 64)).astype(np.float32)
    c = device.create_buffer(size=a.nbytes, usage=STORAGE)
    dispatch(device, code, [holding(device, a), holding(device, b), c], (8, 8), {"side": 64})
    np.testing.assert_array_equal(read(device, c, np.float32).reshape(64, 64), a @ b)


def test_an_indirect_sum_of_halves_by_subgroups_and_atomics_is_timed(device):
    code = """
    enable f16;
    @group(0) @binding(0) var<storage> values: array<f16>;
    @group(0) @binding(1) var<storage, read_write> total: atomic<u32>;

    @compute @workgroup_size(128)
    fn main(@builtin(global_invocation_id) at: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
        let sum = subgroupAdd(u32(values[at.x] * 2h));
        if lane == 0 { atomicAdd(&total, sum); }
    }
    """
    values = (np.arange(1024) % 100 / 2).astype(np.float16)
    total = device.create_buffer(size=4, usage=STORAGE)
    groups = holding(device, np.array([6, 1, 1], np.uint32), wgpu.BufferUsage.INDIRECT)
    stamps = device.create_query_set(type="timestamp", count=2)
    around = {"query_set": stamps, "beginning_of_pass_write_index": 0, "end_of_pass_write_index": 1}
    dispatch(device, code, [holding(device, values), total], groups, timestamp_writes=around)
    assert read(device, total, np.uint32)[0] == (np.arange(768) % 100).sum()

    times = device.create_buffer(size=16, usage=wgpu.BufferUsage.QUERY_RESOLVE | wgpu.BufferUsage.COPY_SRC)
    encoder = device.create_command_encoder()
    encoder.resolve_query_set(stamps, 0, 2, times, 0)
    device.queue.submit([encoder.finish()])
    start, end = read(device, times, np.uint64)
    assert 0 < start < end


def test_a_texture_is_filtered_into_part_of_another(device):
    code = """
    @group(0) @binding(0) var source: texture_2d<f32>;
    @group(0) @binding(1) var linear: sampler;
    @group(0) @binding(2) var halved: texture_storage_2d<rgba8unorm, write>;

    @compute @workgroup_size(8, 4)
    fn main(@builtin(global_invocation_id) at: vec3u) {
        let place = (vec2f(at.xy) + 0.5) / vec2f(textureDimensions(halved));
        textureStore(halved, at.xy, textureSampleLevel(source, linear, place, 0));
    }
    """
    texels = 4 * np.random.default_rng(1).integers(0, 64, (16, 16, 4), np.uint8)
    use = wgpu.TextureUsage
    source = device.create_texture(size=(16, 16, 1), format="rgba8unorm", usage=use.TEXTURE_BINDING | use.COPY_DST)
    halved = device.create_texture(size=(8, 8, 1), format="rgba8unorm", usage=use.STORAGE_BINDING | use.COPY_SRC)
    device.queue.write_texture({"texture": source}, texels, {"bytes_per_row": 64}, source.size)
    linear = device.create_sampler(mag_filter="linear", min_filter="linear")
    dispatch(device, code, [source.create_view(), linear, halved.create_view()], (1, 1))
    result = np.frombuffer(device.queue.read_texture({"texture": halved}, {"bytes_per_row": 32}, halved.size), np.uint8)
    expected = texels.reshape(8, 2, 8, 2, 4).mean(axis=(1, 3))
    # wgpu clears a new texture, by a render pass.
    expected[4:] = 0
    np.testing.assert_array_equal(result.reshape(8, 8, 4), expected)
