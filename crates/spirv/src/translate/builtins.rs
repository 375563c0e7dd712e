//! The built-in variables.

use rspirv::spirv::{BuiltIn, Decoration};
use warploom_ir::op::{IntOp, Op, Special};
use warploom_ir::{Class, Type, Value};

use super::Translator;
use crate::binary::Instruction;
use crate::error::{OrInvalid, Result, require, unsupported};

impl Translator<'_> {
    /// The scalars of an input variable.
    pub(super) fn builtin(&self, variable: Instruction) -> Result<Vec<Value>> {
        let which = self.outline.decoration(variable.id, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        let (which, ty) = (which.or_invalid("a kernel's input must be a built-in")?, self.pointee(variable.ty)?);
        let number = ty
            .number()
            .filter(|ty| matches!(ty, Type::U32 | Type::U64))
            .or_invalid("a built-in is made of integers")?;
        let values = self.builtin_values(which, number)?;
        require(values.len() as u64 == ty.scalars, "a built-in has the wrong type").map(|()| values)
    }

    fn builtin_values(&self, which: BuiltIn, ty: Type) -> Result<Vec<Value>> {
        use BuiltIn::*;
        let (e, lanes) = (self.e, self.settings.lanes);
        let sized = |word| e.resize(ty, Type::U32, word);
        let axes = |each: &dyn Fn(u8) -> Value| (0..3).map(each).collect();
        let from_zero = |axis| e.int(IntOp::MadLow, Type::U32, &[self.group(axis), self.size(axis), self.thread(axis)]);
        let global_size =
            |axis| sized(e.int(IntOp::MulLow, Type::U32, &[e.special(Special::GridSize(axis)), self.size(axis)]));
        let mask = |special| self.as_ballot(e.op(Op::Special(special), &[], &[self.mask_type().class()])[0]);
        let offset = |axis: u8| e.special(Special::Environment(1 + axis));
        let subgroup = || e.int_by(IntOp::Div, Type::U32, self.local_index(), lanes.into());
        Ok(match which {
            LocalInvocationId => axes(&|axis| sized(self.thread(axis))),
            WorkgroupSize | EnqueuedWorkgroupSize => axes(&|axis| sized(self.size(axis))),
            WorkgroupId => axes(&|axis| sized(self.group(axis))),
            NumWorkgroups => axes(&|axis| sized(e.special(Special::GridSize(axis)))),
            GlobalOffset => axes(&|axis| sized(offset(axis))),
            WorkDim => vec![sized(e.special(Special::Environment(0)))],
            GlobalInvocationId if self.outline.is_physical => {
                axes(&|axis| sized(e.int(IntOp::Add, Type::U32, &[from_zero(axis), offset(axis)])))
            }
            GlobalInvocationId => axes(&|axis| sized(from_zero(axis))),
            GlobalSize => axes(&global_size),
            GlobalLinearId => {
                let flatten =
                    |outer, axis| e.int(IntOp::MadLow, ty, &[outer, global_size(axis), sized(from_zero(axis))]);
                vec![[1, 0].into_iter().fold(sized(from_zero(2)), flatten)]
            }
            LocalInvocationIndex => vec![sized(self.local_index())],
            SubgroupSize if self.outline.is_physical => {
                let before = e.int_by(IntOp::MulLow, Type::U32, subgroup(), lanes.into());
                vec![sized(e.int_by(
                    IntOp::Min,
                    Type::U32,
                    e.int(IntOp::Sub, Type::U32, &[self.threads(), before]),
                    lanes.into(),
                ))]
            }
            SubgroupSize | SubgroupMaxSize => vec![sized(e.word(lanes))],
            SubgroupLocalInvocationId => vec![sized(e.special(Special::LaneId))],
            SubgroupId => vec![sized(subgroup())],
            NumSubgroups | NumEnqueuedSubgroups => {
                let padded = e.int_by(IntOp::Add, Type::U32, self.threads(), (lanes - 1).into());
                vec![sized(e.int_by(IntOp::Div, Type::U32, padded, lanes.into()))]
            }
            SubgroupEqMask if ty == Type::U32 => mask(Special::LanesEqual),
            SubgroupGeMask if ty == Type::U32 => mask(Special::LanesAboveOrEqual),
            SubgroupGtMask if ty == Type::U32 => mask(Special::LanesAbove),
            SubgroupLeMask if ty == Type::U32 => mask(Special::LanesBelowOrEqual),
            SubgroupLtMask if ty == Type::U32 => mask(Special::LanesBelow),
            DeviceIndex => vec![sized(e.word(0))],
            _ => return unsupported(format!("the built-in {which:?}")),
        })
    }

    fn size(&self, axis: u8) -> Value {
        self.kernel
            .block
            .map_or_else(|| self.e.special(Special::BlockSize(axis)), |block| self.e.word(block[usize::from(axis)]))
    }

    fn thread(&self, axis: u8) -> Value {
        let is_flat = self.e.known(self.size(axis)) == Some(1);
        if is_flat { self.e.word(0) } else { self.e.special(Special::ThreadId(axis)) }
    }

    fn group(&self, axis: u8) -> Value {
        let (e, own) = (self.e, self.e.special(Special::BlockId(axis)));
        let first =
            self.interface.base_group.map(|offset| self.parameter(Type::U32, e.word(offset), 4 * u32::from(axis)));
        first.map_or(own, |first| e.int(IntOp::Add, Type::U32, &[own, first]))
    }

    pub(super) fn local_index(&self) -> Value {
        let flatten = |outer, axis| self.e.int(IntOp::MadLow, Type::U32, &[outer, self.size(axis), self.thread(axis)]);
        [1, 0].into_iter().fold(self.thread(2), flatten)
    }

    /// In a workgroup.
    pub(super) fn threads(&self) -> Value {
        [1, 2]
            .into_iter()
            .fold(self.size(0), |product, axis| self.e.int(IntOp::MulLow, Type::U32, &[product, self.size(axis)]))
    }

    /// It has a bit for each lane.
    pub(super) fn mask_type(&self) -> Type {
        crate::emit::unsigned(self.settings.lanes)
    }

    /// As four words.
    pub(super) fn as_ballot(&self, mask: Value) -> Vec<Value> {
        let mut words = self.e.regroup(&[mask], self.settings.lanes, 32);
        words.resize(4, self.e.constant(Class::Word, 0));
        words
    }
}
