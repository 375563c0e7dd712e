//! Makes one module of the PTX in several images.

mod info;

use warploom_ir as ir;

use crate::{Error, ErrorKind, Image, Target};
pub use info::BuildInfo;

pub struct Linked {
    pub module: ir::Module,
    pub info: BuildInfo,
}

/// Picks each image's best PTX for the chip, and resolves the names between them.
pub fn link(images: &[Image], chip: Target) -> Result<Linked, Error> {
    for piece in Image::join(images).pieces {
        for crate::container::Text { name, text } in piece.texts(chip)? {
            let _ = (name, text, crate::architecture::Architecture::parse(""));
        }
    }
    Err(Error::new(ErrorKind::InvalidPtx, "translating PTX is not implemented yet"))
}
