//! A variable's initial value.

use super::cursor::Cursor;
use super::expression::WARP_SIZE_NAME;
use super::lexer::Token;
use super::{Linkage, Number, StateSpace, Ty, Variable};
use crate::source::{Result, invalid};

/// Bytes of an initialiser that hold `(address of name + addend) >> shift`.
#[derive(Clone, Debug)]
pub(crate) struct InitialAddress {
    pub name: String,
    pub at: u32,
    pub generic: bool,
    pub addend: i64,
    pub offset: u64,
    pub bytes: u8,
    pub shift: u8,
}

impl Cursor<'_> {
    /// Fills in the value, and the first dimension if that was left open.
    pub fn initializer(&mut self, variable: &mut Variable, dimensions: &mut [u64]) -> Result<()> {
        if variable.opaque {
            return self.mark("{").and_then(|()| self.skip_past(b'}'));
        }
        if !matches!(variable.space, StateSpace::Global | StateSpace::Const) || variable.linkage == Linkage::Extern {
            return invalid(self.at, "only a `.global` or `.const` definition takes an initial value");
        }
        let lanes = Some(variable.lanes.into()).filter(|&lanes| lanes > 1);
        let levels: Vec<u64> = dimensions.iter().copied().chain(lanes).collect();
        let length = self.braced(variable, &levels)?;
        if let Some(open @ 0) = dimensions.first_mut() {
            *open = length;
        }
        Ok(())
    }

    /// Gives the number of entries. As in ptxas, a short inner list is not padded: the next one follows at once.
    fn braced(&mut self, variable: &mut Variable, levels: &[u64]) -> Result<u64> {
        let [length, inner @ ..] = levels else { return self.element(variable).map(|()| 1) };
        let at = self.at;
        self.mark("{")?;
        let entries = self.list("}", |cursor| cursor.braced(variable, inner).map(drop))?.len() as u64;
        if *length != 0 && entries > *length {
            return invalid(at, format!("there are {entries} values for {length} places"));
        }
        Ok(entries)
    }

    fn element(&mut self, variable: &mut Variable) -> Result<()> {
        let (at, ty) = (self.at, variable.ty);
        let shift = self.byte_mask()?;
        let bits = if matches!(self.token, Token::Name(name) if name != WARP_SIZE_NAME) {
            if ty.is_float() || shift.is_none() && !matches!(ty.bits(), 32 | 64) {
                return invalid(at, format!("an address does not fit a `{ty}`"));
            }
            let (offset, bytes) = (variable.initial.len() as u64, if shift.is_some() { 1 } else { ty.bytes() as u8 });
            variable.addresses.push(self.address(offset, bytes, shift.unwrap_or(0))?);
            0
        } else {
            match (self.expression()?, ty) {
                (Number::Integer { bits, .. }, _) if !ty.is_float() => shift.map_or(bits, |shift| bits >> shift & 0xff),
                (Number::Single(bits), Ty::F32 | Ty::B32 | Ty::F64 | Ty::B64) => bits.into(),
                (Number::Double(value), Ty::F32 | Ty::B32) => (value as f32).to_bits().into(),
                (Number::Double(value), Ty::F64 | Ty::B64) => value.to_bits(),
                _ => return invalid(at, format!("this kind of number cannot initialise a `{ty}`")),
            }
        };
        variable.initial.extend_from_slice(&u128::from(bits).to_le_bytes()[..ty.bytes() as usize]);
        if shift.is_some() { self.mark(")") } else { Ok(()) }
    }

    /// The opening of `0xff00(…)`, which picks one byte. Gives its shift.
    fn byte_mask(&mut self) -> Result<Option<u8>> {
        if !matches!(self.token, Token::Number(text) if text.len() > 2) || self.following() != Token::Mark("(") {
            return Ok(None);
        }
        let (start, mask) = (*self, self.literal()?);
        let picks = |shift: &u8| matches!(mask, Number::Integer { bits, .. } if bits == 0xff << shift);
        let Some(shift) = (0..64).step_by(8).find(picks) else { return start.expected("a mask of one whole byte") };
        self.advance();
        Ok(Some(shift))
    }

    fn address(&mut self, offset: u64, bytes: u8, shift: u8) -> Result<InitialAddress> {
        let mut name = self.name()?;
        let generic = name.text == "generic" && self.take_mark("(");
        if generic {
            name = self.name()?;
            self.mark(")")?;
        }
        let addend = self.offset()?;
        Ok(InitialAddress { name: name.text.to_owned(), at: name.at, generic, addend, offset, bytes, shift })
    }
}
