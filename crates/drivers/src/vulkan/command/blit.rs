//! Copies that scale, flip and convert, by sampling one image for each texel of another.

use warploom_device::image::{self, Filter, Image, ImageError, Sampler};
use warploom_device::{Command, Device as Gpu};
use warploom_ir::Type;
use warploom_ir::op::{Geometry, ImageOp, Level, Sample};

use super::Recording;
use crate::ffi::message;
use crate::vulkan::prelude::*;
use crate::vulkan::resource::part::Part;

/// Layers are taken for slices.
const GEOMETRY: Geometry = Geometry { dimensions: 3, layered: false, cube: false };

/// Two opposite corners, in either order.
type Corners = [[i64; 3]; 2];

struct Blit {
    source: (Image, Corners),
    target: (Image, Corners),
    sampler: Sampler,
}

impl Blit {
    fn perform(&self, gpu: &Gpu) -> Result<(), ImageError> {
        let ((source, [from, to]), (target, [start, end])) = (&self.source, &self.target);
        let [columns, rows, slices] = [0, 1, 2].map(|axis| start[axis].min(end[axis])..start[axis].max(end[axis]));
        let how = Sample {
            geometry: GEOMETRY,
            coordinate: Type::F32,
            result: Type::F32,
            level: Level::Base,
            offsets: false,
            gather: None,
            compare: false,
        };
        for (z, y) in slices.flat_map(|z| rows.clone().map(move |y| (z, y))) {
            for place in columns.clone().map(|x| [x, y, z]) {
                let position = [0, 1, 2].map(|axis| {
                    let along = ((place[axis] - start[axis]) as f64 + 0.5) / (end[axis] - start[axis]) as f64;
                    u64::from(((from[axis] as f64 + along * (to[axis] - from[axis]) as f64) as f32).to_bits())
                });
                let [r, g, b, a] = image::execute(
                    ImageOp::Sample(how),
                    (source, Some(&self.sampler)),
                    gpu.memory(),
                    &position,
                    4,
                    None,
                )?;
                let [x, y, z] = place.map(|index| index as u64);
                image::execute(
                    ImageOp::TexelStore(GEOMETRY),
                    (target, None),
                    gpu.memory(),
                    &[x, y, z, r, g, b, a],
                    0,
                    None,
                )?;
            }
        }
        Ok(())
    }
}

/// For each aspect, the layers that one side of a blit names, and its corners in them.
fn sides(
    image: vk::Image,
    layers: &vk::ImageSubresourceLayers,
    offsets: [vk::Offset3D; 2],
) -> Result<Vec<(Image, Corners)>> {
    let image = image.get()?;
    require(image.samples == 1, || "a multisampled image cannot be blitted; resolve it first".into())?;
    let side = |Part { format, plane, .. }| {
        let mut corners = offsets.map(|offset| [offset.x, offset.y, offset.z].map(i64::from));
        if !image.is_3d {
            (corners[0][2], corners[1][2]) = (0, plane.extent[2].into());
        }
        let is_inside =
            |corner: &[i64; 3]| corner.iter().zip(plane.extent).all(|(at, size)| (0..=size.into()).contains(at));
        require(corners.iter().all(is_inside), || {
            format!("the corners {corners:?} leave an image of {:?}", plane.extent)
        })?;
        Ok((Image::new(format, vec![plane]), corners))
    };
    image.layers(layers)?.into_iter().map(side).collect()
}

impl Recording {
    fn blit(&mut self, source: vk::Image, target: vk::Image, region: &vk::ImageBlit, filter: vk::Filter) -> Result {
        let filter = choose(&[Filter::Nearest, Filter::Linear], filter.as_raw(), "filter")?;
        let sampler = Sampler { mag_filter: filter, min_filter: filter, ..Sampler::default() };
        let sources = sides(source, &region.src_subresource, region.src_offsets)?;
        for (source, target) in sources.into_iter().zip(sides(target, &region.dst_subresource, region.dst_offsets)?) {
            require(source.0.format.is_float() == target.0.format.is_float(), || {
                "integers can be blitted only to integers".into()
            })?;
            require(target.0.format.compression.is_none(), || "nothing can be blitted to a compressed image".into())?;
            let (blit, gpu) = (Blit { source, target, sampler }, self.gpu().clone());
            self.work([Command::Call(Arc::new(move |fault| {
                if fault.is_none()
                    && let Err(error) = blit.perform(&gpu)
                {
                    message::say_once(&format!("vkCmdBlitImage: {error}"));
                }
            }))])?;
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
