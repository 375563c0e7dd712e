//! Accesses to memory, and the other operations that the engine carries out.

use smallvec::SmallVec;
use warploom_ir::op::{Access, Alu, CachePolicy, IntOp, MatrixOp, MemoryOp, Op};
use warploom_ir::{Class, Instruction, Space, Value};

use super::Selector;
use super::opcodes::*;
use super::operand::{Bank, Operand};
use crate::Kind;
use crate::analysis::{fixed_address, floats_freely, split_guard};
use crate::code::File;

/// In instructions.
const DEEPEST_ADDRESS: u32 = 8;

impl Selector<'_> {
    pub(super) fn memory(&mut self, op: MemoryOp, instruction: &Instruction) {
        let (name, access) = match op {
            MemoryOp::Load(access) => (["LDG", "LDS", "LDL", "LDC", "LD"], access),
            MemoryOp::Store(access) => (["STG", "STS", "STL", "ST", "ST"], access),
            MemoryOp::Atomic(_, access) | MemoryOp::Atomic128(_, access) => {
                (["ATOMG", "ATOMS", "ATOM", "ATOM", "ATOM"], access)
            }
            _ => return self.other_effect(instruction),
        };
        if let Some((space, address)) = fixed_address(self.function, instruction) {
            for (result, step) in instruction.results.iter().zip((0..).step_by(access.ty.bytes() as usize)) {
                let address = (address as u32).wrapping_add(step);
                self.operands[result.index()] =
                    Some(Operand::constant(access.ty.class(), Bank::Program(space), address));
            }
            return;
        }
        let name = name[match access.space {
            Space::Global => 0,
            Space::Shared | Space::Cluster => 1,
            Space::Local => 2,
            Space::Constant | Space::Param => 3,
            Space::Generic => 4,
        }];
        let (is_attribute, address) = (access.cache == CachePolicy::Packet, instruction.args[0]);
        let name = if is_attribute { ["AST", "ALD"][usize::from(matches!(op, MemoryOp::Load(_)))] } else { name };
        // The chip knows where a lane's own attributes lie, so nothing has to work their addresses out.
        let is_known = is_attribute && self.follows_from_indexes(address, DEEPEST_ADDRESS);
        let mut sources = if is_known { SmallVec::new() } else { self.address(access, address) };
        let (args, guard) = split_guard(self.function, instruction);
        sources.extend(match op {
            MemoryOp::Store(_) => self.side_by_side(&args[1..]),
            _ => self.in_registers(&args[1..]),
        });
        sources.extend(guard.map(|guard| self.operand(guard)));
        self.finish(name, Kind::Effect, &sources, instruction);
    }

    /// Whether only a thread's indexes and the parameters go into a value.
    fn follows_from_indexes(&self, value: Value, depth: u32) -> bool {
        let is_made_so = |maker: &Instruction| {
            floats_freely(self.function, maker)
                && maker.args.iter().all(|&arg| self.follows_from_indexes(arg, depth - 1))
        };
        self.function.constant(value).is_some()
            || depth > 0 && self.definitions.instruction(value).is_some_and(is_made_so)
    }

    /// The elements of a vector fill neighbouring registers, so one that already has other neighbours is copied.
    pub(super) fn side_by_side(&mut self, elements: &[Value]) -> SmallVec<[Operand; 4]> {
        if elements.len() < 2 {
            return self.in_registers(elements);
        }
        let vector = self.operands_of(elements);
        if vector.iter().all(|element| element.is_zero()) {
            return vector;
        }
        let place = |(position, &element): (usize, &Operand)| {
            let neighbours = (position, vector[(position + 1) % vector.len()]);
            let is_taken = *self.neighbours.entry(element).or_insert(neighbours) != neighbours;
            if is_taken || element.is_zero() { self.copy(element) } else { self.in_register(element) }
        };
        vector.iter().enumerate().map(place).collect()
    }

    /// The registers that an access reads its address from.
    fn address(&mut self, access: Access, address: Value) -> SmallVec<[Operand; 4]> {
        let whole = self.operand(address);
        if matches!(access.space, Space::Global | Space::Generic) {
            let needed = if self.set.address_bits == 64 { whole.as_address() } else { whole.low() };
            return [self.in_register(needed)].into_iter().collect();
        }
        let shared = matches!(access.space, Space::Shared | Space::Cluster);
        let base = match self.definitions.alu(address) {
            Some((Alu::Int(IntOp::ShiftLeft, _), &[index, amount]))
                if shared && self.set.scaled_shared_index && matches!(self.function.constant(amount), Some(2..=4)) =>
            {
                self.operand(index).low()
            }
            _ => whole.low(),
        };
        let base = match base {
            _ if base.is_immediate() => base,
            _ if self.set.uniform_registers && self.is_uniform(base) => self.in_uniform_register(base),
            _ => self.in_register(base),
        };
        let window = (shared && self.is_cluster_generation()).then(|| self.shared_window());
        [base].into_iter().chain(window).collect()
    }

    /// Where blocks form clusters, a block's shared memory starts at an address that depends on its rank.
    fn shared_window(&mut self) -> Operand {
        if let Some((_, start)) = self.shared_window.filter(|&(home, _)| self.loops.dominates(home, self.block)) {
            return start;
        }
        let home = self.loops.around(self.block).last().map_or(self.block, |outermost| outermost.before);
        let start = self.within(home, |this| {
            let rank = this.fresh_operand(Class::Word, File::Uniform);
            this.push(this.step(S2R.name, S2R.kind, &[], &Vec::from_iter(rank.registers())));
            let first = this.in_uniform_register(Operand::LITERAL);
            this.op(LEA, &[rank, first])
        });
        self.shared_window = Some((home, start));
        start
    }

    pub(super) fn other_effect(&mut self, instruction: &Instruction) {
        let (name, kind) = match instruction.op {
            Op::Memory(MemoryOp::Fence(..)) => ("MEMBAR", Kind::Effect),
            Op::Memory(MemoryOp::CommitCopies { .. } | MemoryOp::WaitCopies { .. }) => ("DEPBAR", Kind::Effect),
            Op::Memory(MemoryOp::BulkCopy(_)) => ("BULKCOPY", Kind::Effect),
            Op::Memory(_) => ("LDGSTS", Kind::Effect),
            Op::Matrix(MatrixOp::Multiply(_) | MatrixOp::MultiplyInSets(_) | MatrixOp::MultiplyInQuads { .. }) => {
                ("MMA", Kind::Effect)
            }
            Op::Matrix(MatrixOp::MultiplyInGroup(_)) => ("GMMA", Kind::Effect),
            Op::Matrix(MatrixOp::Load { .. }) => ("LDSM", Kind::Effect),
            Op::Matrix(MatrixOp::Store { .. }) => ("STSM", Kind::Effect),
            Op::Matrix(MatrixOp::Transpose) => ("MOVM", Kind::Shuffle),
            Op::Matrix(_) => ("DEPBAR", Kind::Effect),

            Op::Barrier(_) => ("BAR", Kind::Effect),
            Op::MemoryBarrier(_) => ("SYNCS", Kind::Effect),
            Op::Service(_) => ("SERVICE", Kind::Effect),
            Op::Sleep => ("NANOSLEEP", Kind::Effect),
            _ => (IADD.name, IADD.kind),
        };
        // Small numbers are part of the instruction.
        let is_service = matches!(instruction.op, Op::Service(_));
        let args = instruction.args.iter().copied().filter(|&arg| is_service || self.function.constant(arg).is_none());
        let mut sources = self.in_registers(&Vec::from_iter(args));
        if is_service {
            // The routine's address comes from a table, and it is told where to return.
            let slot = self.copy(Operand::LITERAL);
            sources.extend([self.op(LDC, &[slot]), self.copy(Operand::LITERAL)]);
        }
        self.finish(name, kind, &sources, instruction);
    }
}
