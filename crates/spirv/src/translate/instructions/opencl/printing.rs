//! `printf`.

use warploom_ir::op::{AddressOp, Op, PrintedValue, Service};
use warploom_ir::{Class, Space, Type};

use crate::binary::Instruction;
use crate::error::{Result, require};
use crate::translate::Translator;
use crate::translate::pointer::Pointer;
use crate::translate::values::Numbers;

/// That of the largest vector.
const ALIGN: u64 = 128;

impl Translator<'_> {
    pub(super) fn print(&mut self, i: Instruction) -> Result {
        let (e, format) = (self.e, self.pointer(i.operand(0)?)?);
        require(format.space == Space::Constant, "its format must be in constant memory")?;
        let (mut leaves, mut values, mut end) = (Vec::new(), Vec::new(), 0u64);
        let mut pack = |ty: Type, elements: &[_]| {
            let (bytes, room) =
                (u64::from(ty.bytes()), u64::from(ty.bytes()) * elements.len().next_power_of_two() as u64);
            let start = end.next_multiple_of(room);
            leaves.extend((0..elements.len() as u64).map(|place| (ty, start + place * bytes)));
            values.extend(elements);
            end = start + room;
        };
        for &id in i.from(1) {
            let Numbers { ty, values: elements } = self.any_numbers(id)?;
            let described = PrintedValue {
                element_bytes: ty.bytes() as u8,
                elements: elements.len() as u8,
                is_float: ty.is_float(),
            };
            pack(Type::U32, &[e.word(described.to_word())]);
            pack(ty, &elements);
        }
        pack(Type::U32, &[e.word(0)]);
        let packed = self.stack_space("printed".into(), end, ALIGN);
        self.store_leaves(
            &Pointer::new(format.ty.clone(), format.pointee.clone(), Space::Local, packed, 1),
            &leaves,
            &values,
        )?;
        let packed = e.op(Op::Address(AddressOp::ToGeneric(Space::Local)), &[packed], &[Class::Wide])[0];
        let outcome = e.op(
            Op::Service(Service::PrintDescribed),
            &[self.pointer_as_data(&format)?.values[0], packed],
            &[Class::Word],
        );
        self.define(i, outcome.to_vec())
    }
}
