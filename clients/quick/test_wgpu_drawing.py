import os
import subprocess
import sys

import numpy as np
import pytest
import wgpu

USE = wgpu.TextureUsage
SIDE = 64
# One triangle covers the target, in which `place` goes from 0 to 1, downwards.
COVER = """
struct Corner { @builtin(position) position: vec4f, @location(0) place: vec2f }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let place = vec2f(vec2u(index & 1, index >> 1)) * 2;
    return Corner(vec4f(2 * place.x - 1, 1 - 2 * place.y, 0, 1), place);
}
"""


@pytest.fixture(scope="module")
def device():
    adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    assert "warploom" in adapter.info["device"]
    return adapter.request_device_sync(required_features=["texture-compression-bc"])


def target(device, format="rgba8unorm", samples=1):
    usage = USE.RENDER_ATTACHMENT | (USE.COPY_SRC if samples == 1 else 0)
    return device.create_texture(size=(SIDE, SIDE, 1), format=format, usage=usage, sample_count=samples)


def pixels(device, texture):
    data = device.queue.read_texture({"texture": texture}, {"bytes_per_row": 4 * SIDE}, texture.size)
    return np.frombuffer(data, np.uint8).reshape(SIDE, SIDE, 4)


def pipeline(device, code, buffers=(), blend=None, **options):
    module = device.create_shader_module(code=code)
    return device.create_render_pipeline(
        layout="auto",
        vertex={"module": module, "entry_point": "vertex", "buffers": buffers},
        fragment={"module": module, "entry_point": "fragment", "targets": [{"format": "rgba8unorm", "blend": blend}]},
        **options,
    )


def draw(device, colour, fill, resolved=None, **options):
    attachment = {"view": colour.create_view(), "clear_value": (0, 0, 0, 1), "load_op": "clear", "store_op": "store"}
    attachment["resolve_target"] = resolved and resolved.create_view()
    encoder = device.create_command_encoder()
    render = encoder.begin_render_pass(color_attachments=[attachment], **options)
    fill(render)
    render.end()
    device.queue.submit([encoder.finish()])
    return pixels(device, resolved or colour)


def sampled(device, texture, scale):
    code = f"""{COVER}
    @group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var nearest: sampler;

    @fragment
    fn fragment(at: Corner) -> @location(0) vec4f {{ return textureSample(image, nearest, at.place * {scale}); }}
    """
    textured = pipeline(device, code)
    resources = [texture.create_view(), device.create_sampler(address_mode_u="repeat", address_mode_v="repeat")]
    entries = [{"binding": binding, "resource": resource} for binding, resource in enumerate(resources)]

    def fill(render):
        render.set_pipeline(textured)
        render.set_bind_group(0, device.create_bind_group(layout=textured.get_bind_group_layout(0), entries=entries))
        render.draw(3)

    return draw(device, target(device), fill)


def test_a_texture_is_drawn_from_the_level_that_fits(device):
    usage = USE.TEXTURE_BINDING | USE.COPY_DST
    texture = device.create_texture(size=(SIDE, SIDE, 1), format="rgba8unorm", usage=usage, mip_level_count=3)
    levels = [
        np.random.default_rng(level).integers(0, 256, (SIDE >> level,) * 2 + (4,), np.uint8) for level in range(3)
    ]
    for level, texels in enumerate(levels):
        side = len(texels)
        device.queue.write_texture(
            {"texture": texture, "mip_level": level}, texels, {"bytes_per_row": 4 * side}, (side, side, 1)
        )
    for level, texels in enumerate(levels):
        np.testing.assert_array_equal(
            sampled(device, texture, 1 << level), np.tile(texels, (1 << level, 1 << level, 1))
        )


def test_a_compressed_texture_is_decoded(device):
    texture = device.create_texture(size=(4, 4, 1), format="bc1-rgba-unorm", usage=USE.TEXTURE_BINDING | USE.COPY_DST)
    # Red and blue, and in each row: red, blue, blue, red.
    block = np.array([0xF800, 0x001F, 0x1414, 0x1414], np.uint16)
    device.queue.write_texture({"texture": texture}, block, {"bytes_per_row": 8}, texture.size)
    red, blue = [255, 0, 0, 255], [0, 0, 255, 255]
    np.testing.assert_array_equal(sampled(device, texture, 1)[5, ::16], [red, blue, blue, red])


