//! An instruction in translation. Its modifiers are taken one by one, in any order; one left over is an error.

use smallvec::SmallVec;

use crate::source::{Problem, Result, invalid, unsupported};
use crate::syntax::{self, Name, Operand, Ty};

/// Types and modes that came after sm_90.
const OF_LATER_CHIPS: [&str; 12] = [
    "f32x2", "e2m1x2", "e2m3x2", "e3m2x2", "ue8m0x2", "e2m1x4", "e2m3x4", "e3m2x4", "e4m3x4", "e5m2x4", "rs", "cp_mask",
];

pub struct Instruction<'a> {
    written: &'a syntax::Instruction<'a>,
    remaining: SmallVec<[Name<'a>; 4]>,
}

impl<'a> Instruction<'a> {
    pub fn new(written: &'a syntax::Instruction<'a>) -> Self {
        Self { written, remaining: SmallVec::from_slice(&written.modifiers) }
    }

    pub fn opcode(&self) -> &'a str {
        self.written.opcode.text
    }

    /// Takes the first modifier that `recognise` gives something for.
    pub fn take<T>(&mut self, recognise: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (index, found) =
            self.remaining.iter().zip(0..).find_map(|(name, index)| Some((index, recognise(name.text)?)))?;
        self.remaining.remove(index);
        Some(found)
    }

    /// Looks for a modifier without taking it.
    pub fn has(&self, name: &str) -> bool {
        self.remaining.iter().any(|modifier| modifier.text == name)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.any_flag(&[name])
    }

    pub fn any_flag(&mut self, names: &[&str]) -> bool {
        self.take(|text| names.contains(&text).then_some(())).is_some()
    }

    pub fn require(&mut self, name: &str) -> Result<()> {
        self.choose(&[(name, ())])
    }

    pub fn pick<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take(|text| choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1))
    }

    /// As [`Instruction::pick`], where one must be there.
    pub fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        self.pick(choices).map_or_else(|| self.needs(choices.iter().map(|choice| choice.0)), Ok)
    }

    /// Takes the next type, which must be in one of the sets.
    pub fn ty(&mut self, sets: &[&[Ty]]) -> Result<Ty> {
        let allowed = sets.iter().copied().flatten();
        match self.take(Ty::parse) {
            Some(ty) if allowed.clone().any(|&one| one == ty) => Ok(ty),
            _ => self.needs(allowed.map(|ty| ty.name())),
        }
    }

    /// Whether the next type is a floating-point one.
    pub fn is_float(&self) -> bool {
        self.remaining.iter().find_map(|name| Ty::parse(name.text)).is_some_and(Ty::is_float)
    }

    /// The number of elements: 1 unless a modifier such as `.v4` is there.
    pub fn lanes(&mut self) -> usize {
        self.pick(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1)
    }

    pub fn all_operands(&self) -> &'a [Operand<'a>] {
        &self.written.operands
    }

    pub fn counted_operands(&self, least: usize, most: usize) -> Result<&'a [Operand<'a>]> {
        let count = self.written.operands.len();
        if (least..=most).contains(&count) {
            return Ok(&self.written.operands);
        }
        let wanted = if least == most { least.to_string() } else { format!("{least} to {most}") };
        self.invalid(&format!("takes {wanted} operand{}, not {count}", if most == 1 { "" } else { "s" }))
    }

    pub fn operands<const N: usize>(&self) -> Result<&'a [Operand<'a>; N]> {
        Ok(self.counted_operands(N, N)?.try_into().expect("they were counted"))
    }

    /// `N` operands, and perhaps one more.
    pub fn operands_and_optional<const N: usize>(&self) -> Result<(&'a [Operand<'a>; N], Option<&'a Operand<'a>>)> {
        let (first, rest) = self.counted_operands(N, N + 1)?.split_first_chunk().expect("they were counted");
        Ok((first, rest.first()))
    }

    fn spelling(&self) -> String {
        let words = std::iter::once(&self.written.opcode).chain(&self.written.modifiers);
        format!("`{:.120}`", words.map(|word| word.text).collect::<Vec<_>>().join("."))
    }

    fn needs<'n, T>(&self, names: impl Iterator<Item = &'n str>) -> Result<T> {
        let names: Vec<_> = names.map(|name| format!(".{name}")).collect();
        self.invalid(&format!("needs {}{}", if names.len() > 1 { "one of " } else { "" }, names.join(", ")))
    }

    /// The message follows the instruction's name.
    pub fn invalid<T>(&self, message: &str) -> Result<T> {
        invalid(self.written.opcode.at, format!("{} {message}", self.spelling()))
    }

    pub fn unsupported<T>(&self) -> Result<T> {
        unsupported(self.written.opcode.at, &self.spelling())
    }

    pub fn finish(&self) -> Result<()> {
        match self.remaining.first() {
            Some(extra) => invalid(extra.at, format!("`.{}` does not belong in {}", extra.text, self.spelling())),
            None => Ok(()),
        }
    }

    /// The problem to report instead, if a failed instruction is simply too new.
    pub fn blame_later_chips(&self) -> Option<Problem> {
        let is_later = self.written.modifiers.iter().any(|name| OF_LATER_CHIPS.contains(&name.text));
        self.unsupported::<()>().err().filter(|_| is_later)
    }
}
