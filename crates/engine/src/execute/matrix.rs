//! Matrix instructions: from registers and shared memory to fragments, and back.

use warploom_ir::Space;
use warploom_ir::op::{Element, GroupProduct, Major, MatrixOp, Product};

use super::general::Then;
use super::memory::Request;
use super::{Core, Group, Outcome, Registers, Wait, Warp, trouble};
use crate::FaultKind;
use crate::code::{General, Operand};
use crate::matrix::{self, Descriptor, Fragment, Generation, LINE_BYTES, Multiplier, Operands};
use crate::vector::LANES;

type Line = [u32; 4];

#[derive(Default)]
pub(super) struct Scratch {
    multiplier: Multiplier,
    /// Results may have the rows of arguments, so those are all read first.
    fragments: Vec<Fragment>,
}

impl Registers {
    fn fragment(&self, operand: &Operand, set: usize) -> Fragment {
        // SAFETY: see the type; validation has seen that it is a `Word`.
        unsafe { *self.row(operand, set).cast() }
    }

    fn set_fragments(&mut self, operands: &[Operand], set: usize, fragments: &[Fragment]) {
        // SAFETY: as above.
        operands
            .iter()
            .zip(fragments)
            .for_each(|(operand, fragment)| unsafe { *self.row(operand, set).cast() = *fragment });
    }
}

