//! What a matrix product costs.

use warploom_chip::Chip;
use warploom_ir::op::{Element, GroupProduct, MatrixOp};

/// Its counts are each lane's share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Work {
    pub flops: u32,
    /// As many of dense 16-bit floats as would take that long at the peak rate.
    pub half_flops: u32,
    /// Four warps share it, and it runs on while they do other things.
    pub is_shared: bool,
    /// What it reads from shared memory. The four read B once.
    pub shared_bytes: u32,
}

impl Work {
    pub fn of(op: MatrixOp, chip: &Chip) -> Option<Self> {
        const FRAGMENT_BYTES: usize = 128;
        let (product, shared_bytes) = match op {
            MatrixOp::Multiply(product) | MatrixOp::MultiplyInSets(product) => (product, None),
            MatrixOp::MultiplyInGroup(GroupProduct { product, a, .. }) => (
                product,
                Some(
                    a.map_or(0, |_| product.a_fragments() * FRAGMENT_BYTES)
                        + product.b_fragments() * FRAGMENT_BYTES / 4,
                ),
            ),
            // It takes as long as a product of 16 by 8 by 16.
            MatrixOp::MultiplyInQuads { .. } => {
                return Some(Self { flops: 64, half_flops: 128, is_shared: false, shared_bytes: 0 });
            }
            _ => return None,
        };
        let rates = chip.timing.matrix.unwrap_or_default();
        let slowness = match (product.a, product.sum) {
            (Element::F64, _) => rates.multiply_adds / rates.fp64_multiply_adds,
            (a, Element::F32) => a.bits() as f64 / 16.0 * 100.0 / rates.fp32_sum_percent,
            (a, _) => a.bits() as f64 / 16.0,
        };
        let (flops, stored) = (product.multiply_adds() as u32 / 16, if product.sparse.is_some() { 0.5 } else { 1.0 });
        let half_flops = (f64::from(flops) * slowness * stored) as u32;
        Some(Self {
            flops,
            half_flops,
            is_shared: shared_bytes.is_some(),
            shared_bytes: shared_bytes.unwrap_or(0) as u32,
        })
    }

    /// For how long it keeps one scheduler's share of the units busy.
    pub fn cycles(&self, chip: &Chip) -> f64 {
        let rates = chip.timing.matrix.unwrap_or_default();
        let units = f64::from(chip.sm.matrix_units.max(1)) / f64::from(chip.timing.issue.schedulers);
        let share = if self.is_shared { 1.0 } else { rates.warp_percent / 100.0 };
        f64::from(self.half_flops) * f64::from(chip.warp_width / 2) / (rates.multiply_adds * units * share)
    }
}
