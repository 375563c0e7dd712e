//! A module's words as instructions, and those as text.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use rspirv::grammar::{INSTRUCTION_TABLE, Instruction as Grammar, OperandKind, OperandQuantifier};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;
use crate::error::{OrInvalid, Result, invalid, unsupported};

const HEADER_WORDS: usize = 5;
const MOST_WORDS: usize = 1 << 24;
const VERSIONS: RangeInclusive<u32> = 0x1_0000..=0x1_0600;
/// An instruction's text is cut off after this many operands, and a string after this many characters.
const MOST_SHOWN: usize = 60;

pub(crate) type Id = u32;

/// A module whose instructions are whole and known, and give each id once. Clones share it.
#[derive(Clone)]
pub struct Binary(Arc<Contents>);

struct Contents {
    words: Vec<u32>,
    starts: Vec<(&'static Grammar<'static>, usize)>,
    listing: OnceLock<Vec<String>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub op: Op,
    /// Its place in the module, from 1.
    pub number: u32,
    /// Either is 0 where it has none.
    pub ty: Id,
    pub id: Id,
    pub operands: &'a [u32],
}

impl Binary {
    pub fn parse(words: &[u32]) -> Result<Self> {
        let Some(&[magic, version, _, bound, _]) = words.first_chunk::<HEADER_WORDS>() else {
            return invalid(format!("{} bytes are too few for SPIR-V's header", 4 * words.len()));
        };
        if magic.swap_bytes() == MAGIC_NUMBER {
            return Self::parse(&Vec::from_iter(words.iter().map(|word| word.swap_bytes())));
        } else if magic != MAGIC_NUMBER {
            return invalid(format!("this is not SPIR-V: it begins with {magic:#010x}, not {MAGIC_NUMBER:#010x}"));
        } else if !VERSIONS.contains(&version) {
            return unsupported(format!("SPIR-V {}.{}", version >> 16, version >> 8 & 0xFF));
        } else if words.len() > MOST_WORDS {
            return unsupported(format!("a module of more than {} MiB", MOST_WORDS >> 18));
        }
        let binary =
            Self(Arc::new(Contents { words: words.to_vec(), starts: split(words)?, listing: OnceLock::new() }));
        let mut defined = FxHashSet::default();
        for (instruction, (grammar, _)) in binary.instructions().zip(&binary.0.starts) {
            let is_new = (1..bound).contains(&instruction.id) && defined.insert(instruction.id);
            if has(grammar, OperandKind::IdResult) && !is_new {
                return invalid(format!("its id is given twice, or is not within the header's bound of {bound}"))
                    .map_err(|error| instruction.blame(error));
            }
        }
        Ok(binary)
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        (1..).zip(&self.0.starts).map(|(number, &(grammar, start))| {
            let mut operands = &self.0.words[start + 1..start + (self.0.words[start] >> 16) as usize];
            let [ty, id] = [OperandKind::IdResultType, OperandKind::IdResult].map(|kind| {
                if has(grammar, kind) { *operands.split_off_first().expect("they were counted") } else { 0 }
            });
            Instruction { op: grammar.opcode, number, ty, id, operands }
        })
    }

    pub(crate) fn lines(&self, numbers: RangeInclusive<u32>) -> Vec<(u32, &str)> {
        let listing = self.0.listing.get_or_init(|| self.instructions().map(|it| it.to_string()).collect());
        let numbers = *numbers.start().max(&1)..=(*numbers.end()).min(listing.len() as u32);
        numbers.map(|number| (number, listing[number as usize - 1].as_str())).collect()
    }
}

fn has(grammar: &Grammar, kind: OperandKind) -> bool {
    grammar.operands.iter().take(2).any(|operand| operand.kind == kind)
}

fn split(words: &[u32]) -> Result<Vec<(&'static Grammar<'static>, usize)>> {
    let (mut starts, mut start, mut known) = (Vec::new(), HEADER_WORDS, FxHashMap::default());
    while let Some(&first) = words.get(start) {
        let (length, opcode) = ((first >> 16) as usize, first & 0xFFFF);
        let refuse =
            |cause| invalid(format!("instruction {} of the SPIR-V, at word {start}, {cause}", starts.len() + 1));
        let Some(grammar) = *known.entry(opcode).or_insert_with(|| INSTRUCTION_TABLE.lookup_opcode(opcode)) else {
            return refuse(format!("has the unknown opcode {opcode}"));
        };
        let needed = 1 + grammar.operands.iter().filter(|it| it.quantifier == OperandQuantifier::One).count();
        if length < needed {
            return refuse(format!("has {length} words, and Op{} needs {needed}", grammar.opname));
        } else if start + length > words.len() {
            return refuse("is cut off by the module's end".into());
        }
        starts.push((grammar, start));
        start += length;
    }
    Ok(starts)
}

impl<'a> Instruction<'a> {
    pub fn operand(&self, place: usize) -> Result<u32> {
        self.operands.get(place).copied().or_invalid("it has too few operands")
    }

    /// The first ones.
    pub fn take<const N: usize>(&self) -> Result<[u32; N]> {
        self.operands.first_chunk().copied().or_invalid("it has too few operands")
    }

    pub fn from(&self, place: usize) -> &'a [u32] {
        self.operands.get(place..).unwrap_or_default()
    }

    /// The string at that place, and the operands after it.
    pub fn string(&self, place: usize) -> (String, &'a [u32]) {
        let bytes = self.from(place).iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
        let bytes = Vec::from_iter(bytes);
        (String::from_utf8_lossy(&bytes).into_owned(), self.from(place + bytes.len() / 4 + 1))
    }

    /// Adds the place to an error.
    pub fn blame(&self, error: Error) -> Error {
        Error { message: format!("{}, at instruction {} of the SPIR-V: `{self}`", error.message, self.number), ..error }
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use OperandKind::*;
        if self.id != 0 {
            write!(f, "%{} = ", self.id)?;
        }
        write!(f, "Op{:?}", self.op)?;
        if self.ty != 0 {
            write!(f, " %{}", self.ty)?;
        }
        let listed =
            INSTRUCTION_TABLE.get(self.op).operands.iter().filter(|it| !matches!(it.kind, IdResultType | IdResult));
        let mut kinds = listed.flat_map(|it| {
            std::iter::repeat_n(it.kind, if it.quantifier == OperandQuantifier::ZeroOrMore { MOST_SHOWN } else { 1 })
        });
        for (place, word) in self.operands.iter().enumerate().take(MOST_SHOWN) {
            match kinds.next() {
                Some(LiteralString) => {
                    return write!(f, " {:?}", String::from_iter(self.string(place).0.chars().take(MOST_SHOWN)));
                }
                Some(IdRef | IdScope | IdMemorySemantics | PairIdRefIdRef) => write!(f, " %{word}")?,
                _ => write!(f, " {word}")?,
            }
        }
        Ok(())
    }
}
