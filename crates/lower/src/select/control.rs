//! A kernel's start, branches, calls, and the places where lanes meet again.

use warploom_ir::op::{MemoryOp, Op};
use warploom_ir::{Class, Edge, Flow, Instruction, Space, Terminator, Value};

use super::Selector;
use super::opcodes::*;
use super::operand::{Operand, Word};
use crate::Kind;
use crate::analysis::divergence;
use crate::code::{Node, Transfer, Virtual};

impl Selector<'_> {
    /// Sets up the stack, and loads the descriptor that global accesses name.
    pub(super) fn prologue(&mut self) {
        let loaded = |name, kind| Node {
            reads_constant: kind != Kind::Parameter,
            ..Node::extra(name, kind, &[], &[], self.location)
        };
        let stack =
            if self.set.constant_operands { loaded(MOV.name, MOV.kind) } else { loaded("LDC", Kind::Parameter) };
        let descriptor = loaded("LDC", Kind::Uniform);
        if self.set.address_bits == 64 {
            self.push(stack);
        }
        if self.set.address_bits == 64 && !self.function.locals.is_empty() {
            self.overhead(IADD.name, IADD.kind, &[]);
        }
        let is_global = |instruction: &Instruction| {
            use MemoryOp::*;
            matches!(instruction.op, Op::Memory(Load(access) | Store(access) | Atomic(_, access)) if matches!(access.space, Space::Global | Space::Generic))
        };
        if self.set.uniform_registers && self.function.instructions().any(is_global) {
            self.push(descriptor);
        }
    }

    /// Arguments and results pass through fixed registers.
    pub(super) fn call(&mut self, instruction: &Instruction) {
        let mut sources = self.passed(&instruction.args);
        sources.push(self.copy(Operand::LITERAL));
        self.finish("CALL", Kind::Branch, &sources, instruction);
        for result in &instruction.results {
            self.operands[result.index()] = self.passed(&[*result]).pop();
        }
    }

    fn passed(&mut self, values: &[Value]) -> Vec<Operand> {
        let pass = |&value: &Value| match self.function.class(value) {
            Class::Pred => self.operand(value),
            _ => self.copy(self.operand(value)),
        };
        values.iter().map(pass).collect()
    }

    pub(super) fn terminator(&mut self, end: &Terminator) {
        end.edges.iter().for_each(|edge| self.transfer(edge));
        let (name, sources) = match end.flow {
            Flow::Jump if self.falls_to(&end.edges[0]) => return,
            Flow::Exit if self.is_guarded_exit(self.block) => return,
            Flow::Branch if end.successors().any(|next| self.is_guarded_exit(next.index())) => {
                ("EXIT", self.operands_of(&end.args).to_vec())
            }
            Flow::Jump | Flow::Branch => ("BRA", self.operands_of(&end.args).to_vec()),
            Flow::Switch => {
                let scaled = self.op(SHL, &[self.operand(end.args[0])]);
                ("BRX", vec![self.op(LDC, &[scaled])])
            }
            Flow::Return => ("RET", self.passed(&end.args)),
            Flow::Exit => ("EXIT", Vec::new()),
            Flow::Trap => ("BPT", Vec::new()),
        };
        let reads: Vec<_> = sources.iter().flat_map(|source| source.registers()).collect();
        self.code.blocks[self.block].tail.push(Node::extra(name, Kind::Branch, &reads, &[], self.location));
    }

    fn falls_to(&self, edge: &Edge) -> bool {
        edge.target.index() == self.block + 1
    }

    /// Whether the block is an exit that the branch before it takes care of, having nowhere else to jump.
    fn is_guarded_exit(&self, block: usize) -> bool {
        let Some(before) = block.checked_sub(1).map(|before| &self.function.blocks[before].terminator) else {
            return false;
        };
        let leads_to = |wanted| before.successors().any(|next| next.index() == wanted);
        self.function.blocks[block].is_bare_exit()
            && before.flow == Flow::Branch
            && leads_to(block)
            && leads_to(block + 1)
    }

    fn transfer(&mut self, edge: &Edge) {
        let mut zeros = Vec::new();
        for (&param, &arg) in self.function.blocks[edge.target.index()].params.iter().zip(&edge.args) {
            let (to, from) = (self.operand(param), self.operand(arg));
            let from = match self.function.class(param) {
                Class::Pred if from.is_immediate() => self.op(PLOP, &[]),
                _ if from.is_constant() => self.copy(from),
                _ => from,
            };
            for (to, from) in to.registers().zip(from.words()) {
                match from {
                    Word::Immediate(0) => zeros.push(to),
                    _ if self.is_uniform(from.into()) => self.give(&[to], from.into()),
                    _ => self.link(&[to], from.into()),
                }
            }
        }
        // One instruction clears two registers, on chips that have it.
        for targets in zeros.chunks(2) {
            self.give(targets, Operand::immediate(if targets.len() == 2 { Class::Wide } else { Class::Word }, 0));
        }
    }

    fn give(&mut self, targets: &[Virtual], operand: Operand) {
        let copy = self.copy(operand);
        self.link(targets, copy);
    }

    fn link(&mut self, targets: &[Virtual], operand: Operand) {
        let transfers = targets.iter().zip(operand.registers()).map(|(&to, from)| Transfer { to, from });
        self.code.blocks[self.block].transfers.extend(transfers);
    }

    /// One instruction names each meeting place before lanes can part, and one waits there.
    pub(super) fn mark_meetings(&mut self) {
        let meets = divergence(self.function).meets;
        for (block, _) in
            meets.into_iter().enumerate().filter(|&(block, meets)| meets && !self.function.blocks[block].is_bare_exit())
        {
            let dominator = self.loops.dominator(block);
            let left = self.loops.around(dominator).take_while(|around| !around.holds(block)).last();
            let before = left.map_or(dominator, |around| around.before);
            let location = self.function.blocks[dominator].terminator.location;
            self.code.blocks[before].tail.insert(0, Node::extra("BSSY", Kind::Converge, &[], &[], location));
            self.code.blocks[block].nodes.insert(0, Node::extra("BSYNC", Kind::Converge, &[], &[], location));
        }
    }
}
