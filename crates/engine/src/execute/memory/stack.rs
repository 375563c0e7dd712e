//! Local memory: each thread's stack.

use warploom_ir::Class;
use warploom_ir::op::StackOp;

use crate::FaultKind;
use crate::code::{General, Operand};
use crate::execute::registers::Registers;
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

    /// Moves one 32- or 64-bit element for a whole set of lanes that use the same address.
    pub(super) fn transfer_row(
        &mut self,
        run: &Run,
        registers: &Registers,
        element: Operand,
        set: usize,
        address: u32,
        store: bool,
    ) {
        let wide = element.class == Class::Wide;
        let (low, high) = self.rows(run, address, 1 + usize::from(wide)).split_at_mut(run.warp_width as usize);
        let (low, row) = (&mut low[set * LANES..][..LANES], registers.row(&element, set));
        if wide {
            // SAFETY: the operand is a row of that class, and a constant one is only read.
            let (values, high) = (unsafe { row.cast::<[u64; LANES]>().read() }, &mut high[set * LANES..][..LANES]);
            if store {
                (0..LANES)
                    .for_each(|lane| (low[lane], high[lane]) = (values[lane] as u32, (values[lane] >> 32) as u32));
            } else {
                let values: [u64; LANES] =
                    std::array::from_fn(|lane| u64::from(low[lane]) | u64::from(high[lane]) << 32);
                // SAFETY: as above.
                unsafe { row.cast::<[u64; LANES]>().write(values) };
            }
        } else {
            let (from, to) = if store { (row.cast(), low.as_mut_ptr()) } else { (low.as_mut_ptr(), row.cast()) };
            // SAFETY: as above.
            unsafe { std::ptr::copy_nonoverlapping(from, to, LANES) };
        }
    }
}

impl Core<'_> {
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
