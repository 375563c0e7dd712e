//! Texture and surface objects.
//!
//! CUDA 13 lengthened the descriptions of resources and views with reserved fields only. Just the part that both
//! versions have is read and written.

use super::channel::{Texel, cudaChannelFormatDesc};
use super::prelude::*;

const FILTER_LINEAR: u32 = 1;
const READ_NORMALIZED_FLOAT: u32 = 1;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaResourceDesc {
    kind: u32,
    /// The C union's widest case. The others use its first fields.
    resource: AnyResource,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct AnyResource {
    /// An array's handle, or an address.
    base: u64,
    channels: cudaChannelFormatDesc,
    /// In bytes for linear memory, and in texels for pitched memory.
    width: usize,
    height: usize,
    pitch: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaResourceViewDesc {
    format: u32,
    extent: cudaExtent,
    levels: [u32; 2],
    layers: [u32; 2],
}

#[repr(C)]
pub struct cudaTextureDesc {
    address_modes: [u32; 3],
    filter_mode: u32,
    read_mode: u32,
    srgb: i32,
    border_color: [f32; 4],
    normalized_coordinates: i32,
    max_anisotropy: u32,
    level_filter_mode: u32,
    level_bias: f32,
    min_level: f32,
    max_level: f32,
    disable_trilinear_optimization: i32,
    seamless_cubemap: i32,
}

/// The format of a resource's texels.
fn texel_of(kind: u32, base: u64, own: impl FnOnce() -> Result<Texel>) -> Result<Texel> {
    let array = CUarray::from_bits(base as usize);
    match kind {
        CU_RESOURCE_TYPE_ARRAY => Texel::of_array(array),
        CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => Texel::of_array(query!(cuMipmappedArrayGetLevel(array.cast(), 0))?),
        CU_RESOURCE_TYPE_LINEAR | CU_RESOURCE_TYPE_PITCH2D => own(),
        _ => Err(CUresult::INVALID_VALUE.into()),
    }
}

impl cudaResourceDesc {
    fn texel(&self) -> Result<Texel> {
        texel_of(self.kind, self.resource.base, || self.resource.channels.texel())
    }

    fn for_driver(&self) -> Result<CUDA_RESOURCE_DESC> {
        let AnyResource { base: address, width, height, pitch, .. } = self.resource;
        let Texel { format, channels } = self.texel()?;
        let mut resource = Resource { reserved: [0; _] };
        match self.kind {
            CU_RESOURCE_TYPE_LINEAR => resource.linear = LinearResource { address, format, channels, bytes: width },
            CU_RESOURCE_TYPE_PITCH2D => {
                resource.pitched = PitchedResource { address, format, channels, width, height, pitch }
            }
            _ => resource.array = CUarray::from_bits(address as usize),
        }
        Ok(CUDA_RESOURCE_DESC { kind: self.kind, resource, flags: 0 })
    }

    fn from_driver(ask: impl FnOnce(*mut CUDA_RESOURCE_DESC) -> Result) -> Result<Self> {
        let mut found = CUDA_RESOURCE_DESC { kind: 0, resource: Resource { reserved: [0; _] }, flags: 0 };
        ask(&raw mut found)?;
        // SAFETY: every case is plain numbers, and a prefix of this one.
        let PitchedResource { address: base, format, channels, width, height, pitch } =
            unsafe { found.resource.pitched };
        let channels = texel_of(found.kind, base, || Ok(Texel { format, channels }))?.describe()?;
        Ok(Self { kind: found.kind, resource: AnyResource { base, channels, width, height, pitch } })
    }
}

impl cudaResourceViewDesc {
    fn for_driver(&self) -> CUDA_RESOURCE_VIEW_DESC {
        let Self { format, extent, levels: [first_level, last_level], layers: [first_layer, last_layer] } = *self;
        let (cudaExtent { width, height, depth }, reserved) = (extent, [0; _]);
        CUDA_RESOURCE_VIEW_DESC {
            format,
            width,
            height,
            depth,
            first_level,
            last_level,
            first_layer,
            last_layer,
            reserved,
        }
    }

    fn from_driver(view: CUDA_RESOURCE_VIEW_DESC) -> Self {
        Self {
            format: view.format,
            extent: cudaExtent { width: view.width, height: view.height, depth: view.depth },
            levels: [view.first_level, view.last_level],
            layers: [view.first_layer, view.last_layer],
        }
    }
}

impl cudaTextureDesc {
    /// Only floats can be interpolated, and only narrow integers can be read as floats.
    fn check(&self, resource: &cudaResourceDesc) -> Result {
        let Some(bits) = resource.texel()?.describe()?.integer_bits() else { return Ok(()) };
        if self.read_mode == READ_NORMALIZED_FLOAT {
            return CUresult::INVALID_NORM_SETTING.unless(bits <= 16);
        }
        let is_filtered = self.filter_mode == FILTER_LINEAR && resource.kind != CU_RESOURCE_TYPE_LINEAR;
        CUresult::INVALID_FILTER_SETTING.unless(!is_filtered)
    }

    fn for_driver(&self) -> CUDA_TEXTURE_DESC {
        let flags = [
            (self.read_mode != READ_NORMALIZED_FLOAT, CU_TRSF_READ_AS_INTEGER),
            (self.normalized_coordinates != 0, CU_TRSF_NORMALIZED_COORDINATES),
            (self.srgb != 0, CU_TRSF_SRGB),
            (self.disable_trilinear_optimization != 0, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
            (self.seamless_cubemap != 0, CU_TRSF_SEAMLESS_CUBEMAP),
        ];
        CUDA_TEXTURE_DESC {
            address_modes: self.address_modes,
            filter_mode: self.filter_mode,
            flags: flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).sum(),
            max_anisotropy: self.max_anisotropy,
            level_filter_mode: self.level_filter_mode,
            level_bias: self.level_bias,
            min_level: self.min_level,
            max_level: self.max_level,
            border_color: self.border_color,
            reserved: [0; _],
        }
    }

    fn from_driver(sampling: CUDA_TEXTURE_DESC) -> Self {
        let has = |flag| sampling.flags & flag != 0;
        Self {
            address_modes: sampling.address_modes,
            filter_mode: sampling.filter_mode,
            read_mode: (!has(CU_TRSF_READ_AS_INTEGER)).into(),
            srgb: has(CU_TRSF_SRGB).into(),
            border_color: sampling.border_color,
            normalized_coordinates: has(CU_TRSF_NORMALIZED_COORDINATES).into(),
            max_anisotropy: sampling.max_anisotropy,
            level_filter_mode: sampling.level_filter_mode,
            level_bias: sampling.level_bias,
            min_level: sampling.min_level,
            max_level: sampling.max_level,
            disable_trilinear_optimization: has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION).into(),
            seamless_cubemap: has(CU_TRSF_SEAMLESS_CUBEMAP).into(),
        }
    }
}

entry_points!(
    fn cudaCreateTextureObject(
        out: *mut CUtexObject,
        resource: &cudaResourceDesc,
        sampling: &cudaTextureDesc,
        view: Option<&cudaResourceViewDesc>,
    ) {
        // A view that names a format replaces the resource's.
        if view.is_none_or(|view| view.format == 0) {
            sampling.check(resource)?;
        }
        let view = view.map(cudaResourceViewDesc::for_driver);
        let view = view.as_ref().map_or(null(), std::ptr::from_ref);
        driver!(cuTexObjectCreate(out, &resource.for_driver()?, &sampling.for_driver(), view))
    }

    fn cudaDestroyTextureObject(texture: CUtexObject) {
        if texture == 0 { Ok(()) } else { driver!(cuTexObjectDestroy(texture)) }
    }

    fn cudaGetTextureObjectResourceDesc(out: Out<cudaResourceDesc>, texture: CUtexObject) {
        out.set(cudaResourceDesc::from_driver(|found| driver!(cuTexObjectGetResourceDesc(found, texture)))?);
        Ok(())
    }

    fn cudaGetTextureObjectTextureDesc(out: Out<cudaTextureDesc>, texture: CUtexObject) {
        out.set(cudaTextureDesc::from_driver(query!(cuTexObjectGetTextureDesc(texture))?));
        Ok(())
    }

    fn cudaGetTextureObjectResourceViewDesc(out: Out<cudaResourceViewDesc>, texture: CUtexObject) {
        out.set(cudaResourceViewDesc::from_driver(query!(cuTexObjectGetResourceViewDesc(texture))?));
        Ok(())
    }

    fn cudaCreateSurfaceObject(out: *mut CUsurfObject, resource: &cudaResourceDesc) {
        driver!(cuSurfObjectCreate(out, &resource.for_driver()?))
    }

    fn cudaDestroySurfaceObject(surface: CUsurfObject) {
        if surface == 0 { Ok(()) } else { driver!(cuSurfObjectDestroy(surface)) }
    }

    fn cudaGetSurfaceObjectResourceDesc(out: Out<cudaResourceDesc>, surface: CUsurfObject) {
        out.set(cudaResourceDesc::from_driver(|found| driver!(cuSurfObjectGetResourceDesc(found, surface)))?);
        Ok(())
    }
);
