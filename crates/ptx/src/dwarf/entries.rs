//! The tree of entries, with the attributes that matter here.

use std::ops::Range;

use gimli::{AttributeValue, DwAte, DwOp, DwTag, EndianSlice, LittleEndian, RawLocListEntry, Reader, UnitHeader};
use rustc_hash::FxHashMap;
use warploom_ir::Space;

use super::assemble::Assembled;
use crate::link::File;

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

/// Damaged entries may refer to each other in a circle.
pub(super) const LONGEST_CHAIN: usize = 256;
/// PTX's numbers for the spaces whose addresses differ from generic ones.
const ADDRESS_CLASSES: [(u64, Space); 2] = [(4, Space::Constant), (8, Space::Shared)];

/// Entries are named by their offsets in `.debug_info`.
#[derive(Default)]
pub(crate) struct Dwarf {
    entries: FxHashMap<usize, Entry>,
    /// The functions that have code, each with its first line, in that order.
    pub(super) functions: Vec<(u64, usize)>,
    pub(super) globals: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Entry {
    pub tag: Option<DwTag>,
    pub children: Vec<usize>,
    pub name: Option<String>,
    pub ty: Option<usize>,
    /// The entry that has its name and its type.
    pub origin: Option<usize>,
    /// Of the PTX.
    pub lines: Range<u64>,
    pub homes: Vec<(Range<u64>, Home)>,
    pub encoding: Option<DwAte>,
    /// Of a pointer that is not generic.
    pub space: Option<Space>,
    pub bytes: u64,
    /// An array's length, an enumerator's value, or a member's offset.
    pub number: u64,
    pub bit_size: u64,
    /// From the highest bit.
    pub bit_offset: u64,
    pub call_file: u32,
    pub call_line: u32,
}

#[derive(Clone)]
pub(super) enum Home {
    Register(String),
    Symbol(String, u64),
    Constant(u64),
}

impl Dwarf {
    pub(super) fn read(file: &File) -> Self {
        let mut dwarf = Self::default();
        let Some(assembled) = file.unit.debug.then(|| Assembled::new(file)).flatten() else { return dwarf };
        let mut units = gimli::DebugInfo::new(assembled.section("debug_info"), LittleEndian).units();
        while let Ok(Some(unit)) = units.next() {
            dwarf.read_unit(&assembled, &unit).ok();
        }
        dwarf.functions.sort_unstable();
        dwarf
    }

    fn read_unit<'a>(&mut self, assembled: &'a Assembled, unit: &UnitHeader<Bytes<'a>>) -> gimli::Result<()> {
        let abbreviations =
            unit.abbreviations(&gimli::DebugAbbrev::new(assembled.section("debug_abbrev"), LittleEndian))?;
        let (mut cursor, mut path) = (unit.entries(&abbreviations), Vec::new());
        while let Some((descent, read)) = cursor.next_dfs()? {
            let (key, mut entry) = (key_of(unit, read.offset()), Entry { tag: Some(read.tag()), ..Entry::default() });
            let mut attributes = read.attrs();
            while let Some(attribute) = attributes.next()? {
                entry.take(&attribute, assembled, unit);
            }
            path.truncate(path.len().saturating_add_signed(descent - 1));
            let parent = path.last().and_then(|parent| self.entries.get_mut(parent));
            let is_outside = parent.is_none_or(|parent| {
                parent.children.push(key);
                matches!(parent.tag, Some(gimli::DW_TAG_compile_unit | gimli::DW_TAG_namespace))
            });
            match read.tag() {
                gimli::DW_TAG_subprogram if !entry.lines.is_empty() => self.functions.push((entry.lines.start, key)),
                gimli::DW_TAG_variable if is_outside => self.globals.push(key),
                _ => {}
            }
            self.entries.insert(key, entry);
            path.push(key);
        }
        Ok(())
    }

    pub(super) fn get(&self, key: usize) -> Option<&Entry> {
        self.entries.get(&key)
    }

    pub(super) fn children<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        entry.children.iter().filter_map(|&key| self.get(key))
    }

    /// An attribute of an entry, or else of its origin.
    pub(super) fn inherited<'a, T>(
        &'a self,
        entry: &'a Entry,
        attribute: impl Fn(&'a Entry) -> Option<T>,
    ) -> Option<T> {
        std::iter::successors(Some(entry), |entry| self.get(entry.origin?)).take(LONGEST_CHAIN).find_map(attribute)
    }
}

fn key_of(unit: &UnitHeader<Bytes>, offset: gimli::UnitOffset) -> usize {
    unit.offset().as_debug_info_offset().map_or(0, |start| start.0).wrapping_add(offset.0)
}

