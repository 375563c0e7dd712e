//! Address operands, and the addresses of variables.

use warploom_ir::op::{AddressOp, IntOp};
use warploom_ir::op::{Op, Symbol};
use warploom_ir::{Class, Space, Type, Value};

use super::Translator;
use super::parameters::{Parameter, Storage};
use super::scopes::Binding;
use crate::link::Global;
use crate::source::{Result, invalid, unsupported};
use crate::syntax::{Form, Number, Operand, Reference, Ty};

pub const GLOBAL: &[(&str, Space)] = &[("global", Space::Global)];
pub const OWN_SHARED: &[(&str, Space)] = &[("shared", Space::Shared), ("shared::cta", Space::Shared)];
pub const SHARED: &[(&str, Space)] = &[OWN_SHARED[0], OWN_SHARED[1], ("shared::cluster", Space::Cluster)];
pub const GLOBAL_OR_SHARED: &[(&str, Space)] = &[GLOBAL[0], SHARED[0], SHARED[1], SHARED[2]];
pub const ANY_SPACE: &[(&str, Space)] = &[
    GLOBAL[0],
    SHARED[0],
    SHARED[1],
    SHARED[2],
    ("local", Space::Local),
    ("const", Space::Constant),
    ("param", Space::Param),
    ("param::entry", Space::Param),
];

#[derive(Clone, Copy)]
pub struct Address {
    pub space: Space,
    pub base: Value,
    pub offset: i64,
}

/// A variable's address, with how it was declared.
pub struct Named {
    pub address: Address,
    /// `Param` for a device function's parameter, although that lies in `Local`.
    pub declared: Space,
}

impl Named {
    /// Whether an instruction on `space` may name it.
    pub fn lies_in(&self, space: Space) -> bool {
        space == Space::Generic || space == self.declared || (space, self.declared) == (Space::Cluster, Space::Shared)
    }
}

fn is_wide(space: Space) -> bool {
    matches!(space, Space::Generic | Space::Global)
}

impl<'a> Translator<'a> {
    /// The address of `name`, `name+offset` or `name[index]`, unless the operand names no variable.
    /// It has the class given, or else the narrowest that its space allows.
    pub(super) fn named(&mut self, operand: &Operand<'a>, class: Option<Class>) -> Result<Option<Named>> {
        let (at, name, offset, index) = match &operand.form {
            &Form::Name(Reference { name, offset, selector: None, not: false, minus: false, .. }) => {
                (operand.at, name, offset, None)
            }
            Form::Element(name, index) => (operand.at, *name, 0, Some(index)),
            _ => return Ok(None),
        };
        let binding = self.lookup(name, at)?;
        let (symbol, space, element_bytes) = match binding {
            Binding::Global(Global::Variable { id, space, element_bytes }) => {
                (Some(Symbol::Variable(id)), space, element_bytes)
            }
            Binding::Local { id, element_bytes }
            | Binding::Parameter(Parameter { storage: Storage::Memory(id), element_bytes, .. }) => {
                (Some(Symbol::Local(id)), Space::Local, element_bytes)
            }
            Binding::KernelParameter { element_bytes, .. } => (None, Space::Param, element_bytes),
            Binding::Parameter(_) => {
                return invalid(at, format!("`{name}` is a parameter; use `ld.param` or `st.param`"));
            }
            Binding::Global(Global::Opaque) => return unsupported(at, "a texture, sampler or surface reference"),
            Binding::Global(Global::Undefined) => return Err(self.program.undefined(name, at)),
            _ => return Ok(None),
        };
        let class = class.unwrap_or(if is_wide(space) { Class::Wide } else { Class::Word });
        if is_wide(space) && class != Class::Wide {
            return invalid(at, format!("the address of `{name}` has 64 bits"));
        }
        let base = match (symbol, binding) {
            (Some(symbol), _) => self.value(Op::AddressOf(symbol), &[], class),
            (_, Binding::KernelParameter { offset, .. }) => self.builder.constant(class, offset.into()),
            _ => unreachable!("only a kernel's parameter has no symbol"),
        };
        let mut address = Address { space, base, offset };
        if let Some(index) = index {
            self.index(&mut address, index, element_bytes)?;
        }
        Ok(Some(Named { address, declared: if let Binding::Parameter(_) = binding { Space::Param } else { space } }))
    }

