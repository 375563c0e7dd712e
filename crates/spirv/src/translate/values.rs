//! What ids stand for.

use std::rc::Rc;

use warploom_ir::{Type, Value};

use super::Translator;
use super::constants::Content;
use super::pointer::Pointer;
use crate::binary::{Id, Instruction};
use crate::emit::Real;
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::{Shape, Ty};

/// Of constants that hold addresses, and of the variables that those point to.
const DEEPEST: u32 = 64;

#[derive(Clone)]
pub enum Item {
    Data(Data),
    /// One whose parts are still apart. Any other is data.
    Pointer(Pointer),
}

#[derive(Clone)]
pub struct Data {
    pub ty: Rc<Ty>,
    pub values: Vec<Value>,
}

/// The components of a scalar, a vector or a matrix. There is at least one.
pub struct Numbers {
    pub ty: Type,
    pub values: Vec<Value>,
}

/// What an operation works on.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Boolean,
    Integer,
    Float,
}

impl Kind {
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::Pred => Self::Boolean,
            _ if ty.is_float() => Self::Float,
            _ => Self::Integer,
        }
    }

    fn check(self, ty: Type) -> Result {
        let wanted = ["booleans", "integers", "floats"][self as usize];
        if Self::of(ty) == self { Ok(()) } else { invalid(format!("it needs {wanted}")) }
    }
}

impl<'a> Translator<'a> {
    pub(super) fn item(&mut self, id: Id) -> Result<Item> {
        self.check_effort()?;
        self.kernel.scopes.first_uses.entry(id).or_insert(self.e.builder().location.input_line);
        let item = match self.frame.items.get(&id).or_else(|| self.kernel.globals.get(&id)) {
            Some(item) => item.clone(),
            None => self.global_item(id)?,
        };
        self.e.spend(if let Item::Data(data) = &item { data.values.len() / 4 } else { 0 });
        Ok(item)
    }

    fn global_item(&mut self, id: Id) -> Result<Item> {
        let declaration = match (self.constants.get(&id), self.declared.get(&id)) {
            (Some(constant), _) => match constant.content {
                Content::Deferred(place) => self.outline.globals[place],
                _ => {
                    let scalars = constant.ty.classes()?.into_iter().zip(constant.bits()?);
                    let values = scalars.map(|(class, bits)| self.e.constant(class, bits)).collect();
                    return Ok(Item::Data(Data { ty: Rc::clone(&constant.ty), values }));
                }
            },
            (_, Some(&variable)) => variable,
            _ => return invalid(format!("%{id} is not a value that is defined before it")),
        };
        if self.kernel.nesting == DEEPEST {
            return unsupported(format!("a constant that nests more than {DEEPEST} deep"));
        }
        self.kernel.nesting += 1;
        let is_variable = self.declared.contains_key(&id);
        let item =
            self.in_prologue(|t| if is_variable { t.global_variable(declaration) } else { t.evaluate(declaration) })?;
        self.kernel.nesting -= 1;
        self.kernel.globals.insert(id, item.clone());
        Ok(item)
    }

    pub(super) fn as_data(&self, item: Item) -> Result<Data> {
        match item {
            Item::Data(data) => Ok(data),
            Item::Pointer(pointer) => self.pointer_as_data(&pointer),
        }
    }

    pub(super) fn data(&mut self, id: Id) -> Result<Data> {
        let item = self.item(id)?;
        self.as_data(item)
    }

    /// A value that must have that type.
    pub(super) fn data_of(&mut self, id: Id, ty: &Ty) -> Result<Vec<Value>> {
        let data = self.data(id)?;
        if !data.ty.matches(ty) {
            return invalid(format!("%{id} has the type %{}, where %{} is needed", data.ty.id, ty.id));
        }
        Ok(data.values)
    }

    pub(super) fn any_numbers(&mut self, id: Id) -> Result<Numbers> {
        let Data { ty, mut values } = self.data(id)?;
        if let Shape::Cooperative(matrix) = ty.shape {
            values = self.e.regroup(&values, 32, matrix.element.bits());
            values.truncate(matrix.length as usize);
        }
        Ok(Numbers { ty: ty.number().or_invalid("it needs a scalar or a vector")?, values })
    }

