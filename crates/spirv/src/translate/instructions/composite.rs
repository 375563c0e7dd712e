//! Instructions that only move scalars about.

use rspirv::spirv::Op;
use warploom_ir::op::{Comparison, IntOp};
use warploom_ir::{Type, Value};

use crate::binary::Instruction;
use crate::error::{OrInvalid, Result, invalid, require};
use crate::module::{Part, Shape, Ty};
use crate::translate::Translator;
use crate::translate::values::{Data, Kind, Numbers};

/// As a component of `OpVectorShuffle`.
const ANY: u32 = u32::MAX;

impl Translator<'_> {
    pub(super) fn composite(&mut self, i: Instruction) -> Result {
        let (e, result) = (self.e, self.ty(i.ty)?);
        let values = match (i.op, &result.shape) {
            (Op::Undef, _) => e.zeros(&result.classes()?),
            (Op::CopyObject | Op::ExpectKHR, _) => {
                let item = self.item(i.operand(0)?)?;
                self.frame.items.insert(i.id, item);
                return Ok(());
            }
            (Op::CopyLogical, _) => self.data(i.operand(0)?)?.values,
            (Op::CompositeConstruct, Shape::Cooperative(matrix)) => {
                let Numbers { ty, values } = self.any_numbers(i.operand(0)?)?;
                return self.define_numbers(i, ty, vec![values[0]; matrix.length as usize]);
            }
            (Op::CompositeConstruct, _) => {
                i.operands.iter().map(|&id| Ok(self.data(id)?.values)).collect::<Result<Vec<_>>>()?.concat()
            }
            (Op::CompositeExtract, _) => self.extract(i)?,
            (Op::CompositeInsert, _) => self.insert(i)?,
            (Op::VectorShuffle, _) => {
                let both = [self.any_numbers(i.operand(0)?)?.values, self.any_numbers(i.operand(1)?)?.values].concat();
                let picked =
                    i.from(2).iter().map(|&index| both.get(if index == ANY { 0 } else { index as usize }).copied());
                picked.collect::<Option<_>>().or_invalid("a component is past the last")?
            }
            (Op::VectorExtractDynamic, _) => {
                let (vector, index) =
                    (self.any_numbers(i.operand(0)?)?.values, self.integer_as(i.operand(1)?, Type::U32)?);
                vec![self.pick(&vector, index)]
            }
            (Op::VectorInsertDynamic, _) => {
                let [vector, new, index] = i.take()?;
                let (vector, new, index) =
                    (self.any_numbers(vector)?, self.any_numbers(new)?, self.integer_as(index, Type::U32)?);
                require(vector.ty == new.ty, "its operands' types differ")?;
                let is_here = |place| e.compare_to(Comparison::Eq, Type::U32, index, place);
                (0..).zip(vector.values).map(|(place, old)| e.select(is_here(place), new.values[0], old)).collect()
            }
            (Op::Select, _) => {
                let [condition, yes, no] = i.take()?;
                let (conditions, yes, no) = (
                    self.numbers(condition, Kind::Boolean)?.values,
                    self.data_of(yes, &result)?,
                    self.data_of(no, &result)?,
                );
                require([1, yes.len()].contains(&conditions.len()), "its condition has the wrong length")?;
                yes.into_iter()
                    .zip(no)
                    .zip(conditions.iter().cycle())
                    .map(|((yes, no), &holds)| e.select(holds, yes, no))
                    .collect()
            }
            (Op::CooperativeMatrixLengthKHR, _) => match self.ty(i.operand(0)?)?.shape {
                Shape::Cooperative(matrix) => vec![e.word(matrix.length)],
                _ => return invalid("it needs the type of a cooperative matrix"),
            },
            _ => vec![self.relate_pointers(i)?],
        };
        self.define(i, values)
    }

    /// The first, if the index is past the last.
    pub(in crate::translate) fn pick(&self, values: &[Value], index: Value) -> Value {
        let choose = |so_far, (place, &value)| {
            self.e.select(self.e.compare_to(Comparison::Eq, Type::U32, index, place), value, so_far)
        };
        (1..).zip(&values[1..]).fold(values[0], choose)
    }

    fn extract(&mut self, i: Instruction) -> Result<Vec<Value>> {
        let Data { ty, values } = self.data(i.operand(0)?)?;
        let Part { ty: part, start, element } = ty.part(i.from(1))?;
        let values = &values[start..start + part.count()?];
        match element {
            Some((ty, index)) => Ok(vec![self.e.regroup(values, 32, ty.bits())[index]]),
            None => require(self.ty(i.ty)?.matches(part), "its indices do not lead to the type that it names")
                .map(|()| values.to_vec()),
        }
    }

    fn insert(&mut self, i: Instruction) -> Result<Vec<Value>> {
        let ([new, whole], ty) = (i.take()?, self.ty(i.ty)?);
        let (mut values, Part { ty: part, start, element }) = (self.data_of(whole, &ty)?, ty.part(i.from(2))?);
        let place = start..start + part.count()?;
        let new = match element {
            Some((ty, index)) => {
                let mut elements = self.e.regroup(&values[place.clone()], 32, ty.bits());
                elements[index] = self.data_of(new, &Ty::scalar(ty))?[0];
                self.e.regroup(&elements, ty.bits(), 32)
            }
            None => self.data_of(new, part)?,
        };
        values.splice(place, new);
        Ok(values)
    }

    fn relate_pointers(&mut self, i: Instruction) -> Result<Value> {
        let (e, [first, second]) = (self.e, i.take()?);
        let (first, second) = (self.pointer(first)?, self.pointer(second)?);
        let address = |pointer| {
            let parts = self.pointer_as_data(pointer)?.values;
            Ok(parts
                .get(1)
                .map_or(parts[0], |&offset| e.int(IntOp::MadWide, Type::U32, &[offset, e.word(1), parts[0]])))
        };
        let (a, b) = (address(&first)?, address(&second)?);
        Ok(match i.op {
            Op::PtrEqual => e.compare(Comparison::Eq, Type::U64, a, b),
            Op::PtrNotEqual => e.compare(Comparison::Ne, Type::U64, a, b),
            _ => {
                let steps =
                    e.int_by(IntOp::Div, Type::S64, e.int(IntOp::Sub, Type::S64, &[a, b]), self.element_stride(&first));
                e.resize(self.result_type(i, Kind::Integer)?, Type::U64, steps)
            }
        })
    }
}
