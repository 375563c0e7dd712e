//! The runtime's many ways to describe a copy, each turned into the driver's one general way.

use super::channel::Texel;
use super::prelude::*;

const HOST_TO_HOST: u32 = 0;
const HOST_TO_DEVICE: u32 = 1;
const DEVICE_TO_HOST: u32 = 2;
pub const DEVICE_TO_DEVICE: u32 = 3;
const INFERRED: u32 = 4;

/// Each `cudaMemcpyKind` with the memory types of its source and target.
const DIRECTIONS: [(u32, [u32; 2]); 5] = [
    (HOST_TO_HOST, [CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST]),
    (HOST_TO_DEVICE, [CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE]),
    (DEVICE_TO_HOST, [CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST]),
    (DEVICE_TO_DEVICE, [CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE]),
    (INFERRED, [CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED]),
];

/// One end of a copy. Offsets and pitches are in bytes.
#[derive(Clone, Copy)]
pub enum Place {
    Linear(u64),
    /// Linear memory that is known to be on the device.
    Variable(CUdeviceptr),
    Pitched(cudaPitchedPtr, [usize; 3]),
    Array(CUarray, [usize; 3]),
}

impl Place {
    pub fn rows(address: u64, pitch: usize) -> Self {
        Self::Pitched(cudaPitchedPtr { address, pitch, ..Default::default() }, [0; 3])
    }

    fn for_driver(self, memory_type: u32, [width, height, depth]: [usize; 3]) -> Result<CopySide3D> {
        let is_device_only = matches!(self, Self::Variable(_) | Self::Array(..));
        CUresult::INVALID_MEMCPY_DIRECTION.unless(!is_device_only || memory_type != CU_MEMORYTYPE_HOST)?;
        let at = |[x_bytes, y, z]: [usize; 3]| CopySide3D { x_bytes, y, z, memory_type, ..Default::default() };
        Ok(match self {
            Self::Array(array, offset) => CopySide3D { memory_type: CU_MEMORYTYPE_ARRAY, array, ..at(offset) },
            Self::Linear(address) | Self::Variable(address) => {
                CopySide3D { host: address, device: address, pitch: width, height, ..at([0; 3]) }
            }
            Self::Pitched(cudaPitchedPtr { address, pitch, height: slice_rows, .. }, offset) => {
                CUresult::INVALID_PITCH_VALUE.unless(pitch >= width || height == 0 || depth == 0)?;
                // Only a copy that leaves the first slice needs to be told how high one is.
                let rows = if depth > 1 || offset[2] > 0 { slice_rows } else { offset[1].saturating_add(height) };
                CopySide3D { host: address, device: address, pitch, height: rows, ..at(offset) }
            }
        })
    }
}

/// `size` is the width in bytes, the height and the depth.
pub fn request(target: Place, source: Place, size: [usize; 3], kind: u32) -> Result<CUDA_MEMCPY3D> {
    let &(_, [from, to]) =
        DIRECTIONS.iter().find(|(known, _)| *known == kind).ok_or(CUresult::INVALID_MEMCPY_DIRECTION)?;
    let [width_bytes, height, depth] = size;
    Ok(CUDA_MEMCPY3D {
        source: source.for_driver(from, size)?,
        target: target.for_driver(to, size)?,
        width_bytes,
        height,
        depth,
    })
}

pub fn linear_request(target: u64, source: u64, bytes: usize, kind: u32) -> Result<CUDA_MEMCPY3D> {
    request(Place::Linear(target), Place::Linear(source), [bytes, 1, 1], kind)
}

/// `stream` is `None` in the calls that take none.
pub fn submit(copy: CUDA_MEMCPY3D, stream: Option<CUstream>) -> Result {
    match stream {
        _ if [copy.width_bytes, copy.height, copy.depth].contains(&0) => Ok(()),
        None => driver!(cuMemcpy3D_v2(&copy)),
        Some(stream) => driver!(cuMemcpy3DAsync_v2(&copy, stream)),
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaMemcpy3DParms {
    pub source: Side,
    pub target: Side,
    /// The width is in texels if an array takes part, and otherwise in bytes.
    pub extent: cudaExtent,
    pub kind: u32,
}

/// Either an array, whose offset is in texels, or a pointer, whose offset is in bytes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Side {
    array: CUarray,
    offset: [usize; 3],
    pointer: cudaPitchedPtr,
}

pub fn texel_bytes(array: CUarray) -> Result<usize> {
    Ok(Texel::of_array(array)?.describe()?.bytes())
}

/// The unit of a copy's width.
fn element_bytes(source: &Side, target: &Side) -> Result<usize> {
    match (source.array.is_null(), target.array.is_null()) {
        (true, true) => Ok(1),
        (true, false) => texel_bytes(target.array),
        (false, true) => texel_bytes(source.array),
        (false, false) => {
            let bytes = texel_bytes(source.array)?;
            CUresult::INVALID_VALUE.unless(bytes == texel_bytes(target.array)?).map(|()| bytes)
        }
    }
}

impl Side {
    fn place(&self, element_bytes: usize) -> Result<Place> {
        let [x, y, z] = self.offset;
        match (self.array.is_null(), self.pointer.address == 0) {
            (true, false) => Ok(Place::Pitched(self.pointer, self.offset)),
            (false, true) => Ok(Place::Array(self.array, [x.saturating_mul(element_bytes), y, z])),
            _ => Err(CUresult::INVALID_VALUE.into()),
        }
    }

    /// An array's offset is left in bytes.
    fn from_driver(side: &CopySide3D) -> Self {
        let offset = [side.x_bytes, side.y, side.z];
        let address = match side.memory_type {
            CU_MEMORYTYPE_ARRAY => return Self { array: side.array, offset, ..Self::default() },
            CU_MEMORYTYPE_HOST => side.host,
            _ => side.device,
        };
        let pointer = cudaPitchedPtr { address, pitch: side.pitch, width: side.pitch, height: side.height };
        Self { array: CUarray::NULL, offset, pointer }
    }
}

impl cudaMemcpy3DParms {
    pub fn for_driver(&self) -> Result<CUDA_MEMCPY3D> {
        let element = element_bytes(&self.source, &self.target)?;
        let size = [self.extent.width.saturating_mul(element), self.extent.height, self.extent.depth];
        request(self.target.place(element)?, self.source.place(element)?, size, self.kind)
    }

    pub fn from_driver(copy: &CUDA_MEMCPY3D) -> Result<Self> {
        let [mut source, mut target] = [&copy.source, &copy.target].map(Side::from_driver);
        let element = element_bytes(&source, &target)?;
        for side in [&mut source, &mut target].into_iter().filter(|side| !side.array.is_null()) {
            side.offset[0] /= element;
        }
        let types = [copy.source, copy.target].map(|side| match side.memory_type {
            CU_MEMORYTYPE_ARRAY => CU_MEMORYTYPE_DEVICE,
            other => other,
        });
        let kind = DIRECTIONS.iter().find(|(_, known)| *known == types).map_or(INFERRED, |&(kind, _)| kind);
        let extent = cudaExtent { width: copy.width_bytes / element, height: copy.height, depth: copy.depth };
        Ok(Self { source, target, extent, kind })
    }
}