    pub(super) fn numbers(&mut self, id: Id, kind: Kind) -> Result<Numbers> {
        let numbers = self.any_numbers(id)?;
        kind.check(numbers.ty).map(|()| numbers)
    }

    pub(super) fn scalar(&mut self, id: Id, kind: Kind) -> Result<(Type, Value)> {
        let Numbers { ty, values } = self.numbers(id, kind)?;
        require(values.len() == 1, "it needs a scalar").map(|()| (ty, values[0]))
    }

    /// An integer of any width.
    pub(super) fn integer_as(&mut self, id: Id, wanted: Type) -> Result<Value> {
        self.scalar(id, Kind::Integer).map(|(ty, value)| self.e.resize(wanted, ty, value))
    }

    pub(super) fn reals(&mut self, id: Id) -> Result<Vec<Real<'a>>> {
        let Numbers { ty, values } = self.numbers(id, Kind::Float)?;
        Ok(values.into_iter().map(|value| self.e.real(ty, value)).collect())
    }

    /// Operands of one type, component by component.
    pub(super) fn alike<const N: usize>(&mut self, ids: [Id; N], kind: Kind) -> Result<(Type, Vec<[Value; N]>)> {
        let operands = ids.iter().map(|&id| self.numbers(id, kind)).collect::<Result<Vec<_>>>()?;
        let (ty, count) = (operands[0].ty, operands[0].values.len());
        require(operands.iter().all(|it| (it.ty, it.values.len()) == (ty, count)), "its operands' types differ")?;
        Ok((ty, (0..count).map(|place| std::array::from_fn(|operand| operands[operand].values[place])).collect()))
    }

    /// What the result is made of.
    pub(super) fn result_type(&self, i: Instruction, kind: Kind) -> Result<Type> {
        let ty = self.ty(i.ty)?.number().or_invalid("its result must be a scalar or a vector")?;
        kind.check(ty).map(|()| ty)
    }

    pub(super) fn define(&mut self, i: Instruction, values: Vec<Value>) -> Result {
        let ty = self.ty(i.ty)?;
        require(self.e.classes(&values) == ty.classes()?, "its result does not have the type that it names")?;
        self.e.spend(values.len() / 4);
        self.frame.items.insert(i.id, Item::Data(Data { ty, values }));
        Ok(())
    }

    pub(super) fn define_numbers(
        &mut self,
        i: Instruction,
        ty: Type,
        values: impl IntoIterator<Item = Value>,
    ) -> Result {
        let (result, values) = (self.ty(i.ty)?, Vec::from_iter(values));
        require(result.number() == Some(ty), "its result does not have the type that it names")?;
        let is_packed = matches!(result.shape, Shape::Cooperative(_));
        self.define(i, if is_packed { self.e.regroup(&values, ty.bits(), 32) } else { values })
    }

    pub(super) fn define_reals(&mut self, i: Instruction, reals: impl IntoIterator<Item = Real<'a>>) -> Result {
        let reals = Vec::from_iter(reals);
        self.define_numbers(i, reals[0].ty, reals.iter().map(|real| real.value))
    }

    /// Each component of the result comes from the same of the first operands, and has their type.
    pub(super) fn map<const N: usize>(
        &mut self,
        i: Instruction,
        kind: Kind,
        each: impl Fn(Type, [Value; N]) -> Value,
    ) -> Result {
        let (ty, components) = self.alike(i.take()?, kind)?;
        self.define_numbers(i, ty, components.into_iter().map(|operands| each(ty, operands)))
    }

    pub(super) fn map_reals<const N: usize>(
        &mut self,
        i: Instruction,
        each: impl Fn([Real<'a>; N]) -> Real<'a>,
    ) -> Result {
        let e = self.e;
        self.map(i, Kind::Float, |ty, operands| each(operands.map(|value| e.real(ty, value))).value)
    }

    /// As `map`, for a result of booleans.
    pub(super) fn test<const N: usize>(
        &mut self,
        i: Instruction,
        kind: Kind,
        each: impl Fn(Type, [Value; N]) -> Value,
    ) -> Result {
        let (ty, components) = self.alike(i.take()?, kind)?;
        self.define_numbers(i, Type::Pred, components.into_iter().map(|operands| each(ty, operands)))
    }
}
