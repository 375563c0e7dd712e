//! Arrays: the opaque memory that textures and surfaces read.

use super::channel::{Texel, cudaChannelFormatDesc};
use super::prelude::*;

fn descriptor(channels: &cudaChannelFormatDesc, extent: cudaExtent, flags: u32) -> Result<CUDA_ARRAY3D_DESCRIPTOR> {
    let (cudaExtent { width, height, depth }, Texel { format, channels }) = (extent, channels.texel()?);
    Ok(CUDA_ARRAY3D_DESCRIPTOR { width, height, depth, format, channels, flags })
}

same_as_driver! {
    cudaGetMipmappedArrayLevel = cuMipmappedArrayGetLevel(array: *mut CUarray, mipmap: CUmipmappedArray, level: u32);
}

entry_points!(
    fn cudaMallocArray(out: *mut CUarray, channels: &cudaChannelFormatDesc, width: usize, height: usize, flags: u32) {
        driver!(cuArray3DCreate_v2(out, &descriptor(channels, cudaExtent { width, height, depth: 0 }, flags)?))
    }

    fn cudaMalloc3DArray(out: *mut CUarray, channels: &cudaChannelFormatDesc, extent: cudaExtent, flags: u32) {
        driver!(cuArray3DCreate_v2(out, &descriptor(channels, extent, flags)?))
    }

    fn cudaMallocMipmappedArray(
        out: *mut CUmipmappedArray,
        channels: &cudaChannelFormatDesc,
        extent: cudaExtent,
        levels: u32,
        flags: u32,
    ) {
        driver!(cuMipmappedArrayCreate(out, &descriptor(channels, extent, flags)?, levels))
    }

    fn cudaFreeArray(array: CUarray) {
        if array.is_null() { Ok(()) } else { driver!(cuArrayDestroy(array)) }
    }

    fn cudaFreeMipmappedArray(mipmap: CUmipmappedArray) {
        if mipmap.is_null() { Ok(()) } else { driver!(cuMipmappedArrayDestroy(mipmap)) }
    }

    fn cudaGetChannelDesc(out: Out<cudaChannelFormatDesc>, array: CUarray) {
        out.set(Texel::of_array(array)?.describe()?);
        Ok(())
    }

    fn cudaArrayGetInfo(
        channels_out: Option<Out<cudaChannelFormatDesc>>,
        extent_out: Option<Out<cudaExtent>>,
        flags_out: Option<Out<u32>>,
        array: CUarray,
    ) {
        let CUDA_ARRAY3D_DESCRIPTOR { width, height, depth, format, channels, flags } =
            query!(cuArray3DGetDescriptor_v2(array))?;
        let channels = Texel { format, channels }.describe()?;
        channels_out.inspect(|out| out.set(channels));
        extent_out.inspect(|out| out.set(cudaExtent { width, height, depth }));
        flags_out.inspect(|out| out.set(flags));
        Ok(())
    }
);
