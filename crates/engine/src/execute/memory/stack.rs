//! Local memory: each thread's stack.

use warploom_ir::op::StackOp;

use super::transfer::extend;
use crate::FaultKind;
use crate::code::{General, Transfer};
use crate::execute::registers::{all_equal, for_lanes};
use crate::execute::{Core, Outcome, Warp, each, trouble};
use crate::run::Run;
use crate::vector::LANES;

/// CUDA's limit on a thread's local memory.
pub(crate) const MAX_STACK_BYTES: u32 = 512 << 10;

/// The stacks of one warp, which grow upwards and take memory as they are touched.
#[derive(Default, Hash)]
pub(in crate::execute) struct Stack {
    /// Interleaved as on a GPU: all lanes' first word, then all lanes' second. One address is so one row.
    words: Vec<u32>,
    /// Each lane's first free address; empty until something is allocated.
    tops: Vec<u32>,
}

impl Stack {
    #[inline]
    pub fn restart(&mut self) {
        self.tops.clear();
    }

    pub fn top(&self, run: &Run, lane: u32) -> u32 {
        self.tops.get(lane as usize).copied().unwrap_or(run.kernel.own_local_bytes)
    }

    pub(super) fn peek(&self, run: &Run, lane: u32, address: u32) -> u8 {
        let word = self.words.get(address as usize / 4 * run.warp_width as usize + lane as usize);
        word.map_or(0, |word| word.to_le_bytes()[address as usize % 4])
    }

    pub fn tops(&mut self, run: &Run) -> &mut [u32] {
        self.tops.resize(run.warp_width as usize, run.kernel.own_local_bytes);
        &mut self.tops
    }

    #[inline]
    pub fn allocate(&mut self, run: &Run, lane: u32, size: u64, align: u32) -> Outcome<u64> {
        let top = &mut self.tops(run)[lane as usize];
        let start = u64::from(*top).next_multiple_of(align.max(1).into());
        if start.saturating_add(size) > run.stack_limit.into() {
            let cause = format!(
                "the thread needs more than {} bytes of stack; unless its recursion is endless, raise cudaLimitStackSize from {}",
                run.stack_limit, run.launch.stack_bytes
            );
            return trouble(FaultKind::StackOverflow, lane, cause);
        }
        *top = (start + size) as u32;
        Ok(start)
    }

    /// The rows of the kernel's own variables, until the stack next grows.
    pub fn own_rows(&mut self, run: &Run) -> *mut u8 {
        self.rows(run, 0, run.kernel.own_local_bytes.div_ceil(4) as usize).as_mut_ptr().cast()
    }

    /// All lanes' words from an address on, `count` of each.
    #[inline]
    fn rows(&mut self, run: &Run, address: u32, count: usize) -> &mut [u32] {
        let width = run.warp_width as usize;
        let start = address as usize / 4 * width;
        if self.words.len() < start + count * width {
            self.words.resize(start + count * width, 0);
        }
        &mut self.words[start..start + count * width]
    }

    /// Reads an aligned value of up to 8 bytes. The bits above it are not cleared.
    #[inline]
    pub(super) fn read(&mut self, run: &Run, lane: u32, address: u32, bytes: u32) -> u64 {
        let low = self.rows(run, address, 1)[lane as usize] >> (address % 4 * 8);
        let high = if bytes == 8 { self.rows(run, address + 4, 1)[lane as usize] } else { 0 };
        u64::from(low) | u64::from(high) << 32
    }

    #[inline]
    pub(super) fn write(&mut self, run: &Run, lane: u32, address: u32, bytes: u32, value: u64) {
        let (word, shift) = (&mut self.rows(run, address, 1)[lane as usize], address % 4 * 8);
        let field = u32::MAX >> (32 - 8 * bytes.min(4)) << shift;
        *word = *word & !field | (value as u32) << shift & field;
        if bytes == 8 {
            self.rows(run, address + 4, 1)[lane as usize] = (value >> 32) as u32;
        }
    }
}

impl Core<'_> {
    /// Makes a transfer for one row if all its addresses are valid ones of the stack, which starts at `base`, and says
    /// whether it did.
    pub(super) fn transfer_local(
        &mut self,
        warp: &mut Warp,
        transfer: &Transfer,
        set: usize,
        mask: u32,
        base: u64,
    ) -> bool {
        let (run, ty, size) = (self.run, transfer.access.ty, u64::from(transfer.bytes()));
        let addresses =
            self.addresses_of(&transfer.address, transfer.access, set).map(|address| address.wrapping_sub(base));
        let uniform = mask == u32::MAX && all_equal(&addresses, addresses[0]);
        let (mut highest, mut any_bits) = (0, 0);
        for_lanes(if uniform { 1 } else { mask }, |lane| {
            (highest, any_bits) = (addresses[lane].max(highest), any_bits | addresses[lane])
        });
        if highest.saturating_add(size) > run.stack_limit.into() || any_bits & (size - 1) != 0 {
            return false;
        }
        let (bytes, first_lane) = (ty.bytes(), (set * LANES) as u32);
        for (element, offset) in transfer.elements().iter().zip((0..).step_by(bytes as usize)) {
            if uniform && bytes >= 4 {
                // The common case, a variable at a fixed place, is one or two rows of the stack.
                let rows = warp.stack.rows(run, addresses[0] as u32 + offset, bytes as usize / 4);
                let (low, high) = rows[set * LANES..].split_at_mut(LANES);
                let mut high =
                    high.get_mut(run.warp_width as usize - LANES..).and_then(|rest| rest.first_chunk_mut::<LANES>());
                if transfer.store {
                    let values = self.registers.values(element, set);
                    low.copy_from_slice(&values.map(|value| value as u32));
                    high.iter_mut().for_each(|high| **high = values.map(|value| (value >> 32) as u32));
                } else {
                    let high = high.map_or([0; LANES], |high| *high);
                    let values = std::array::from_fn(|lane| u64::from(low[lane]) | u64::from(high[lane]) << 32);
                    self.registers.set_values(element, set, mask, &values);
                }
                continue;
            }
            let mut values = self.registers.values(element, set);
            let place = |lane: usize| (first_lane + lane as u32, addresses[lane] as u32 + offset);
            if transfer.store {
                for_lanes(mask, |lane| warp.stack.write(run, place(lane).0, place(lane).1, bytes, values[lane]));
            } else {
                for_lanes(mask, |lane| {
                    values[lane] = extend(ty, warp.stack.read(run, place(lane).0, place(lane).1, bytes))
                });
                self.registers.set_values(element, set, mask, &values);
            }
        }
        true
    }

    pub(in crate::execute) fn stack_op(&mut self, warp: &mut Warp, op: StackOp, step: &General, lanes: u64) -> Outcome {
        for lane in each(lanes) {
            let [operand] = self.args(step, lane);
            let result = match op {
                StackOp::Allocate { align } => warp.stack.allocate(self.run, lane, operand, align)?,
                StackOp::Save => warp.stack.tops(self.run)[lane as usize].into(),
                StackOp::Restore => {
                    std::mem::replace(&mut warp.stack.tops(self.run)[lane as usize], operand as u32).into()
                }
            };
            self.give(step, lane, &[result]);
        }
        Ok(())
    }
}
