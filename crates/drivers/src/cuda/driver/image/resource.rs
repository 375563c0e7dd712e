//! From the descriptions of a texture to the view that kernels sample.

use warploom_device::Layout;
use warploom_device::image::{Addressing, ChannelKind, Filter, Format, Image, Plane, Sampler, View};

use super::array::{Array, Mipmap};
use super::format::{NORMALIZED_FORMATS, texel_format, view_format};
use crate::cuda::driver::prelude::*;

/// The texels that a resource has, and the code of their format.
pub fn image(description: &CUDA_RESOURCE_DESC) -> Result<(Image, u32)> {
    // SAFETY: every case of the union is plain numbers, and the kind says which of them mean something.
    let (array, mipmap, linear, pitched) = unsafe {
        let resource = &description.resource;
        (resource.array, resource.mipmap, resource.linear, resource.pitched)
    };
    let limits = &chip()?.texture;
    match description.kind {
        CU_RESOURCE_TYPE_ARRAY => Array::get(array).map(|array| (array.image(), array.descriptor.format)),
        CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => {
            let base = Mipmap::get(mipmap)?.base;
            Ok((base.storage.image().clone(), base.descriptor.format))
        }
        CU_RESOURCE_TYPE_LINEAR => {
            let format = texel_format(linear.format, linear.channels)?;
            let size = [linear.bytes / format.texel_bytes() as usize, 1, 0];
            let image = in_memory(linear.address, format, size, [limits.max_1d_linear, 1, 0])?;
            Ok((Image { buffer: true, ..image }, linear.format))
        }
        CU_RESOURCE_TYPE_PITCH2D => {
            let format = texel_format(pitched.format, pitched.channels)?;
            let row = pitched.width.saturating_mul(format.texel_bytes() as usize);
            let align = limits.pitch_alignment_bytes as usize;
            if pitched.pitch < row || !pitched.pitch.is_multiple_of(align) {
                let problem = format!("a texture's pitch must hold its rows and be a multiple of {align} bytes");
                return Err(CUresult::INVALID_VALUE.because(problem));
            }
            let size = [pitched.width, pitched.height, pitched.pitch];
            Ok((in_memory(pitched.address, format, size, limits.max_2d_linear)?, pitched.format))
        }
        _ => Err(CUresult::INVALID_VALUE.into()),
    }
}

/// `size` and `limit` are a width, a height and a pitch.
fn in_memory(address: CUdeviceptr, format: Format, size: [usize; 3], limit: [u32; 3]) -> Result<Image> {
    let device = device()?;
    let align = device.chip().texture.alignment_bytes;
    if !address.is_multiple_of(align.into()) {
        return Err(CUresult::INVALID_VALUE
            .because(format!("a texture's memory at {address:#x} is not aligned to {align} bytes")));
    }
    if size[..2].contains(&0) || size.iter().zip(limit).any(|(&size, limit)| size > limit as usize) {
        return Err(CUresult::INVALID_VALUE
            .because(format!("a texture's width, height and pitch of {size:?} are empty or over {limit:?}")));
    }
    let [width, height, pitch] = size.map(|size| size as u64);
    let row = width * u64::from(format.texel_bytes());
    let row_pitch = pitch.max(row);
    device.check_range(address, Layout { address, row_pitch, slice_pitch: 0 }.span([row, height, 1]), false)?;
    let plane = Plane { address, extent: [width as u32, height as u32, 1], row_pitch, slice_pitch: row_pitch * height };
    Ok(Image::new(format, vec![plane]))
}

/// Picks levels and layers, and another format of the same size.
fn narrow(image: &mut Image, view: &CUDA_RESOURCE_VIEW_DESC) -> Result {
    if view.format != 0 {
        let format = view_format(view.format)?;
        CUresult::INVALID_VALUE.unless(format.texel_bytes() == image.format.texel_bytes())?;
        image.format = format;
    }
    let levels = image.levels.get(view.first_level as usize..=view.last_level as usize);
    image.levels = levels.filter(|levels| !levels.is_empty()).ok_or(CUresult::INVALID_VALUE)?.to_vec();
    if image.layered {
        let faces = if image.cube { 6 } else { 1 };
        let layers = image.levels[0].extent[2] / faces;
        CUresult::INVALID_VALUE.unless(view.first_layer <= view.last_layer && view.last_layer < layers)?;
        for plane in &mut image.levels {
            plane.address += u64::from(view.first_layer * faces) * plane.slice_pitch;
            plane.extent[2] = (view.last_layer - view.first_layer + 1) * faces;
        }
    }
    Ok(())
}

fn choose<T: Copy>(choices: &[T], index: u32) -> Result<T> {
    Ok(*choices.get(index as usize).ok_or(CUresult::INVALID_VALUE)?)
}

pub fn texture(
    resource: &CUDA_RESOURCE_DESC,
    how: &CUDA_TEXTURE_DESC,
    view: Option<&CUDA_RESOURCE_VIEW_DESC>,
) -> Result<View> {
    let (mut image, format_code) = image(resource)?;
    if let Some(view) = view {
        CUresult::INVALID_VALUE.unless(resource.kind <= CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)?;
        narrow(&mut image, view)?;
    }
    let addressing = [Addressing::Wrap, Addressing::Clamp, Addressing::Mirror, Addressing::Border];
    let [x, y, z] = how.address_modes.map(|mode| choose(&addressing, mode));
    let filter = |mode| choose(&[Filter::Nearest, Filter::Linear], mode);
    let has = |flag: u32| how.flags & flag != 0;
    if !has(CU_TRSF_READ_AS_INTEGER) || NORMALIZED_FORMATS.contains(&format_code) {
        image.format.kind = match (image.format.kind, image.format.bits[0]) {
            (ChannelKind::Unsigned, 8) if has(CU_TRSF_SRGB) => ChannelKind::Srgb,
            (ChannelKind::Unsigned, 8 | 16) => ChannelKind::UnsignedNormalized,
            (ChannelKind::Signed, 8 | 16) => ChannelKind::SignedNormalized,
            (kind, _) => kind,
        };
    }
    let sampler = Sampler {
        addressing: [x?, y?, z?],
        mag_filter: filter(how.filter_mode)?,
        min_filter: filter(how.filter_mode)?,
        normalized_coordinates: has(CU_TRSF_NORMALIZED_COORDINATES),
        border: how.border_color.map(f32::to_bits),
        whole_border: true,
        short_offsets: true,
        level_filter: filter(how.level_filter_mode)?,
        level_bias: how.level_bias,
        min_level: how.min_level,
        max_level: how.max_level,
        ..Sampler::default()
    };
    Ok(View { image, sampler: Some(sampler) })
}
