//! A GPU in software. Load PTX, allocate buffers, launch kernels and read the results back, with no GPU at all.
//!
//! ```
//! use warploom::{Gpu, Launch};
//!
//! const SCALE: &str = "
//!     .version 8.0
//!     .target sm_90
//!     .address_size 64
//!     .entry scale(.param .u64 values, .param .f32 factor) {
//!         .reg .u32 index;
//!         .reg .u64 address;
//!         .reg .f32 value, by;
//!         mov.u32 index, %tid.x;
//!         ld.param.u64 address, [values];
//!         ld.param.f32 by, [factor];
//!         mad.wide.u32 address, index, 4, address;
//!         ld.f32 value, [address];
//!         mul.f32 value, value, by;
//!         st.f32 [address], value;
//!         ret;
//!     }";
//!
//! let gpu = Gpu::new()?;
//! let scale = gpu.load(SCALE)?.kernel("scale")?;
//! let values = gpu.upload(&[1.0f32, 2.0, 3.0])?;
//! scale.launch(Launch::new([1, 1, 1], [3, 1, 1]), &[&values, &2.5f32])?;
//! assert_eq!(values.to_vec(), [2.5, 5.0, 7.5]);
//! # Ok::<(), warploom::Error>(())
//! ```
//!
//! No kernel can reach the program's own memory: each access is checked, and a wild one ends the launch with an
//! [`Error`]. As on a real GPU, a kernel can overwrite other buffers of the same [`Gpu`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod buffer;
mod error;
mod gpu;
mod kernel;

pub use buffer::Buffer;
/// Types for which any bits are a value, such as numbers and arrays of them. `bytemuck` derives it for structs.
pub use bytemuck::Pod;
pub use error::{Error, ErrorKind};
pub use gpu::{Gpu, Options};
pub use kernel::{Argument, Kernel, Launch, Module};
