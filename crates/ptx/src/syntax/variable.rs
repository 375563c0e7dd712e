//! Declarations of variables, registers and parameters.

use super::cursor::Cursor;
use super::expression::MAX_NESTING;
use super::lexer::Token;
use super::{InitialAddress, Ty};
use crate::source::{Result, invalid};

const MAX_ALIGNMENT: u32 = 1 << 23;
const MAX_GLOBAL_BYTES: u64 = 1 << 40;
/// Addresses in the other spaces have 32 bits.
const MAX_WINDOW_BYTES: u64 = 1 << 30;
/// Outside the register space, each name of `x<N>` is a variable of its own.
const MAX_NUMBERED_VARIABLES: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StateSpace {
    Reg,
    Param,
    Local,
    Shared,
    Global,
    Const,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linkage {
    /// Only its own file sees it.
    Private,
    Extern,
    Visible,
    Weak,
    Common,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub at: u32,
    pub linkage: Linkage,
    pub space: StateSpace,
    pub ty: Ty,
    /// More than 1 for a vector.
    pub lanes: u32,
    pub align: u32,
    /// 0 for an array whose length is left open.
    pub size: u64,
    /// The `N` of a register's `name<N>`.
    pub numbered: Option<u32>,
    pub managed: bool,
    /// It is a texture, sampler or surface reference.
    pub opaque: bool,
    pub initial: Vec<u8>,
    pub addresses: Vec<InitialAddress>,
}

impl Variable {
    pub fn element_bytes(&self) -> u32 {
        self.ty.bytes() * self.lanes
    }
}

impl Cursor<'_> {
    pub fn linkage(&mut self) -> Linkage {
        let linkage = match self.token {
            Token::Dot("extern") => Linkage::Extern,
            Token::Dot("visible") => Linkage::Visible,
            Token::Dot("weak") => Linkage::Weak,
            Token::Dot("common") => Linkage::Common,
            _ => return Linkage::Private,
        };
        self.advance();
        linkage
    }

    /// A declaration of one or more variables, from its state space to its semicolon.
    pub fn variables(&mut self, linkage: Linkage) -> Result<Vec<Variable>> {
        let common = self.qualifiers(linkage)?;
        let mut variables = Vec::new();
        for variable in self.separated(|cursor| cursor.declarator(common.clone()))? {
            if variable.size == 0 && linkage != Linkage::Extern && variable.space != StateSpace::Param {
                return invalid(variable.at, format!("`{}` needs a length, as it is not `.extern`", variable.name));
            }
            match variable.numbered.filter(|_| variable.space != StateSpace::Reg) {
                Some(count) if count > MAX_NUMBERED_VARIABLES => {
                    return invalid(variable.at, format!("at most {MAX_NUMBERED_VARIABLES} variables can be numbered"));
                }
                Some(count) => variables.extend((0..count).map(|number| Variable {
                    name: format!("{}{number}", variable.name),
                    numbered: None,
                    ..variable.clone()
                })),
                None => variables.push(variable),
            }
        }
        self.mark(";")?;
        Ok(variables)
    }

    pub fn parameter(&mut self) -> Result<Variable> {
        if !matches!(self.token, Token::Dot("param" | "reg")) {
            return self.expected("`.param` or `.reg`");
        }
        let common = self.qualifiers(Linkage::Private)?;
        let parameter = self.declarator(common)?;
        match parameter.numbered {
            Some(_) => invalid(parameter.at, "a parameter cannot be numbered"),
            None => Ok(parameter),
        }
    }

    /// What stands before the names.
    fn qualifiers(&mut self, linkage: Linkage) -> Result<Variable> {
        let at = self.at;
        let space = match self.token {
            Token::Dot("reg") => StateSpace::Reg,
            Token::Dot("param") => StateSpace::Param,
            Token::Dot("local") => StateSpace::Local,
            Token::Dot("shared") => StateSpace::Shared,
            Token::Dot("global" | "tex") => StateSpace::Global,
            Token::Dot("const") => StateSpace::Const,
            _ => return self.expected("a declaration"),
        };
        let (mut ty, mut lanes, mut align, mut managed) = (None, 1, None, false);
        let mut opaque = self.token == Token::Dot("tex");
        self.advance();
        while let (Token::Dot(word), here) = (self.token, *self) {
            self.advance();
            match word {
                "align" => align = Some(self.alignment()?),
                "v2" => lanes = 2,
                "v4" => lanes = 4,
                "attribute" => managed |= self.attributes()?,
                "ptr" if space == StateSpace::Param => self.pointee()?,
                "texref" | "samplerref" | "surfref" => (ty, opaque) = (Some(Ty::U64), true),
                _ => match Ty::parse(word).filter(|found| found.is_fundamental() && ty.is_none()) {
                    None => return here.expected(if ty.is_none() { "a variable's type" } else { "a name" }),
                    found => ty = found,
                },
            }
        }
        let Some(ty) = ty else { return self.expected("a variable's type") };
        if ty == Ty::Pred && (space != StateSpace::Reg || lanes > 1) {
            return invalid(at, "a predicate must be a scalar register");
        }
        let size = ty.bytes() * lanes;
        let (name, initial, addresses) = Default::default();
        let (align, size) = (align.unwrap_or(size), size.into());
        Ok(Variable {
            name,
            at,
            linkage,
            space,
            ty,
            lanes,
            align,
            size,
            numbered: None,
            managed,
            opaque,
            initial,
            addresses,
        })
    }

    fn alignment(&mut self) -> Result<u32> {
        let (start, align) = (*self, self.count()?);
        if !align.is_power_of_two() || align > MAX_ALIGNMENT {
            return start.expected(&format!("an alignment that is a power of two, up to {MAX_ALIGNMENT}"));
        }
        Ok(align)
    }

    /// What follows `.ptr` is a promise about the memory pointed to, which changes no result.
    fn pointee(&mut self) -> Result<()> {
        if let Token::Dot("global" | "shared" | "const" | "local") = self.token {
            self.advance();
        }
        if self.take_dot("align") {
            self.alignment()?;
        }
        Ok(())
    }

    /// The list after `.attribute`. Gives whether it says `.managed`.
    pub fn attributes(&mut self) -> Result<bool> {
        self.mark("(")?;
        let managed = self.list(")", |cursor| match cursor.take_dot("unified") {
            true => cursor.mark("(").and_then(|()| cursor.list(")", Self::integer)).map(|_| false),
            false if cursor.take_dot("managed") => Ok(true),
            false => cursor.expected("`.managed` or `.unified`"),
        })?;
        Ok(managed.contains(&true))
    }

    /// A name, with its dimensions and initialiser.
    fn declarator(&mut self, mut variable: Variable) -> Result<Variable> {
        let name = self.name()?;
        (variable.name, variable.at) = (name.text.to_owned(), name.at);
        if self.take_mark("<") {
            variable.numbered = Some(self.count()?);
            return self.mark(">").map(|()| variable);
        }
        let mut dimensions = Vec::new();
        while self.take_mark("[") {
            if variable.space == StateSpace::Reg {
                return invalid(name.at, "a register cannot be an array");
            }
            if dimensions.len() == MAX_NESTING as usize {
                return invalid(name.at, format!("an array has at most {MAX_NESTING} dimensions"));
            }
            dimensions.push(if self.token == Token::Mark("]") { 0 } else { self.integer()? as u64 });
            self.mark("]")?;
        }
        if self.take_mark("=") {
            self.initializer(&mut variable, &mut dimensions)?;
        }
        variable.size = dimensions.iter().fold(variable.size, |size, &length| size.saturating_mul(length));
        let limit = if variable.space == StateSpace::Global { MAX_GLOBAL_BYTES } else { MAX_WINDOW_BYTES };
        if variable.size > limit {
            return invalid(name.at, format!("`{}` is larger than the limit of {limit} bytes", name.text));
        }
        if variable.initial.len() as u64 > variable.size {
            return invalid(name.at, "only an array's first length can be left open");
        }
        Ok(variable)
    }
}
