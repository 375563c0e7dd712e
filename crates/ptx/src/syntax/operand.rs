//! An instruction's operands.

use super::cursor::Cursor;
use super::expression::WARP_SIZE_NAME;
use super::lexer::Token;
use super::{Name, Number};
use crate::source::Result;

#[derive(Clone, Debug)]
pub(crate) struct Operand<'a> {
    pub at: u32,
    pub form: Form<'a>,
}

#[derive(Clone, Debug)]
pub(crate) enum Form<'a> {
    Name(Reference<'a>),
    Number(Number),
    /// `_`
    Sink,
    /// `array[index]`
    Element(&'a str, Box<Operand<'a>>),
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `[address]`, or an image's `[handle, coordinates]`.
    Bracket(Vec<Operand<'a>>),
    /// A call's `(a, b)`.
    List(Vec<Operand<'a>>),
    /// `a|b`
    Pair(Box<[Operand<'a>; 2]>),
}

/// A name with what may be attached to it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reference<'a> {
    pub name: &'a str,
    /// The `x` of `%tid.x`, or the `b1` of `a.b1`.
    pub selector: Option<&'a str>,
    pub offset: i64,
    /// `!name`
    pub not: bool,
    /// `-name`
    pub minus: bool,
    /// It stands in braces, where only a register's width is checked.
    pub in_vector: bool,
}

impl<'a> Operand<'a> {
    pub fn named(name: Name<'a>) -> Self {
        Self { at: name.at, form: Form::Name(Reference { name: name.text, ..Reference::default() }) }
    }

    /// The name, if nothing is attached to it.
    pub fn plain_name(&self) -> Option<&'a str> {
        match self.form {
            Form::Name(Reference { name, selector: None, offset: 0, not: false, minus: false, .. }) => Some(name),
            _ => None,
        }
    }

    /// The two sides of `a|b`, or the operand alone.
    pub fn sides(&self) -> (&Self, Option<&Self>) {
        match &self.form {
            Form::Pair(pair) => (&pair[0], Some(&pair[1])),
            _ => (self, None),
        }
    }
}

fn is_name(token: Token) -> bool {
    matches!(token, Token::Name(name) if name != WARP_SIZE_NAME)
}

impl<'a> Cursor<'a> {
    pub fn operand(&mut self, in_call: bool) -> Result<Operand<'a>> {
        let at = self.at;
        if self.take_mark("[") {
            let parts = self.list("]", Self::vector_or_scalar)?;
            self.take_dot("unified");
            return Ok(Operand { at, form: Form::Bracket(parts) });
        }
        if in_call && self.take_mark("(") {
            return Ok(Operand { at, form: Form::List(self.list(")", |cursor| cursor.scalar(false))?) });
        }
        let first = self.vector_or_scalar()?;
        if let Some(array) = first.plain_name()
            && self.take_mark("[")
        {
            let index = self.scalar(false)?;
            return self.mark("]").map(|()| Operand { at, form: Form::Element(array, Box::new(index)) });
        }
        if self.take_mark("|") {
            return Ok(Operand { at, form: Form::Pair(Box::new([first, self.scalar(false)?])) });
        }
        Ok(first)
    }

    fn vector_or_scalar(&mut self) -> Result<Operand<'a>> {
        let at = self.at;
        if self.take_mark("{") {
            return Ok(Operand { at, form: Form::Vector(self.list("}", |cursor| cursor.scalar(true))?) });
        }
        self.scalar(false)
    }

    fn scalar(&mut self, in_vector: bool) -> Result<Operand<'a>> {
        let at = self.at;
        let form = match self.token {
            Token::Name("_") => {
                self.advance();
                Form::Sink
            }
            Token::Mark("!" | "-") if is_name(self.following()) => Form::Name(self.reference(in_vector)?),
            token if is_name(token) => Form::Name(self.reference(in_vector)?),
            Token::Name(_) | Token::Number(_) | Token::Mark("(" | "+" | "-" | "!" | "~") => {
                Form::Number(self.expression()?)
            }
            _ => return self.expected("an operand"),
        };
        Ok(Operand { at, form })
    }

    fn reference(&mut self, in_vector: bool) -> Result<Reference<'a>> {
        let (not, minus) = (self.take_mark("!"), self.take_mark("-"));
        let name = self.name()?.text;
        let mut selector = None;
        if let Token::Dot(word) = self.token {
            selector = Some(word);
            self.advance();
        }
        Ok(Reference { name, selector, offset: self.offset()?, not, minus, in_vector })
    }
}
