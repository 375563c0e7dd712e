//! The stencil test.

use warploom_engine::Fault;
use warploom_engine::memory::Memory;
use wide::i32x4;

use super::depth::Comparison;
use super::surface::{Surface, lanes_of};
use crate::{Stencil, StencilFace, StencilOp};

pub(super) struct StencilUnit {
    surface: Surface,
    /// The back one first.
    faces: [StencilFace; 2],
}

impl StencilUnit {
    pub fn new(memory: &Memory, Stencil { target, front, back }: Stencil) -> Result<Self, Fault> {
        Ok(Self { surface: Surface::new(memory, target)?, faces: [back, front] })
    }

    pub fn writes(&self) -> bool {
        let writes = |it: &StencilFace| [it.on_fail, it.on_depth_fail, it.on_pass] != [StencilOp::Keep; 3];
        self.faces.iter().any(|face| face.write_mask != 0 && writes(face))
    }

    /// Tests and updates one sample of some pixels, given those that pass the depth test. Gives the pixels that pass,
    /// and those whose values have changed.
    pub fn test(&self, (corner, sample): ([u32; 2], usize), is_front: bool, pixels: u16, nearer: u16) -> (u16, u16) {
        let (face, texels) = (&self.faces[usize::from(is_front)], self.surface.quad(corner, sample));
        let [reference, compared, written, one, most] =
            [face.reference, face.compare_mask, face.write_mask, 1, u8::MAX].map(|byte| i32x4::splat(byte.into()));
        let old = texels.words();
        let passed = pixels & Comparison::new(face.test).passing(reference & compared, old & compared);
        let outcomes =
            [(face.on_fail, pixels & !passed), (face.on_depth_fail, passed & !nearer), (face.on_pass, passed & nearer)];
        let new = outcomes.into_iter().fold(old, |others, (op, pixels)| {
            let value = match op {
                StencilOp::Keep => old,
                StencilOp::Zero => i32x4::ZERO,
                StencilOp::Replace => reference,
                StencilOp::IncrementAndClamp => (old + one).min(most),
                StencilOp::DecrementAndClamp => (old - one).max(i32x4::ZERO),
                StencilOp::Invert => !old,
                StencilOp::IncrementAndWrap => old + one,
                StencilOp::DecrementAndWrap => old - one,
            };
            (lanes_of(pixels) & written).bitselect(value, others)
        });
        let changed = !new.simd_eq(old).to_bitmask() as u16 & 0xF;
        if changed != 0 {
            texels.set_words(new);
        }
        (passed, changed)
    }
}
