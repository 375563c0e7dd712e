//! Floating-point arithmetic. Negating an operand and taking its magnitude are free.

use smallvec::SmallVec;
use warploom_ir::op::{Alu, Approximation, FloatMode, FloatOp};
use warploom_ir::{Type, Value};

use super::Selector;
use super::opcodes::*;
use super::operand::Operand;

impl Selector<'_> {
    pub(super) fn float(&mut self, op: FloatOp, ty: Type, mode: FloatMode, args: &[Value]) -> Operand {
        let sources: SmallVec<[Operand; 3]> = args.iter().map(|&arg| self.float_operand(arg)).collect();
        match (op, ty) {
            (FloatOp::CopySign, Type::F64) => {
                Operand::pair(sources[1], self.op(LOP, &[sources[0].high(), sources[1].high()]))
            }
            (FloatOp::CopySign, _) => self.op(LOP, &sources),
            (FloatOp::Approximate(function), _) => self.approximate(function, ty, mode.ftz, &sources),
            (FloatOp::Div, Type::F32) if mode.contract => self.approximate(Approximation::Div, ty, true, &sources),
            (FloatOp::Div | FloatOp::Reciprocal | FloatOp::Sqrt, _) => self.correctly_rounded(op, ty, &sources),
            (_, Type::F32) => self.single(op, &sources),
            (_, Type::F64) => self.double(op, &sources),
            (FloatOp::Min(_) | FloatOp::Max(_), _) if self.set.half_arithmetic => self.op(HMNMX, &sources),
            _ if self.set.half_arithmetic => self.op(HFMA, &sources),
            _ => self.through_single(op, ty, &sources),
        }
    }

    pub(super) fn float_operand(&self, mut value: Value) -> Operand {
        for _ in 0..2 {
            if let Some((Alu::Float(FloatOp::Neg | FloatOp::Abs, ..), args)) = self.definitions.alu(value) {
                value = args[0];
            }
        }
        self.operand(value)
    }

    fn single(&mut self, op: FloatOp, sources: &[Operand]) -> Operand {
        let opcode = match op {
            FloatOp::Mul => FMUL,
            FloatOp::Fma => FFMA,
            FloatOp::Min(_) | FloatOp::Max(_) => FMNMX,
            _ => FADD,
        };
        self.op(opcode, sources)
    }

    fn double(&mut self, op: FloatOp, sources: &[Operand]) -> Operand {
        let opcode = match op {
            FloatOp::Mul => DMUL,
            FloatOp::Fma => DFMA,
            FloatOp::Min(_) | FloatOp::Max(_) if self.set.uniform_registers => {
                // These chips compare, choose, and then make a NaN quiet.
                let less = self.op(DSETP, sources);
                let chosen = self.select_words(less, sources[0], sources[1]);
                return Operand::pair(chosen, self.op_after(LOP, &[chosen.high()], &[less]));
            }
            FloatOp::Min(_) | FloatOp::Max(_) => DMNMX,
            _ => DADD,
        };
        self.op(opcode, sources)
    }

    /// Arithmetic on 16-bit floats where the chip has none.
    fn through_single(&mut self, op: FloatOp, ty: Type, sources: &[Operand]) -> Operand {
        let mut one_half = || {
            let widened = self.widen_halves(sources);
            let result = self.single(op, &widened);
            self.op(F2F, &[result])
        };
        let low = one_half();
        if ty.half().is_none() {
            return low;
        }
        let high = one_half();
        self.op(PRMT, &[low, high])
    }

    pub(super) fn widen_halves(&mut self, sources: &[Operand]) -> SmallVec<[Operand; 3]> {
        sources.iter().map(|&source| if source.is_immediate() { source } else { self.op(F2F, &[source]) }).collect()
    }
}
