//! A GPU as a safe Rust API. It knows nothing of C or of any one vendor's interface.
//!
//! A [`Device`] has memory and [`Module`]s. Work is described as [`Command`]s, checked when they are made, and
//! submitted to the [`Stream`]s of a [`Context`]. The scheduler decides when and on which host thread a command runs;
//! `execute.rs` is the one place where it does.

mod array;
mod buffer;
mod checking;
mod command;
mod context;
mod device;
mod draw;
mod drawing;
mod error;
mod event;
mod execute;
mod fill;
mod graph;
mod kernel;
mod launch;
mod module;
mod needs;
mod profiling;
mod reservation;
mod scheduler;
mod stream;
mod timed;
mod transfer;
mod view;
mod word;

pub use array::{Array, ArrayShape};
pub use buffer::Buffer;
pub use checking::Checking;
pub use command::{Batch, Command, HostCall, Step};
pub use context::{Context, Limits};
pub use device::{Cards, Console, Device};
pub use draw::{Draw, Shader};
pub use error::{Error, Limit, Result};
pub use event::Event;
pub use fill::Fill;
pub use graph::Graph;
pub use kernel::{Kernel, Settings};
pub use launch::{Launch, Shape};
pub use module::Module;
pub use profiling::{Observer, Profiling};
pub use reservation::{Mapping, PhysicalMemory, Reservation};
pub use stream::Stream;
pub use transfer::{Layout, Region, Transfer};
pub use view::BoundView;
pub use warploom_engine::{Fault, FaultKind, image, memory};
pub use warploom_raster as raster;
pub use word::{Comparison, Word};

/// The most host threads that a user may ask for.
pub const MOST_THREADS: usize = 4096;