    fn index(&mut self, address: &mut Address, index: &Operand<'a>, element_bytes: u32) -> Result<()> {
        if let Form::Number(Number::Integer { bits, .. }) = index.form {
            address.offset = bits.wrapping_mul(element_bytes.into()) as i64;
            return Ok(());
        }
        let (class, ty) = (self.builder.class(address.base), self.integer_type(index)?);
        let wanted = if class == Class::Wide { Type::U64 } else { Type::U32 };
        let (index, size) = (self.read(index, ty)?, self.builder.constant(class, element_bytes.into()));
        let index = self.convert(wanted, ty.ir(), index);
        address.base = self.int(IntOp::MadLow, wanted, &[index, size, address.base]);
        Ok(())
    }

    /// The type of a register that holds an address or an index.
    fn integer_type(&self, operand: &Operand<'a>) -> Result<Ty> {
        if let Form::Name(reference) = operand.form
            && let Binding::Register(register) = self.lookup(reference.name, operand.at)?
            && !register.ty.is_float()
            && (8..=64).contains(&register.ty.bits())
        {
            return Ok(register.ty);
        }
        invalid(operand.at, "expected a variable or an integer register")
    }

    /// Whether the brackets hold a register of fewer than 64 bits.
    pub(super) fn is_narrow(&self, operand: &Operand<'a>) -> bool {
        let Form::Bracket(parts) = &operand.form else { return false };
        parts.iter().any(|part| self.integer_type(part).is_ok_and(|ty| ty.bits() < 64))
    }

    /// The operand in brackets. Where it names a variable, the address has that variable's own space.
    pub(super) fn address(&mut self, operand: &Operand<'a>, space: Space) -> Result<Address> {
        let inner = match &operand.form {
            Form::Bracket(parts) if parts.len() == 1 => &parts[0],
            Form::Element(..) => operand,
            _ => return invalid(operand.at, "expected an address in brackets"),
        };
        if let Some(named) = self.named(inner, None)? {
            if !named.lies_in(space) {
                return invalid(inner.at, "the variable is not in the instruction's state space");
            }
            return Ok(named.address);
        }
        let reference = match inner.form {
            Form::Number(Number::Integer { bits, .. }) if space == Space::Local => {
                return Ok(Address { space, base: self.word(0), offset: bits as i64 });
            }
            Form::Name(reference) => reference,
            _ => return invalid(inner.at, "expected a variable or a register, perhaps with `+` and an offset"),
        };
        let ty = self.integer_type(inner)?;
        if is_wide(space) && ty.bits() != 64 {
            return invalid(inner.at, format!("`{}` is too narrow: this address has 64 bits", reference.name));
        }
        let mut base =
            self.read(&Operand { at: inner.at, form: Form::Name(Reference { offset: 0, ..reference }) }, ty)?;
        if ty.bits() < 32 {
            base = self.convert(Type::U32, ty.ir(), base);
        }
        Ok(Address { space, base, offset: reference.offset })
    }

    /// The address as one value in `space`, for an operation that has no offset of its own.
    pub(super) fn pointer(&mut self, operand: &Operand<'a>, space: Space) -> Result<Value> {
        let address = self.address(operand, space)?;
        let pointer = self.displace(address.base, address.offset);
        Ok(match address.space {
            own if space == Space::Generic && own != space => {
                self.value(Op::Address(AddressOp::ToGeneric(own)), &[pointer], Class::Wide)
            }
            _ => pointer,
        })
    }

    /// A base, and an offset that fits an access.
    pub(super) fn base_and_offset(&mut self, address: Address) -> (Value, i32) {
        match i32::try_from(address.offset) {
            Ok(offset) => (address.base, offset),
            Err(_) => (self.displace(address.base, address.offset), 0),
        }
    }
}