def test_the_nearest_instance_is_seen_and_its_samples_are_counted(device):
    code = """
    struct Corner { @builtin(position) position: vec4f, @location(0) tint: vec4f }

    @vertex
    fn vertex(@location(0) corner: vec2f, @location(1) depths: vec2f, @location(2) tint: vec4f) -> Corner {
        return Corner(vec4f(2 * corner - 1, mix(depths.x, depths.y, corner.x), 1), tint);
    }
    @fragment fn fragment(at: Corner) -> @location(0) vec4f { return at.tint; }
    """
    corners = np.array([0, 0, 1, 0, 0, 1, 1, 1], np.float32)
    # The second is nearer in the left quarter.
    instances = np.array([((0.5, 0.5), (255, 0, 0, 255)), ((0, 2), (0, 255, 0, 255))], "2f4, 4u1")

    def attribute(location, format, offset=0):
        return {"shader_location": location, "format": format, "offset": offset}

    buffers = [
        {"array_stride": 8, "attributes": [attribute(0, "float32x2")]},
        {
            "array_stride": 12,
            "step_mode": "instance",
            "attributes": [attribute(1, "float32x2"), attribute(2, "unorm8x4", 8)],
        },
    ]
    tests = {"format": "depth24plus", "depth_write_enabled": True, "depth_compare": "less"}
    walls = pipeline(device, code, buffers, depth_stencil=tests)
    indices = device.create_buffer_with_data(data=np.array([0, 1, 2, 2, 1, 3], np.uint16), usage="INDEX")
    queries = device.create_query_set(type="occlusion", count=1)

    def fill(render):
        render.set_pipeline(walls)
        for slot, data in enumerate([corners, instances.tobytes()]):
            render.set_vertex_buffer(slot, device.create_buffer_with_data(data=data, usage="VERTEX"))
        render.set_index_buffer(indices, "uint16")
        render.begin_occlusion_query(0)
        render.draw_indexed(6, 2)
        render.end_occlusion_query()

    depth = {"view": target(device, "depth24plus").create_view(), "depth_clear_value": 1}
    depth |= {"depth_load_op": "clear", "depth_store_op": "store"}
    picture = draw(device, target(device), fill, depth_stencil_attachment=depth, occlusion_query_set=queries)
    assert (picture[:, : SIDE // 4] == [0, 255, 0, 255]).all()
    assert (picture[:, SIDE // 4 :] == [255, 0, 0, 255]).all()

    count = device.create_buffer(size=8, usage="QUERY_RESOLVE|COPY_SRC")
    encoder = device.create_command_encoder()
    encoder.resolve_query_set(queries, 0, 1, count, 0)
    device.queue.submit([encoder.finish()])
    assert np.frombuffer(device.queue.read_buffer(count), np.uint64)[0] == SIDE * SIDE * 5 // 4


def test_a_blended_edge_is_smoothed_by_four_samples(device):
    code = """
    @vertex
    fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(-1, 1), vec2f(1, 1), vec2f(-1, 0.25))[index], 0, 1);
    }
    @fragment fn fragment() -> @location(0) vec4f { return vec4f(1, 1, 1, 0.8); }
    """
    blend = {"color": {"src_factor": "src-alpha", "dst_factor": "one-minus-src-alpha"}, "alpha": {}}
    smooth = pipeline(device, code, blend=blend, multisample={"count": 4})

    def fill(render):
        render.set_pipeline(smooth)
        render.draw(3)

    picture = draw(device, target(device, samples=4), fill, resolved=target(device))
    y, x = np.mgrid[:SIDE, :SIDE]
    samples = np.array([[3, 1], [7, 3], [1, 5], [5, 7]]) / 8
    covered = sum(3 * (x + right) + 8 * (y + down) < 3 * SIDE for right, down in samples)
    np.testing.assert_array_equal(picture[..., 0], 51 * covered)


def test_the_validation_layer_has_nothing_to_say():
    layer = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LOADER_DEBUG": "layer"}
    others = [sys.executable, "-m", "pytest", "-qs", "-p", "no:cacheprovider", __file__, "-k", "not validation"]
    done = subprocess.run(others, env=os.environ | layer, capture_output=True, text=True, check=True)
    assert 'Inserted device layer "VK_LAYER_KHRONOS_validation"' in done.stderr
    assert "Validation Error" not in done.stdout + done.stderr
