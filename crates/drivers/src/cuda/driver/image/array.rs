//! Arrays and mipmapped arrays.

use warploom_device::image::Image;
use warploom_device::{self as device, ArrayShape, Layout};

use super::texel_format;
use crate::cuda::driver::context::Context;
use crate::cuda::driver::prelude::*;
use crate::cuda::driver::stream::capture;

const LAYERED: u32 = 1;
const CUBE: u32 = 4;
const SPARSE_OR_DEFERRED: u32 = 0xc0;

pub(super) static ARRAYS: Table<kind::Array, Array> = Table::new();
pub(super) static MIPMAPS: Table<kind::MipmappedArray, Mipmap> = Table::new();

/// A whole array, or one level of a mipmapped one.
#[derive(Clone)]
pub(in crate::cuda::driver) struct Array {
    pub(super) context: CUcontext,
    pub(super) descriptor: CUDA_ARRAY3D_DESCRIPTOR,
    pub(super) storage: Arc<device::Array>,
    level: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Mipmap {
    pub base: Array,
    levels: Arc<[CUarray]>,
}

impl Array {
    fn new(descriptor: &CUDA_ARRAY3D_DESCRIPTOR, levels: u32) -> Result<Self> {
        let context = Context::current()?;
        capture::forbid_unsafe_call()?;
        let &CUDA_ARRAY3D_DESCRIPTOR { width, height, depth, format, channels, flags } = descriptor;
        CUresult::INVALID_VALUE.unless(flags < 0x200)?;
        if flags & SPARSE_OR_DEFERRED != 0 {
            return Err(CUresult::NOT_SUPPORTED.because("sparse arrays and deferred mapping are not implemented"));
        }
        let shape = ArrayShape {
            format: texel_format(format, channels)?,
            extent: [width, height, depth].map(|size| size as u64),
            layered: flags & LAYERED != 0,
            cube: flags & CUBE != 0,
        };
        let storage = Arc::new(device::Array::new(context.work.device(), shape, levels)?);
        Ok(Self { context: context.handle, descriptor: *descriptor, storage, level: None })
    }

    pub fn get(handle: CUarray) -> Result<Self> {
        Ok(ARRAYS.get(handle).ok_or(CUresult::INVALID_HANDLE)?)
    }

    pub fn texel_bytes(&self) -> usize {
        self.storage.shape().format.texel_bytes() as usize
    }

    pub fn locate(&self, origin: [u64; 3], extent: [u64; 3]) -> Result<Layout> {
        Ok(self.storage.locate(self.level.unwrap_or(0), origin, extent)?)
    }

    pub(super) fn image(&self) -> Image {
        let whole = self.storage.image();
        Image { levels: vec![whole.levels[self.level.unwrap_or(0)]], ..*whole }
    }

    fn level(&self, level: usize) -> Self {
        let [width, height, depth] = self.storage.shape().at_level(level as u32).extent.map(|size| size as usize);
        let descriptor = CUDA_ARRAY3D_DESCRIPTOR { width, height, depth, ..self.descriptor };
        Self { descriptor, level: Some(level), ..self.clone() }
    }

    /// Kernels and copies may still be using it.
    fn prepare_to_destroy(&self) -> Result {
        capture::forbid_unsafe_call()?;
        Ok(Context::find(self.context)?.work.synchronize()?)
    }
}

impl Mipmap {
    pub fn get(handle: CUmipmappedArray) -> Result<Self> {
        Ok(MIPMAPS.get(handle).ok_or(CUresult::INVALID_HANDLE)?)
    }
}

entry_points!(
    fn cuArrayCreate_v2(array: Out<CUarray>, descriptor: &CUDA_ARRAY_DESCRIPTOR) {
        let &CUDA_ARRAY_DESCRIPTOR { width, height, format, channels } = descriptor;
        let descriptor = CUDA_ARRAY3D_DESCRIPTOR { width, height, depth: 0, format, channels, flags: 0 };
        array.set(ARRAYS.insert(Array::new(&descriptor, 1)?));
        Ok(())
    }

    fn cuArray3DCreate_v2(array: Out<CUarray>, descriptor: &CUDA_ARRAY3D_DESCRIPTOR) {
        array.set(ARRAYS.insert(Array::new(descriptor, 1)?));
        Ok(())
    }

    fn cuArrayGetDescriptor_v2(descriptor: Out<CUDA_ARRAY_DESCRIPTOR>, array: CUarray) {
        let CUDA_ARRAY3D_DESCRIPTOR { width, height, depth, format, channels, .. } = Array::get(array)?.descriptor;
        CUresult::INVALID_VALUE.unless(depth == 0)?;
        descriptor.set(CUDA_ARRAY_DESCRIPTOR { width, height, format, channels });
        Ok(())
    }

    fn cuArray3DGetDescriptor_v2(descriptor: Out<CUDA_ARRAY3D_DESCRIPTOR>, array: CUarray) {
        Array::get(array).map(|array| descriptor.set(array.descriptor))
    }

    fn cuArrayDestroy(handle: CUarray) {
        let array = Array::get(handle)?;
        CUresult::INVALID_VALUE.unless(array.level.is_none())?;
        array.prepare_to_destroy()?;
        ARRAYS.remove(handle);
        Ok(())
    }

    fn cuMipmappedArrayCreate(mipmap: Out<CUmipmappedArray>, descriptor: &CUDA_ARRAY3D_DESCRIPTOR, levels: u32) {
        let base = Array::new(descriptor, levels)?;
        let levels = (0..base.storage.image().levels.len()).map(|level| ARRAYS.insert(base.level(level))).collect();
        mipmap.set(MIPMAPS.insert(Mipmap { base, levels }));
        Ok(())
    }

    fn cuMipmappedArrayGetLevel(array: Out<CUarray>, mipmap: CUmipmappedArray, level: u32) {
        array.set(*Mipmap::get(mipmap)?.levels.get(level as usize).ok_or(CUresult::INVALID_VALUE)?);
        Ok(())
    }

    fn cuMipmappedArrayDestroy(handle: CUmipmappedArray) {
        let mipmap = Mipmap::get(handle)?;
        mipmap.base.prepare_to_destroy()?;
        for &level in mipmap.levels.iter() {
            ARRAYS.remove(level);
        }
        MIPMAPS.remove(handle);
        Ok(())
    }
);
