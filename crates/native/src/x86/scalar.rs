//! Arithmetic on scalars.

use super::*;
use crate::low::{Int, Width};

/// The second operand of an instruction.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(u8),
    Immediate(i32),
}

macro_rules! binary {
    ($emitter:expr, $width:expr; $name:ident $to:expr, $from:expr) => {
        match ($width, $from) {
            (Width::Word, Operand::Register(from)) => asm!($emitter; $name Rd($to), Rd(from)),
            (Width::Wide, Operand::Register(from)) => asm!($emitter; $name Rq($to), Rq(from)),
            (Width::Word, Operand::Immediate(from)) => asm!($emitter; $name Rd($to), from),
            (Width::Wide, Operand::Immediate(from)) => asm!($emitter; $name Rq($to), from),
        }
    };
}

macro_rules! shift {
    ($emitter:expr, $width:expr; $by_number:ident $by_register:ident $to:expr, $by:expr) => {
        match ($width, $by) {
            (Width::Word, Operand::Register(by)) => asm!($emitter; $by_register Rd($to), Rd($to), Rd(by)),
            (Width::Wide, Operand::Register(by)) => asm!($emitter; $by_register Rq($to), Rq($to), Rq(by)),
            (Width::Word, Operand::Immediate(by)) => asm!($emitter; $by_number Rd($to), by as i8),
            (Width::Wide, Operand::Immediate(by)) => asm!($emitter; $by_number Rq($to), by as i8),
        }
    };
}

impl Emitter<'_> {
    pub(super) fn scalar(&mut self, inst: &Inst) {
        if let Op::Int(op, width) = inst.op {
            return self.integer(inst, op, width);
        }
        if let Op::AddScaled(shift) = inst.op {
            let [a, b] = [0, 1].map(|index| self.register(inst.args[index]));
            let to = self.result(inst, &inst.args);
            return match shift {
                1 => asm!(self; lea Rq(to), [Rq(a) + Rq(b) * 2]),
                2 => asm!(self; lea Rq(to), [Rq(a) + Rq(b) * 4]),
                _ => asm!(self; lea Rq(to), [Rq(a) + Rq(b) * 8]),
            };
        }
        if let [condition, yes, no] = inst.args[..] {
            let [condition, yes, from] = [condition, yes, no].map(|var| self.register(var));
            let to = self.result(inst, &[no]);
            asm!(self; test Rd(condition), Rd(condition));
            self.transfer(Kind::Scalar, to, Source::Register(from));
            return asm!(self; cmovnz Rq(to), Rq(yes));
        }
        let from = self.register(inst.args[0]);
        let to = self.result(inst, &inst.args);
        if inst.op == Op::Low { asm!(self; mov Rd(to), Rd(from)) } else { asm!(self; movsxd Rq(to), Rd(from)) }
    }

    fn operand(&mut self, var: Var, width: Width) -> Operand {
        match self.number(var) {
            Some(bits) if width == Width::Word || bits as i32 as u64 == bits => Operand::Immediate(bits as i32),
            _ => Operand::Register(self.register(var)),
        }
    }

    /// Sets the flags by the instruction's two arguments.
    pub(super) fn compare(&mut self, inst: &Inst, width: Width) {
        let (a, b) = (self.register(inst.args[0]), self.operand(inst.args[1], width));
        binary!(self, width; cmp a, b);
    }

    fn integer(&mut self, inst: &Inst, op: Int, width: Width) {
        if op.compares() {
            asm!(self; xor eax, eax);
            self.compare(inst, width);
            match op {
                Int::Equal => asm!(self; sete al),
                Int::Above => asm!(self; seta al),
                _ => asm!(self; setg al),
            }
            let to = self.result(inst, &inst.args);
            return asm!(self; neg eax; mov Rd(to), eax);
        }
        let a = self.register(inst.args[0]);
        if matches!(op, Int::Min | Int::Max | Int::MinSigned | Int::MaxSigned | Int::Divide | Int::LowBits) {
            let b = self.register(inst.args[1]);
            let to = self.result(inst, &inst.args[..1]);
            return self.between_registers(op, width, to, a, b);
        }
        let b = self.operand(inst.args[1], width);
        let to = self.result(inst, &inst.args[..1]);
        match (op, width, b) {
            (Int::Add, Width::Word, Operand::Immediate(b)) => return asm!(self; lea Rd(to), [Rq(a) + b]),
            (Int::Add, Width::Wide, Operand::Immediate(b)) => return asm!(self; lea Rq(to), [Rq(a) + b]),
            (Int::Add, Width::Word, Operand::Register(b)) => return asm!(self; lea Rd(to), [Rq(a) + Rq(b)]),
            (Int::Add, Width::Wide, Operand::Register(b)) => return asm!(self; lea Rq(to), [Rq(a) + Rq(b)]),
            (Int::Mul, Width::Word, Operand::Immediate(b)) => return asm!(self; imul Rd(to), Rd(a), b),
            (Int::Mul, Width::Wide, Operand::Immediate(b)) => return asm!(self; imul Rq(to), Rq(a), b),
            _ => self.transfer(Kind::Scalar, to, Source::Register(a)),
        }
        match (op, width, b) {
            (Int::Mul, Width::Word, Operand::Register(b)) => asm!(self; imul Rd(to), Rd(b)),
            (Int::Mul, Width::Wide, Operand::Register(b)) => asm!(self; imul Rq(to), Rq(b)),
            (Int::Sub, ..) => binary!(self, width; sub to, b),
            (Int::And, ..) => binary!(self, width; and to, b),
            (Int::Or, ..) => binary!(self, width; or to, b),
            (Int::Xor, ..) => binary!(self, width; xor to, b),
            (Int::ShiftLeft, ..) => shift!(self, width; shl shlx to, b),
            (Int::ShiftRight, ..) => shift!(self, width; shr shrx to, b),
            _ => shift!(self, width; sar sarx to, b),
        }
    }

    /// The operations that take no immediate.
    fn between_registers(&mut self, op: Int, width: Width, to: u8, a: u8, b: u8) {
        match (op, width) {
            (Int::LowBits, _) => return asm!(self; bzhi Rd(to), Rd(a), Rd(b)),
            (Int::Divide, Width::Word) => return asm!(self; mov eax, Rd(a); xor edx, edx; div Rd(b); mov Rd(to), eax),
            (Int::Divide, Width::Wide) => return asm!(self; mov rax, Rq(a); xor edx, edx; div Rq(b); mov Rq(to), rax),
            _ => self.transfer(Kind::Scalar, to, Source::Register(a)),
        }
        binary!(self, width; cmp to, Operand::Register(b));
        match op {
            Int::Min => asm!(self; cmova Rq(to), Rq(b)),
            Int::Max => asm!(self; cmovb Rq(to), Rq(b)),
            Int::MinSigned => asm!(self; cmovg Rq(to), Rq(b)),
            _ => asm!(self; cmovl Rq(to), Rq(b)),
        }
    }
}
