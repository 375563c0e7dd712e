//! A GPU as documented data. Each chip is one TOML file in `presets/`; no code branches on a chip's name.

mod chip;
pub mod cpu;
mod error;
mod feature;
mod file;
pub mod identity;
mod instruction_set;
mod occupancy;
mod power;
mod presets;
mod rules;
mod terms;
pub mod timing;

pub use chip::{
    Block, Capability, Chip, Clocks, Cluster, Graphics, Grid, Memory, RegisterOwner, Sm, Surface, Texture, Thread,
};
pub use error::{Error, Place};
pub use feature::{Feature, Features};
pub use file::{Provenance, Source, in_largest_unit};
pub use instruction_set::{InstructionSet, Multiplier};
pub use occupancy::{BlockNeeds, Limiter, Occupancy};
pub use power::Power;
pub use terms::Terms;
