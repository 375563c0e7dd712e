//! Literals and constant expressions.

use super::cursor::Cursor;
use super::lexer::Token;
use crate::source::{Result, invalid};

pub const MAX_NESTING: u32 = 64;
pub const WARP_SIZE_NAME: &str = "WARP_SZ";
const WARP_SIZE: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer {
        bits: u64,
        unsigned: bool,
    },
    Double(f64),
    /// The bits of a `0f` literal, which takes part in no arithmetic.
    Single(u32),
}

impl Number {
    fn signed(bits: u64) -> Self {
        Self::Integer { bits, unsigned: false }
    }

    fn parse(text: &str) -> Option<Self> {
        let digits = |text: &str, radix| {
            let bare = text.strip_suffix('U').unwrap_or(text);
            let bits = u64::from_str_radix(bare, radix).ok()?;
            Some(Self::Integer { bits, unsigned: bare.len() < text.len() || bits > i64::MAX as u64 })
        };
        match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => digits(&text[2..], 16),
            [b'0', b'b' | b'B', ..] => digits(&text[2..], 2),
            [b'0', b'f' | b'F', ..] if text.len() == 10 => u32::from_str_radix(&text[2..], 16).ok().map(Self::Single),
            [b'0', b'd' | b'D', ..] if text.len() == 18 => {
                u64::from_str_radix(&text[2..], 16).ok().map(|bits| Self::Double(f64::from_bits(bits)))
            }
            bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => text.parse().ok().map(Self::Double),
            [b'0', ..] => digits(text, 8),
            _ => digits(text, 10),
        }
    }
}

impl Cursor<'_> {
    pub fn literal(&mut self) -> Result<Number> {
        let Token::Number(text) = self.token else { return self.expected("a number") };
        let Some(number) = Number::parse(text) else { return self.expected("a well-formed number within 64 bits") };
        self.advance();
        Ok(number)
    }

    /// A literal that fits 32 bits.
    pub fn count(&mut self) -> Result<u32> {
        let start = *self;
        match self.literal()? {
            Number::Integer { bits, .. } if bits <= u32::MAX.into() => Ok(bits as u32),
            _ => start.expected("a whole number within 32 bits"),
        }
    }

    pub fn integer(&mut self) -> Result<i64> {
        let start = *self;
        match self.expression()? {
            Number::Integer { bits, .. } => Ok(bits as i64),
            _ => start.expected("an integer"),
        }
    }

    /// The `+ 4` after a name, if it is there.
    pub fn offset(&mut self) -> Result<i64> {
        if self.take_mark("+") { self.integer() } else { Ok(0) }
    }

    pub fn expression(&mut self) -> Result<Number> {
        self.conditional(0)
    }

    fn conditional(&mut self, depth: u32) -> Result<Number> {
        let (at, condition) = (self.at, self.binary(1, depth)?);
        if !self.take_mark("?") {
            return Ok(condition);
        }
        let Number::Integer { bits, .. } = condition else { return invalid(at, "a condition must be an integer") };
        let first = self.conditional(depth + 1)?;
        self.mark(":")?;
        let second = self.conditional(depth + 1)?;
        Ok(if bits != 0 { first } else { second })
    }

    fn binary(&mut self, weakest: u8, depth: u32) -> Result<Number> {
        let mut left = self.unary(depth)?;
        while let (Token::Mark(operator), at) = (self.token, self.at)
            && let Some(strength) = strength(operator).filter(|&strength| strength >= weakest)
        {
            self.advance();
            let right = self.binary(strength + 1, depth + 1)?;
            left = match apply(operator, left, right) {
                Some(result) => result,
                None => return invalid(at, format!("`{operator}` has no value for these operands")),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, depth: u32) -> Result<Number> {
        let at = self.at;
        if depth > MAX_NESTING {
            return invalid(at, format!("the expression is nested more than {MAX_NESTING} deep"));
        }
        if self.take_name(WARP_SIZE_NAME) {
            return Ok(Number::signed(WARP_SIZE));
        }
        let Token::Mark(mut operator @ ("(" | "+" | "-" | "!" | "~")) = self.token else { return self.literal() };
        self.advance();
        if operator == "(" {
            let Token::Dot(cast @ ("s64" | "u64")) = self.token else {
                let inner = self.conditional(depth + 1)?;
                return self.mark(")").map(|()| inner);
            };
            self.advance();
            self.mark(")")?;
            operator = cast;
        }
        Ok(match (operator, self.unary(depth + 1)?) {
            ("+", number) => number,
            ("-", Number::Double(value)) => Number::Double(-value),
            ("-", Number::Integer { bits, unsigned }) => Number::Integer { bits: bits.wrapping_neg(), unsigned },
            ("!", Number::Integer { bits, .. }) => Number::signed((bits == 0).into()),
            ("~", Number::Integer { bits, .. }) => Number::Integer { bits: !bits, unsigned: true },
            ("s64" | "u64", Number::Integer { bits, .. }) => Number::Integer { bits, unsigned: operator == "u64" },
            _ => return invalid(at, format!("`{operator}` does not apply to this kind of number")),
        })
    }
}

fn strength(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

fn compare<T: PartialOrd>(operator: &str, a: T, b: T) -> Option<Number> {
    let holds = match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        ">" => a > b,
        "<=" => a <= b,
        ">=" => a >= b,
        _ => return None,
    };
    Some(Number::signed(holds.into()))
}

fn apply(operator: &str, left: Number, right: Number) -> Option<Number> {
    match (left, right) {
        (Number::Double(a), Number::Double(b)) => Some(Number::Double(match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" => a / b,
            _ => return compare(operator, a, b),
        })),
        (Number::Integer { bits: a, unsigned: left_unsigned }, Number::Integer { bits: b, unsigned }) => {
            let unsigned = if matches!(operator, "<<" | ">>") { left_unsigned } else { left_unsigned || unsigned };
            let widen = |bits: u64| if unsigned { i128::from(bits) } else { i128::from(bits as i64) };
            let bits = match operator {
                "+" => a.wrapping_add(b),
                "-" => a.wrapping_sub(b),
                "*" => a.wrapping_mul(b),
                "/" => widen(a).checked_div(widen(b))? as u64,
                // The manual has the remainder read its operands as unsigned, unlike C.
                "%" => return a.checked_rem(b).map(Number::signed),
                "<<" => a.wrapping_shl(b as u32),
                ">>" => (widen(a) >> (b % 64)) as u64,
                "&" => a & b,
                "|" => a | b,
                "^" => a ^ b,
                "&&" => return Some(Number::signed((a != 0 && b != 0).into())),
                "||" => return Some(Number::signed((a != 0 || b != 0).into())),
                _ => return compare(operator, widen(a), widen(b)),
            };
            Some(Number::Integer { bits, unsigned })
        }
        _ => None,
    }
}