impl Entry {
    fn take<'a>(
        &mut self,
        attribute: &gimli::Attribute<Bytes<'a>>,
        assembled: &'a Assembled,
        unit: &UnitHeader<Bytes>,
    ) {
        let value = attribute.value();
        let signed = || attribute.sdata_value().map(i64::cast_unsigned);
        let number = attribute.udata_value().or_else(signed).unwrap_or(0);
        let reference = match value {
            AttributeValue::UnitRef(offset) => Some(key_of(unit, offset)),
            AttributeValue::DebugInfoRef(offset) => Some(offset.0),
            _ => None,
        };
        match (attribute.name(), value) {
            (gimli::DW_AT_name, _) => {
                let strings = gimli::DebugStr::new(assembled.section("debug_str"), LittleEndian);
                self.name = attribute.string_value(&strings).map(|name| name.to_string_lossy().into_owned());
            }
            (gimli::DW_AT_type, _) => self.ty = reference,
            (gimli::DW_AT_abstract_origin | gimli::DW_AT_specification, _) => self.origin = reference,
            (gimli::DW_AT_low_pc, AttributeValue::Addr(line)) => self.lines.start = line,
            (gimli::DW_AT_high_pc, AttributeValue::Addr(line)) => self.lines.end = line,
            (gimli::DW_AT_encoding, AttributeValue::Encoding(encoding)) => self.encoding = Some(encoding),
            (gimli::DW_AT_address_class, AttributeValue::AddressClass(class)) => {
                self.space = ADDRESS_CLASSES.iter().find(|known| known.0 == class.0).map(|known| known.1);
            }
            (gimli::DW_AT_byte_size, _) => self.bytes = number,
            (gimli::DW_AT_bit_size, _) => self.bit_size = number,
            (gimli::DW_AT_bit_offset, _) => self.bit_offset = number,
            (gimli::DW_AT_call_file, _) => self.call_file = number as u32,
            (gimli::DW_AT_call_line, _) => self.call_line = number as u32,
            (gimli::DW_AT_upper_bound, _) => self.number = number.wrapping_add(1),
            (gimli::DW_AT_const_value, AttributeValue::Block(_)) => {}
            (gimli::DW_AT_const_value, _) => {
                (self.number, self.homes) = (number, vec![(0..u64::MAX, Home::Constant(number))])
            }
            (gimli::DW_AT_data_member_location, AttributeValue::Exprloc(code)) => {
                self.number = added(code.0).unwrap_or(0)
            }
            (gimli::DW_AT_count | gimli::DW_AT_data_member_location, _) => self.number = number,
            (gimli::DW_AT_location, AttributeValue::Exprloc(code)) => {
                self.homes.extend(home(code.0, assembled).map(|home| (0..u64::MAX, home)));
            }
            (gimli::DW_AT_location, _) => {
                // DWARF 2 gives a list's offset as a plain number.
                let offset =
                    attribute.raw_value().udata_value().map(|offset| offset as usize).or(attribute.offset_value());
                self.homes = offset.and_then(|offset| listed_homes(offset, assembled, unit).ok()).unwrap_or_default();
            }
            _ => {}
        }
    }
}

fn listed_homes(
    offset: usize,
    assembled: &Assembled,
    unit: &UnitHeader<Bytes>,
) -> gimli::Result<Vec<(Range<u64>, Home)>> {
    let section = gimli::DebugLoc::new(assembled.section("debug_loc"), LittleEndian);
    let lists = gimli::LocationLists::new(section, gimli::DebugLocLists::new(&[], LittleEndian));
    let (mut list, mut homes) = (lists.raw_locations(gimli::LocationListsOffset(offset), unit.encoding())?, Vec::new());
    while let Some(RawLocListEntry::AddressOrOffsetPair { begin, end, data }) = list.next()? {
        homes.extend(home(data.0, assembled).map(|home| (begin..end, home)));
    }
    Ok(homes)
}

/// A register's number is its name's letters, which is more than `gimli`'s evaluator takes.
fn home(mut code: Bytes, assembled: &Assembled) -> Option<Home> {
    let home = match DwOp(code.read_u8().ok()?) {
        gimli::DW_OP_regx => {
            let letters = code.read_uleb128().ok()?.to_be_bytes();
            Home::Register(str::from_utf8(&letters).ok()?.trim_start_matches('\0').into())
        }
        gimli::DW_OP_constu => Home::Constant(code.read_uleb128().ok()?),
        gimli::DW_OP_consts => Home::Constant(code.read_sleb128().ok()?.cast_unsigned()),
        gimli::DW_OP_addr => {
            let (symbol, offset) = assembled.symbol_at(code.read_u64().ok()?)?;
            return Some(Home::Symbol(symbol.into(), offset.wrapping_add(added(code)?)));
        }
        _ => return None,
    };
    code.iter().all(|&op| DwOp(op) == gimli::DW_OP_stack_value).then_some(home)
}

/// For code that only adds constants.
fn added(mut code: Bytes) -> Option<u64> {
    let mut sum = 0_u64;
    while let Ok(op) = code.read_u8() {
        sum = sum.wrapping_add(code.read_uleb128().ok().filter(|_| DwOp(op) == gimli::DW_OP_plus_uconst)?);
    }
    Some(sum)
}
