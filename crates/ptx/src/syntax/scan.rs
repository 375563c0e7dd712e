//! Passes over a body quickly, and notes only what the linker must know of it.

use super::Variable;
use super::cursor::Cursor;
use super::lexer::Token;
use crate::source::Result;

#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// Where the opening brace is.
    pub at: u32,
    /// Those that outlive a call: shared, global and constant ones.
    pub variables: Vec<Variable>,
    /// The names that it may take the address of.
    pub mentions: Vec<String>,
}

impl Cursor<'_> {
    /// `is_function` says which names are worth a mention.
    pub fn outline(&mut self, is_function: impl Fn(&str) -> bool) -> Result<Outline> {
        let mut start = *self;
        // The scan can run far past a mistake, so the parser is asked for the place.
        self.scan(is_function).map_err(|problem| start.body().err().unwrap_or(problem))
    }

    fn scan(&mut self, is_function: impl Fn(&str) -> bool) -> Result<Outline> {
        let mut outline = Outline { at: self.at, ..Outline::default() };
        let mut depth = 0_u32;
        loop {
            match self.token {
                Token::Mark("{") => {
                    self.advance();
                    depth += 1;
                }
                Token::Mark("}") => {
                    self.advance();
                    depth -= 1;
                    if depth == 0 {
                        return Ok(outline);
                    }
                }
                Token::Mark("@") => drop(self.guard()?),
                Token::Dot("loc") => drop(self.loc()?),
                Token::Dot("shared" | "global" | "const" | "extern" | "visible" | "weak" | "common" | "tex") => {
                    let linkage = self.linkage();
                    outline.variables.extend(self.variables(linkage)?);
                }
                Token::Dot(
                    "reg" | "param" | "local" | "pragma" | "branchtargets" | "calltargets" | "callprototype",
                ) => {
                    self.skip_past(b';')?;
                }
                Token::Name(word) => {
                    self.advance();
                    if self.take_mark(":") {
                        continue;
                    }
                    // These are the instructions in which a function can stand for its address.
                    while matches!(word, "mov" | "st" | "selp") && !matches!(self.token, Token::Mark(";") | Token::End)
                    {
                        if let Token::Name(name) = self.token
                            && is_function(name)
                        {
                            outline.mentions.push(name.to_owned());
                        }
                        self.advance();
                    }
                    self.skip_past(b';')?;
                }
                _ => return self.expected("a statement or `}`"),
            }
        }
    }
}
