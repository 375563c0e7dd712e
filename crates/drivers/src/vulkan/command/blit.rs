//! Copies that scale, flip and convert.

use warploom_device::image::Filter;
use warploom_device::raster::{Area, Blit, Sweep, Target};

use super::Recording;
use crate::vulkan::prelude::*;
use crate::vulkan::resource::part::Part;

/// Two opposite corners, in either order. Layers are taken for slices.
type Corners = [[u32; 3]; 2];

/// One for each slice of the target.
fn blits(
    (from, mut corners): (Part, Corners),
    (to, mut ends): (Part, Corners),
    is_3d: bool,
    filter: Filter,
) -> Vec<Sweep> {
    for axis in 0..3 {
        if ends[0][axis] > ends[1][axis] {
            for [first, second] in [&mut corners, &mut ends] {
                std::mem::swap(&mut first[axis], &mut second[axis]);
            }
        }
    }
    let flat = |[x, y, _]: [u32; 3]| [x, y];
    let ([near, far], area) = (corners.map(|it| it[2] as f32), Area { from: flat(ends[0]), to: flat(ends[1]) });
    let blit = |z: u32| {
        let slice = near + (far - near) * ((z - ends[0][2]) as f32 + 0.5) / (ends[1][2] - ends[0][2]) as f32;
        let from = if is_3d { Target { plane: from.plane, format: from.format } } else { from.target(slice as u32) };
        Sweep::Blit(Blit { from, corners: corners.map(flat), slice, to: to.target(z), area, filter })
    };
    (ends[0][2]..ends[1][2]).filter(|_| !area.is_empty()).map(blit).collect()
}

/// For each aspect, the layers that one side of a blit names, and its corners in them.
fn sides(
    image: vk::Image,
    layers: &vk::ImageSubresourceLayers,
    offsets: [vk::Offset3D; 2],
) -> Result<Vec<(Part, Corners)>> {
    let image = image.get()?;
    require(image.samples == 1, || "a multisampled image cannot be blitted; resolve it first".into())?;
    let side = |part @ Part { plane, .. }| {
        let mut corners = offsets.map(|offset| [offset.x, offset.y, offset.z].map(i64::from));
        if !image.is_3d {
            (corners[0][2], corners[1][2]) = (0, plane.extent[2].into());
        }
        let is_inside =
            |corner: &[i64; 3]| corner.iter().zip(plane.extent).all(|(at, size)| (0..=size.into()).contains(at));
        require(corners.iter().all(is_inside), || {
            format!("the corners {corners:?} leave an image of {:?}", plane.extent)
        })?;
        Ok((part, corners.map(|corner| corner.map(|at| at as u32))))
    };
    image.layers(layers)?.into_iter().map(side).collect()
}

impl Recording {
    fn blit(&mut self, source: vk::Image, target: vk::Image, region: &vk::ImageBlit, filter: vk::Filter) -> Result {
        let filter = choose(&[Filter::Nearest, Filter::Linear], filter.as_raw(), "filter")?;
        let is_3d = source.get()?.is_3d;
        let sources = sides(source, &region.src_subresource, region.src_offsets)?;
        for (source, target) in sources.into_iter().zip(sides(target, &region.dst_subresource, region.dst_offsets)?) {
            require(source.0.format.is_float() == target.0.format.is_float(), || {
                "integers can be blitted only to integers".into()
            })?;
            require(target.0.format.compression.is_none(), || "nothing can be blitted to a compressed image".into())?;
            self.sweep(blits(source, target, is_3d, filter))?;
        }
        Ok(())
    }
}

recorded!(
    fn vkCmdBlitImage(
        recording: _,
        source: vk::Image,
        _source_layout: i32,
        target: vk::Image,
        _target_layout: i32,
        count: u32,
        regions: List<vk::ImageBlit>,
        filter: vk::Filter,
    ) {
        for_each(regions, count, |region| recording.blit(source, target, region, filter))
    }

    fn vkCmdBlitImage2(recording: _, info: &vk::BlitImageInfo2) {
        list!(info.p_regions, region_count)?.iter().try_for_each(|region| {
            let &vk::ImageBlit2 { src_subresource, src_offsets, dst_subresource, dst_offsets, .. } = region;
            let region = vk::ImageBlit { src_subresource, src_offsets, dst_subresource, dst_offsets };
            recording.blit(info.src_image, info.dst_image, &region, info.filter)
        })
    }
);