impl Core<'_> {
    pub(super) fn matrix_op(&mut self, warp: &mut Warp, op: MatrixOp, step: &General, group: Group) -> Outcome<Then> {
        let all = u64::MAX >> (64 - self.run.warp_width);
        if group.lanes != all {
            return wait_for_rest(warp, group, all);
        }
        let mut scratch = std::mem::take(&mut self.matrices);
        for set in 0..self.run.warp_width as usize / LANES {
            scratch.fragments.clear();
            self.on_fragments(warp, op, step, set, &mut scratch)?;
            self.registers.set_fragments(&step.results, set, &scratch.fragments);
        }
        self.matrices = scratch;
        Ok(Then::GoOn)
    }

    /// Leaves the results first among the fragments. Only `MultiplyInSets` is allowed where there is a second set.
    fn on_fragments(
        &mut self,
        warp: &Warp,
        op: MatrixOp,
        step: &General,
        set: usize,
        scratch: &mut Scratch,
    ) -> Outcome {
        let fragments = &mut scratch.fragments;
        match op {
            // Products finish as they are issued.
            MatrixOp::Meet | MatrixOp::Commit | MatrixOp::Wait { .. } => {}
            MatrixOp::Multiply(product) if product.a == Element::F64 => self.multiply_doubles(&product, step),
            MatrixOp::Multiply(product) | MatrixOp::MultiplyInSets(product) => {
                fragments.extend(step.args.iter().map(|operand| self.registers.fragment(operand, set)));
                self.multiply(self.run.machine.config.matrix_generation, &product, scratch);
            }
            MatrixOp::MultiplyInQuads { a_by_rows, b_by_rows, from, to } => {
                self.gather(&step.args, fragments);
                let (sums, factors) = fragments.split_at(fragments.len() - 4);
                *fragments = matrix::multiply_in_quads(
                    [a_by_rows, !b_by_rows],
                    [from, to],
                    sums,
                    [&factors[..2], &factors[2..]],
                )
                .into();
            }
            MatrixOp::MultiplyInGroup(shared) => {
                self.gather_for_group(warp, &shared, step, fragments)?;
                self.multiply(Generation::HopperGroups, &shared.product, scratch);
            }
            MatrixOp::Load { space, transposed } => {
                let addresses = self.registers.values(&step.args[0], 0);
                for (lane, lines) in (0..).step_by(8).zip(&addresses.as_chunks().0[..step.results.len()]) {
                    fragments.push(self.load_fragment(space, lines, lane)?);
                }
                self.transpose_if(transposed, fragments);
            }
            MatrixOp::Store { space, transposed } => {
                self.gather(&step.args[1..], fragments);
                self.transpose_if(transposed, fragments);
                let (addresses, lines) =
                    (self.registers.values(&step.args[0], 0), fragments.as_flattened().as_chunks().0);
                for ((lane, address), line) in (0..).zip(addresses).zip(lines) {
                    let place = self.locate_line(space, address, lane, true)?;
                    // SAFETY: it was just located.
                    unsafe { place.write_unaligned(*line) };
                }
            }
            MatrixOp::Transpose => {
                self.gather(&step.args, fragments);
                self.transpose_if(true, fragments);
            }
        }
        Ok(())
    }

    fn gather(&self, operands: &[Operand], fragments: &mut Vec<Fragment>) {
        fragments.extend(operands.iter().map(|operand| self.registers.fragment(operand, 0)));
    }

    fn transpose_if(&self, condition: bool, fragments: &mut [Fragment]) {
        if condition {
            // SAFETY: the machine's path is available.
            unsafe { matrix::transpose(self.run.machine.vector_path, fragments) };
        }
    }

    fn multiply(&self, generation: Generation, product: &Product, Scratch { multiplier, fragments }: &mut Scratch) {
        let (sums, rest) = fragments.split_at_mut(product.sum_fragments());
        let (a, rest) = rest.split_at(product.a_fragments());
        let (b, rest) = rest.split_at(product.b_fragments());
        // SAFETY: the machine's path is available.
        unsafe {
            multiplier.multiply(
                self.run.machine.vector_path,
                generation,
                product,
                Operands { a, b, metadata: rest.first(), sums },
            )
        };
    }

    fn multiply_doubles(&mut self, product: &Product, step: &General) {
        let mut rows = Vec::from_iter(step.args.iter().map(|arg| self.registers.values(arg, 0)));
        let (sums, factors) = rows.split_at_mut(product.sum_fragments());
        let (a, b) = factors.split_at(product.a_fragments());
        // SAFETY: the machine's path is available.
        unsafe { matrix::multiply_doubles(self.run.machine.vector_path, product, a, b, sums) };
        step.results.iter().zip(&*sums).for_each(|(result, sums)| self.registers.set_values(result, 0, u32::MAX, sums));
    }

    /// In the order of a plain product's arguments.
    fn gather_for_group(
        &mut self,
        warp: &Warp,
        shared: &GroupProduct,
        step: &General,
        fragments: &mut Vec<Fragment>,
    ) -> Outcome {
        if (warp.index + 1).next_multiple_of(GroupProduct::WARPS) > self.run.warps_per_block {
            return trouble(
                FaultKind::IllegalInstruction,
                0,
                "a product for a group of 128 threads, of which the block lacks some".into(),
            );
        }
        let (product, b_place) = (&shared.product, shared.b_place());
        let (sums, depth) = (product.sum_fragments(), product.depth() as u64);
        match self.registers.get(step.args[b_place + 1], 0) {
            0 => fragments.resize(sums, [0; LANES]),
            _ => self.gather(&step.args[..sums], fragments),
        }
        if let Some(major) = shared.a {
            let first = u64::from(warp.index % GroupProduct::WARPS) * 2;
            let places = (0..product.a_fragments() as u64).map(|index| (first + index % 2, index / 2));
            self.load_described(step.args[sums], major, places, fragments)?;
        } else {
            self.gather(&step.args[sums..b_place], fragments);
        }
        if shared.negates {
            let signs = (1..=product.a.per_value()).fold(0, |all, count| all | 1 << (count * product.a.bits() - 1));
            fragments[sums..].as_flattened_mut().iter_mut().for_each(|word| *word ^= signs);
        }
        let places = (0..u64::from(product.n) / 8).flat_map(|down| (0..depth).map(move |along| (down, along)));
        self.load_described(step.args[b_place], shared.b, places, fragments)?;
        self.gather(&step.args[b_place + 2..], fragments);
        Ok(())
    }

    fn load_described(
        &mut self,
        descriptor: Operand,
        major: Major,
        places: impl Iterator<Item = (u64, u64)>,
        fragments: &mut Vec<Fragment>,
    ) -> Outcome {
        let (descriptor, first) = (Descriptor::new(self.registers.get(descriptor, 0)), fragments.len());
        for (down, along) in places {
            fragments.push(self.load_fragment(Space::Shared, &descriptor.lines(major, down, along), 0)?);
        }
        self.transpose_if(major == Major::Line, &mut fragments[first..]);
        Ok(())
    }

    #[inline(always)]
    fn load_fragment(&mut self, space: Space, addresses: &[u64; 8], first_lane: u32) -> Outcome<Fragment> {
        let (shared, lines) = (self.shared_of(self.block.rank), u64::from(self.run.shared_bytes) / LINE_BYTES);
        // The rotation makes one that is misaligned huge.
        if space == Space::Shared
            && addresses.iter().fold(true, |all, address| all & (address.rotate_right(LINE_BYTES.ilog2()) < lines))
        {
            // SAFETY: each was just checked, and the lines are as large as a fragment.
            return Ok(unsafe {
                std::mem::transmute::<[Line; 8], Fragment>(
                    addresses.map(|address| shared.add(address as usize).cast::<Line>().read_unaligned()),
                )
            });
        }
        let mut fragment = [0; LANES];
        for ((lane, &address), line) in (first_lane..).zip(addresses).zip(fragment.as_chunks_mut().0) {
            let place = self.locate_line(space, address, lane, false)?;
            // SAFETY: it was just located.
            *line = unsafe { place.read_unaligned() };
        }
        Ok(fragment)
    }

    fn locate_line(&mut self, space: Space, address: u64, lane: u32, write: bool) -> Outcome<*mut Line> {
        self.locate_in(Space::Shared, Request::new(space, lane, address, LINE_BYTES as u32, write), "a matrix")
            .map(<*mut u8>::cast)
    }
}

#[cold]
fn wait_for_rest(warp: &mut Warp, group: Group, all: u64) -> Outcome<Then> {
    if warp.live != all {
        let (lanes, live) = (all.count_ones(), warp.live);
        let cause = format!("a matrix instruction needs all {lanes} lanes, and the warp has only {live:#010x}");
        return trouble(FaultKind::IllegalInstruction, group.lanes.trailing_zeros(), cause);
    }
    warp.waiting.push((group, Wait::Whole));
    let here = warp
        .waiting
        .iter()
        .filter(|(other, wait)| (*wait, other.pc, other.frame) == (Wait::Whole, group.pc, group.frame));
    if here.fold(0, |lanes, (other, _)| lanes | other.lanes) == all {
        warp.wake(Wait::Whole);
    }
    Ok(Then::Reschedule)
}
