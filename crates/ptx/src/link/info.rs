//! What is known of how a linked module was built.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::{Image, Target};

#[derive(Debug)]
pub struct BuildInfo {
    /// The newest `.version` among the PTX files, as major and minor.
    pub version: (u32, u32),
    /// The latest `.target` among them.
    pub target: Target,
    pub(super) chip: Target,
    pub(super) image: Image,
    pub(super) registers: OnceLock<FxHashMap<String, u32>>,
}

impl BuildInfo {
    /// A kernel's registers for each thread, if the images hold its machine code for the chip.
    /// The first call decompresses that code.
    pub fn registers(&self, kernel: &str) -> Option<u32> {
        let counts = self.registers.get_or_init(|| {
            // The device linker's counts include the functions called, so they come last and win.
            let mut pieces: Vec<_> = self.image.pieces.iter().collect();
            pieces.sort_by_key(|piece| piece.registers_only);
            pieces.iter().flat_map(|piece| piece.register_counts(self.chip)).collect()
        });
        counts.get(kernel).copied()
    }

    /// All that was linked, as bytes that [`Image::parse`] accepts.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.image.to_bytes()
    }
}
