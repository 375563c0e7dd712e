//! Samplers.

use warploom_device::BoundView;
use warploom_device::image::{Addressing, DepthTest, Filter, Sampler};

use crate::vulkan::physical::limits::ANISOTROPY;
use crate::vulkan::prelude::*;

object!(Sampler => BoundView);

/// The bits of a `VkCompareOp` are the relations in which it passes.
pub fn comparison(op: vk::CompareOp) -> DepthTest {
    let [less, equal, greater] =
        [vk::CompareOp::LESS, vk::CompareOp::EQUAL, vk::CompareOp::GREATER].map(|it| op.as_raw() & it.as_raw() != 0);
    DepthTest { less, equal, greater }
}

fn describe(info: &vk::SamplerCreateInfo) -> Result<Sampler> {
    use Addressing::{Border, Clamp, Mirror, MirrorOnce, Wrap};
    let filter = |value| choose(&[Filter::Nearest, Filter::Linear], value, "filter");
    let [u, v, w] = [info.address_mode_u, info.address_mode_v, info.address_mode_w]
        .map(|mode| choose(&[Wrap, Mirror, Clamp, Border, MirrorOnce], mode.as_raw(), "address mode"));
    let (addressing, one) = ([u?, v?, w?], 1f32.to_bits());
    let borders = [[0; 4], [0; 4], [0, 0, 0, one], [0, 0, 0, 1], [one; 4], [1; 4]];
    Ok(Sampler {
        addressing,
        mag_filter: filter(info.mag_filter.as_raw())?,
        min_filter: filter(info.min_filter.as_raw())?,
        normalized_coordinates: info.unnormalized_coordinates == 0,
        border: if addressing.contains(&Border) {
            choose(&borders, info.border_color.as_raw(), "border colour")?
        } else {
            [0; 4]
        },
        seamless_cubes: true,
        level_filter: filter(info.mipmap_mode.as_raw())?,
        level_bias: info.mip_lod_bias,
        min_level: info.min_lod,
        max_level: info.max_lod,
        anisotropy: if info.anisotropy_enable != 0 { info.max_anisotropy.min(ANISOTROPY) } else { 0.0 },
        depth_test: comparison(info.compare_op),
        ..Sampler::default()
    })
}

commands!(
    fn vkCreateSampler(
        device: vk::Device,
        info: &vk::SamplerCreateInfo,
        _allocator: Allocator,
        sampler: Out<vk::Sampler>,
    ) {
        sampler.create(BoundView::sampler(&device.get()?.context, describe(info)?))
    }

    fn vkDestroySampler(_device: vk::Device, sampler: vk::Sampler, _allocator: Allocator) {
        sampler.destroy()
    }
);
