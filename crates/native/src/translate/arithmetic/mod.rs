//! Pure operations. The common ones are spelled in the host's instructions, and tested against their meaning. The others
//! call the interpreter's function for a row, or else go to the engine.

mod bytes;
mod compare;
mod convert;
mod float;
mod wide;
mod word;

use std::array::from_fn;

use warploom_ir::op::{Alu, IntOp};
use warploom_ir::{Class, Instruction, Type, Value};
use warploom_meaning::vector::{Path, RowFn, specialised};

use super::Translator;
use crate::form::Form;
use crate::layout::{ROW_BYTES, STAGING};
use crate::low::Width::{Wide, Word};
use crate::low::{Int, Op, Var};

impl Translator<'_> {
    pub(super) fn arithmetic(&mut self, op: Alu, instruction: &Instruction) -> Form {
        let args: Vec<_> = instruction.args.iter().map(|&arg| self.form(arg)).collect();
        match self.spelled(op, &args, &instruction.args).or_else(|| self.by_row(op, &args)) {
            Some(result) => self.levelled(result, &args),
            None => self.perform(instruction).remove(0),
        }
    }

    fn spelled(&mut self, op: Alu, args: &[Form], values: &[Value]) -> Option<Form> {
        match op {
            Alu::Copy(_) => Some(args[0].clone()),
            Alu::Select(class) => Some(self.select(class, &args[0], &args[1], &args[2])),
            Alu::Int(op, Type::Pred) => Some(self.logic(op, args)),
            Alu::Int(op @ (IntOp::MulWide | IntOp::MadWide), ty @ (Type::U32 | Type::S32)) => {
                let product = self.wide_product(&args[..2], values, ty == Type::S32);
                Some(if op == IntOp::MadWide { self.add_wides(&product, &args[2]) } else { product })
            }
            Alu::Int(op, ty @ (Type::U32 | Type::S32)) => self.word_op(op, ty == Type::S32, args),
            Alu::Int(op, ty @ (Type::U16 | Type::S16)) => self.short_op(op, ty, args),
            Alu::Int(op, ty @ (Type::U64 | Type::S64)) => self.wide_op(op, ty == Type::S64, args),
            Alu::Float(op, Type::F32, mode) => self.single(op, mode, args),
            Alu::Float(op, Type::F64, mode) => self.double(op, mode, args),
            Alu::Compare { test, ty, ftz } => self.compare(test, ty, ftz, &args[0], &args[1]),
            Alu::Convert(how) => self.convert(how, &args[0], values[0]),
            Alu::Join => Some(self.join_words(&args[0], &args[1])),
            Alu::High => Some(self.high_word(&args[0])),
            _ => None,
        }
    }

    fn by_row(&mut self, op: Alu, args: &[Form]) -> Option<Form> {
        /// The rows are the result's and then the arguments'.
        unsafe extern "C" fn call(function: *const (), rows: *mut u8) {
            let [out, a, b, c] = from_fn(|index| rows.wrapping_add(index * ROW_BYTES as usize));
            // SAFETY: the code passes the operation's function, with its operands staged.
            unsafe { std::mem::transmute::<*const (), RowFn>(function)(out, a, b, c, u32::MAX) }
        }
        let function = specialised(op, Path::Avx2).filter(|_| args.len() <= 3)?;
        for (index, arg) in (1..).zip(args) {
            self.stage_row(STAGING + index * ROW_BYTES, arg);
        }
        let args =
            [self.low.number(function as usize as u64), self.low.int_by(Int::Add, Wide, Var::COMMON, STAGING as u64)];
        self.low.effect(Op::Call(call as *const () as usize), &args);
        Some(self.row_at(STAGING, op.signature().1))
    }

    pub(super) fn stage_row(&mut self, offset: i32, form: &Form) {
        let vars: Vec<_> = match form {
            &Form::Pred { bits, .. } => vec![bits],
            Form::Linear { .. } | Form::Words { .. } => self.words(form).into(),
            Form::Based { .. } | Form::Wides(_) => self.wides(form).into(),
        };
        self.low.stage(offset, &vars);
    }

    fn logic(&mut self, op: IntOp, args: &[Form]) -> Form {
        let (op, other) = match op {
            IntOp::And => (Int::And, args[1].clone()),
            IntOp::Or => (Int::Or, args[1].clone()),
            IntOp::Xor => (Int::Xor, args[1].clone()),
            _ => (Int::Xor, self.constant(Class::Pred, 1)),
        };
        let pair = [&args[0], &other];
        let is_uniform = pair.iter().all(|arg| arg.uniform().is_some());
        let has_signs = |arg: &&Form| matches!(arg, Form::Pred { signs: Some(_), .. }) || arg.uniform().is_some();
        let signs = (!is_uniform && pair.iter().all(has_signs)).then(|| {
            let [a, b] = pair.map(|arg| self.signs(arg));
            from_fn(|quarter| self.low.int(op, Word, a[quarter], b[quarter]))
        });
        let [a, b] = pair.map(|arg| self.bits(arg));
        Form::Pred { bits: self.low.int(op, Word, a, b), is_uniform, signs }
    }

    fn select(&mut self, class: Class, condition: &Form, yes: &Form, no: &Form) -> Form {
        let mut bases =
            |condition, yes: &[Var; 4], no: &[Var; 4]| from_fn(|it| self.low.select(condition, yes[it], no[it]));
        match (condition.uniform(), yes, no) {
            (
                Some(condition),
                &Form::Linear { bases: ref yes, stride, .. },
                &Form::Linear { bases: ref no, stride: other, .. },
            ) if stride == other => {
                return Form::Linear { bases: bases(condition, yes, no), stride, vectors: None };
            }
            (Some(condition), Form::Based { bases: yes, index, .. }, Form::Based { bases: no, index: other, .. })
                if wide::is_same_index(index, other) =>
            {
                return Form::Based { bases: bases(condition, yes, no), index: index.clone(), vectors: None };
            }
            _ => {}
        }
        match class {
            Class::Pred => {
                let [condition, yes, no] = [condition, yes, no].map(|form| self.bits(form));
                let (chosen, others) = (self.low.int(Int::And, Word, yes, condition), self.low.without(no, condition));
                Form::pred(self.low.int(Int::Or, Word, chosen, others), false)
            }
            Class::Word => {
                let is_raw = [yes, no].iter().all(|form| self.is_raw_already(form))
                    && [yes, no].iter().any(|form| matches!(form, Form::Words { .. }));
                let [yes, no] = [yes, no].map(|form| if is_raw { self.floats(form) } else { self.words(form) });
                let signs = self.signs(condition);
                Form::Words { vectors: from_fn(|it| self.low.select(signs[it], yes[it], no[it])), is_raw }
            }
            Class::Wide => {
                let ([yes, no], signs) =
                    ([yes, no].map(|form| self.wides(form)), self.spread::<8>(self.bits(condition)));
                Form::Wides(from_fn(|eighth| self.low.select(signs[eighth], yes[eighth], no[eighth])))
            }
        }
    }
}
