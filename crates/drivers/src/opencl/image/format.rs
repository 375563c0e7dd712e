//! The formats of images.

use warploom_device::image::{self as engine, ChannelKind, Swizzle};

use crate::opencl::memory::Flags;
use crate::opencl::prelude::*;

/// Each with its number of channels.
const ORDERS: [(cl_channel_order, u8, Swizzle); 13] = [
    (CL_R, 1, Swizzle::R),
    (CL_A, 1, Swizzle::A),
    (CL_INTENSITY, 1, Swizzle::INTENSITY),
    (CL_LUMINANCE, 1, Swizzle::LUMINANCE),
    (CL_RG, 2, engine::Format::plain(ChannelKind::Float, 4, 2).order),
    (CL_RA, 2, Swizzle::RA),
    (CL_RGB, 3, Swizzle::BGR),
    (CL_RGBA, 4, Swizzle::RGBA),
    (CL_BGRA, 4, Swizzle::BGRA),
    (CL_ARGB, 4, Swizzle::ARGB),
    (CL_ABGR, 4, Swizzle::ABGR),
    (CL_sRGBA, 4, Swizzle::RGBA),
    (CL_sBGRA, 4, Swizzle::BGRA),
];

/// Each with the bytes of a channel.
const PLAIN_TYPES: [(cl_channel_type, ChannelKind, u8); 12] = [
    (CL_UNORM_INT8, ChannelKind::UnsignedNormalized, 1),
    (CL_UNORM_INT16, ChannelKind::UnsignedNormalized, 2),
    (CL_SNORM_INT8, ChannelKind::SignedNormalized, 1),
    (CL_SNORM_INT16, ChannelKind::SignedNormalized, 2),
    (CL_UNSIGNED_INT8, ChannelKind::Unsigned, 1),
    (CL_UNSIGNED_INT16, ChannelKind::Unsigned, 2),
    (CL_UNSIGNED_INT32, ChannelKind::Unsigned, 4),
    (CL_SIGNED_INT8, ChannelKind::Signed, 1),
    (CL_SIGNED_INT16, ChannelKind::Signed, 2),
    (CL_SIGNED_INT32, ChannelKind::Signed, 4),
    (CL_HALF_FLOAT, ChannelKind::Float, 2),
    (CL_FLOAT, ChannelKind::Float, 4),
];

const PACKED_TYPES: [(cl_channel_type, [u8; 4]); 3] =
    [(CL_UNORM_SHORT_565, [5, 6, 5, 0]), (CL_UNORM_SHORT_555, [5, 5, 5, 0]), (CL_UNORM_INT_101010, [10, 10, 10, 0])];

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub order: cl_channel_order,
    pub data_type: cl_channel_type,
    pub texels: engine::Format,
}

impl Format {
    pub fn new(format: Option<&cl_image_format>) -> Result<Self> {
        let format = format.ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
        let (order, data_type) = (format.image_channel_order, format.image_channel_data_type);
        let is_known =
            (CL_R..=CL_ABGR).contains(&order) && (CL_SNORM_INT8..=CL_UNORM_INT_101010_2).contains(&data_type);
        let is_ours = ORDERS.iter().any(|known| known.0 == order) && data_type <= CL_FLOAT;
        let refusal =
            if is_known && !is_ours { CL_IMAGE_FORMAT_NOT_SUPPORTED } else { CL_INVALID_IMAGE_FORMAT_DESCRIPTOR };
        Self::of(order, data_type).ok_or(refusal.into())
    }

    /// `None` also for a pair that OpenCL rules out.
    fn of(order: cl_channel_order, data_type: cl_channel_type) -> Option<Self> {
        let &(_, channels, swizzle) = ORDERS.iter().find(|known| known.0 == order)?;
        if order == CL_RGB {
            let &(_, bits) = PACKED_TYPES.iter().find(|known| known.0 == data_type)?;
            return Some(Self {
                order,
                data_type,
                texels: engine::Format::packed(ChannelKind::UnsignedNormalized, bits, swizzle),
            });
        }
        let &(_, kind, bytes) = PLAIN_TYPES.iter().find(|known| known.0 == data_type)?;
        let texels = engine::Format::plain(kind, bytes, channels).ordered(swizzle);
        let texels = match order {
            CL_INTENSITY | CL_LUMINANCE => Some(texels).filter(|texels| texels.is_float()),
            CL_BGRA | CL_ARGB | CL_ABGR => Some(texels).filter(|_| bytes == 1),
            _ if Self::is_srgb(order) => Some(texels.of_kind(ChannelKind::Srgb)).filter(|_| data_type == CL_UNORM_INT8),
            _ => Some(texels),
        };
        Some(Self { order, data_type, texels: texels? })
    }

    fn is_srgb(order: cl_channel_order) -> bool {
        order == CL_sRGBA || order == CL_sBGRA
    }

    pub fn bytes(&self) -> u64 {
        self.texels.texel_bytes().into()
    }
}

calls! {
    fn clGetSupportedImageFormats(
        context: Handle<Context>, flags: cl_mem_flags, kind: cl_mem_object_type,
        room: u32, formats: OutList<[u32; 2]>, count: Option<Out<u32>>,
    ) {
        context.get()?;
        Flags::new(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
        let is_image = (CL_MEM_OBJECT_IMAGE2D..=CL_MEM_OBJECT_IMAGE1D_BUFFER).contains(&kind);
        CL_INVALID_VALUE.unless(is_image && (room > 0 || formats.is_null()))?;
        let pairs = ORDERS.iter().flat_map(|known| (CL_SNORM_INT8..=CL_FLOAT).map(|data_type| [known.0, data_type]));
        let supported: Vec<_> = pairs.filter(|&[order, data_type]| Format::of(order, data_type).is_some()).collect();
        count.inspect(|count| count.set(supported.len() as u32));
        formats.fill(room as usize, supported);
        Ok(())
    }
}
