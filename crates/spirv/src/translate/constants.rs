//! Constants, and their specialisation.

use std::rc::Rc;

use rspirv::spirv::{Decoration, Op, SamplerAddressingMode};
use warploom_ir::Type;

use super::Translator;
use super::values::Item;
use crate::binary::{Id, Instruction};
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::{Shape, Ty};

#[derive(Clone)]
pub(super) struct Constant {
    pub ty: Rc<Ty>,
    pub content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    /// There may be more of them than a value can have.
    Zeros,
    Scalars(Rc<[u64]>),
    /// It holds an address, so it is worked out where it is used. This is its place among the module's globals.
    Deferred(usize),
}

impl Constant {
    pub fn bits(&self) -> Result<Vec<u64>> {
        match &self.content {
            Content::Zeros => Ok(vec![0; self.ty.count()?]),
            Content::Scalars(bits) => Ok(bits.to_vec()),
            Content::Deferred(_) => invalid("an address is not known before the kernel runs"),
        }
    }
}

impl Translator<'_> {
    /// An integer constant.
    pub(super) fn number(&self, id: Id) -> Result<u64> {
        match self.constants.get(&id).map(|constant| (&constant.ty.shape, constant)) {
            Some((Shape::Scalar(ty), constant)) if !ty.is_float() => {
                Ok(constant.bits()?[0] & u64::MAX >> (64 - ty.bits()))
            }
            _ => invalid(format!("%{id} is not an integer constant")),
        }
    }

    pub(super) fn declare_constant(&mut self, i: Instruction) -> Result {
        let ty = self.ty(i.ty)?;
        let chosen = self
            .outline
            .decoration(i.id, Decoration::SpecId)
            .and_then(|number| self.settings.constants.iter().rfind(|&&(id, _)| id == number).map(|&(_, bits)| bits));
        let scalar = |bits: u64| Content::Scalars([bits].into());
        let has_address = |id| {
            self.declared.contains_key(id)
                || self.constants.get(id).is_some_and(|it| matches!(it.content, Content::Deferred(_)))
        };
        let content = match (i.op, &ty.shape, i.operands) {
            (Op::ConstantNull | Op::Undef, ..) => Content::Zeros,
            (Op::ConstantTrue | Op::SpecConstantTrue, Shape::Scalar(Type::Pred), _) => {
                scalar((chosen != Some(0)).into())
            }
            (Op::ConstantFalse | Op::SpecConstantFalse, Shape::Scalar(Type::Pred), _) => {
                scalar(chosen.unwrap_or(0).min(1))
            }
            (Op::Constant | Op::SpecConstant, &Shape::Scalar(ty), words) => {
                require(
                    ty != Type::Pred && words.len() as u32 == ty.bits().div_ceil(32),
                    "its value does not fit its type",
                )?;
                let written = words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
                scalar(chosen.unwrap_or(written) & u64::MAX >> (64 - ty.bits()))
            }
            (Op::ConstantSampler, Shape::Handle, &[addressing, normalized @ 0..2, linear @ 0..2]) => {
                let addressing = SamplerAddressingMode::from_u32(addressing).or_invalid("its addressing is unknown")?;
                scalar(u64::from(fixed_sampler(addressing, normalized, linear)) << 32)
            }
            (Op::ConstantComposite | Op::SpecConstantComposite | Op::SpecConstantOp, _, operands)
                if self.outline.is_physical
                    && operands[usize::from(i.op == Op::SpecConstantOp)..].iter().any(has_address) =>
            {
                Content::Deferred(self.outline.globals.partition_point(|other| other.number < i.number))
            }
            (Op::ConstantComposite | Op::SpecConstantComposite | Op::SpecConstantOp, ..) => {
                let item = self.evaluate(i)?;
                let bits = self.as_data(item)?.values.into_iter().map(|value| self.e.known(value));
                Content::Scalars(bits.collect::<Option<_>>().or_invalid("it is not constant")?)
            }
            (Op::ConstantTrue | Op::ConstantFalse | Op::Constant | Op::ConstantSampler, ..) => {
                return invalid("its value does not fit its type");
            }
            _ => return unsupported("this constant"),
        };
        self.constants.insert(i.id, Constant { ty, content });
        Ok(())
    }

    /// A constant that is made of others.
    pub(super) fn evaluate(&mut self, i: Instruction) -> Result<Item> {
        let operation = match i.op {
            Op::SpecConstantOp => {
                let op = Op::from_u32(i.operand(0)?).or_invalid("its operation is unknown")?;
                Instruction { op, operands: i.from(1), ..i }
            }
            _ => Instruction { op: Op::CompositeConstruct, ..i },
        };
        self.pure_operation(operation)?;
        self.frame.items.remove(&i.id).or_invalid("its operation gives no constant")
    }
}

/// The number of one of the IR's fixed samplers.
pub(super) fn fixed_sampler(addressing: SamplerAddressingMode, normalized: u32, linear: u32) -> u32 {
    let addressing = match addressing {
        SamplerAddressingMode::Repeat => 0,
        SamplerAddressingMode::None | SamplerAddressingMode::ClampToEdge => 1,
        SamplerAddressingMode::RepeatMirrored => 2,
        SamplerAddressingMode::Clamp => 3,
    };
    1 + (normalized | linear << 1 | addressing << 2)
}
