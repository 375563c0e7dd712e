//! The allocations and variables of global memory, and what an address that is in none of them was meant to be.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::ops::{Index, IndexMut, Range};

use warploom_engine::memory::{self, Allocation, HOST_MARGIN};
use warploom_ir::Demangled;

use crate::shadow::Shadow;
use crate::spots::{Spot, Spots};
use crate::{Finding, Kind, Scene, Words};

/// A use of an allocation that was freed longer ago is reported as out of bounds.
const REMEMBERED_FREES: usize = 1 << 16;

/// An address this close to memory that the program registered was meant to be in it.
const REGISTERED_MARGIN: u64 = 4096;

/// Lower addresses are offsets from a null pointer.
const NULL_REACH: u64 = 1 << 22;

/// It is given out again long after its object was freed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ObjectId(u32);

pub(crate) enum Owner {
    Call(Spot),
    /// A kernel's `malloc`.
    Heap(Spot),
    Variable(String),
}

impl Owner {
    pub fn spot(&self) -> Option<Spot> {
        match self {
            Self::Call(spot) | Self::Heap(spot) => Some(*spot),
            Self::Variable(_) => None,
        }
    }
}

pub(crate) struct Object {
    pub allocation: Allocation,
    pub owner: Owner,
    pub freed: Option<Spot>,
    /// The host reads and writes it unseen.
    pub is_shared_with_host: bool,
    pub shadow: Shadow,
    /// Of memory that was allocated in a stream's order: the agent that did it.
    pub birth: Option<u32>,
    /// The latest commands to use it, none of which is before another: an agent of each, and where.
    pub users: Vec<(u32, Spot)>,
    /// Of a pitched allocation: where each row's padding starts and ends.
    pub row_padding: Option<Range<u64>>,
}

impl Object {
    pub fn new(allocation: Allocation, owner: Owner, is_defined: bool) -> Self {
        let shadow = Shadow::new(allocation.address..allocation.address + allocation.size, is_defined);
        let is_shared_with_host = allocation.kind.is_on_host();
        Self {
            allocation,
            owner,
            freed: None,
            is_shared_with_host,
            shadow,
            birth: None,
            users: Vec::new(),
            row_padding: None,
        }
    }

    pub fn range(&self) -> Range<u64> {
        self.allocation.address..self.allocation.address + self.allocation.size
    }

    #[inline]
    pub fn holds(&self, address: u64, bytes: u64) -> bool {
        let offset = address.wrapping_sub(self.allocation.address);
        self.freed.is_none() && offset < self.allocation.size && bytes <= self.allocation.size - offset
    }

    pub fn is_row_padding(&self, run: &Range<u64>) -> bool {
        self.row_padding.as_ref().is_some_and(|padding| {
            let start = (run.start - self.allocation.address) % padding.end;
            start >= padding.start && start + (run.end - run.start) <= padding.end
        })
    }

    pub fn locate(&self, address: u64) -> String {
        locate(address, self.range(), self)
    }

    pub fn history(&self, spots: &Spots) -> Vec<Scene> {
        let events = [("freed before", self.freed), ("allocated", self.owner.spot())];
        events.into_iter().filter_map(|(label, spot)| Some(spots.scene(label, spot?, None))).collect()
    }

    fn distance(&self, address: u64) -> u64 {
        distance(&self.range(), address)
    }
}

/// To the nearest byte of a range.
pub(crate) fn distance(range: &Range<u64>, address: u64) -> u64 {
    range.start.saturating_sub(address).max(address.saturating_add(1).saturating_sub(range.end))
}

/// Like "offset 8 of X" or "offset -4, before the start of X".
pub(crate) fn locate(address: u64, range: Range<u64>, what: impl fmt::Display) -> String {
    match address.checked_sub(range.start) {
        None => format!("offset -{}, before the start of {what}", range.start - address),
        Some(offset) if address >= range.end => format!("offset {offset}, past the end of {what}"),
        Some(offset) => format!("offset {offset} of {what}"),
    }
}

/// A variable as its source spells it, without the function that declares it.
pub(crate) fn plain_name(symbol: &str) -> String {
    let name = Demangled(symbol).to_string();
    name.rsplit("::").next().unwrap_or(&name).into()
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Allocation { size, kind, .. } = self.allocation;
        let what = match (&self.owner, kind) {
            (Owner::Variable(name), memory::Kind::Constant) => &format!("constant `{}`", plain_name(name)),
            (Owner::Variable(name), _) => &format!("variable `{}`", plain_name(name)),
            (Owner::Heap(_), _) => "heap block",
            (_, memory::Kind::Pinned) => "pinned allocation",
            (_, memory::Kind::Managed) => "managed allocation",
            (_, memory::Kind::Registered { .. }) => "registered range",
            (_, memory::Kind::Reserved) => "mapping",
            (_, memory::Kind::Device | memory::Kind::Constant) => "allocation",
        };
        write!(f, "the {size}-byte {what}")
    }
}

#[derive(Default)]
pub(crate) struct Objects {
    all: Vec<Object>,
    /// Live and freed ones. None overlap.
    by_start: BTreeMap<u64, ObjectId>,
    /// Oldest first.
    freed: VecDeque<ObjectId>,
}

impl Index<ObjectId> for Objects {
    type Output = Object;

    #[inline]
    fn index(&self, id: ObjectId) -> &Object {
        &self.all[id.0 as usize]
    }
}

impl IndexMut<ObjectId> for Objects {
    #[inline]
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.all[id.0 as usize]
    }
}

impl Objects {
    pub fn add(&mut self, object: Object) {
        let Range { start, end } = object.range();
        while let Some((&other, &id)) = self.by_start.range(..end).next_back()
            && self[id].range().end > start
        {
            self.by_start.remove(&other);
        }
        let id = if self.freed.len() > REMEMBERED_FREES
            && let Some(id) = self.freed.pop_front()
        {
            let forgotten = std::mem::replace(&mut self[id], object).range().start;
            if self.by_start.get(&forgotten) == Some(&id) {
                self.by_start.remove(&forgotten);
            }
            id
        } else {
            self.all.push(object);
            ObjectId(self.all.len() as u32 - 1)
        };
        self.by_start.insert(start, id);
    }

    /// One that a stream frees has been told where already.
    pub fn free(&mut self, address: u64, spot: Spot) {
        let Some(&id) = self.by_start.get(&address).filter(|&&id| self[id].freed.is_none()) else { return };
        let object = &mut self[id];
        (object.freed, object.shadow, object.users) = (Some(spot), Shadow::new(0..0, true), Vec::new());
        // That memory is the program's own again.
        if matches!(object.allocation.kind, memory::Kind::Registered { .. }) {
            self.by_start.remove(&address);
        }
        self.freed.push_back(id);
    }

    pub fn holding(&self, address: u64) -> Option<ObjectId> {
        self.by_start.range(..=address).next_back().map(|(_, &id)| id).filter(|&id| self[id].holds(address, 1))
    }

    /// Live or freed.
    pub fn nearest(&self, address: u64) -> Option<&Object> {
        let neighbours = [self.by_start.range(..=address).next_back(), self.by_start.range(address..).next()];
        neighbours.into_iter().flatten().map(|(_, &id)| &self[id]).min_by_key(|object| object.distance(address))
    }

    pub fn heap_blocks(&self) -> Vec<u64> {
        let blocks = self.all.iter().filter(|object| matches!(object.owner, Owner::Heap(_)) && object.freed.is_none());
        blocks.map(|object| object.range().start).collect()
    }

    /// Explains an access that lies in no live object, or not in the `intended` one. `device` is the device's own addresses.
    pub fn diagnose(&self, address: u64, intended: Option<ObjectId>, device: Range<u64>) -> Stray<'_> {
        let is_meant = |object: &&Object| match object.allocation.kind {
            memory::Kind::Registered { .. } => object.distance(address) <= REGISTERED_MARGIN,
            memory::Kind::Pinned | memory::Kind::Managed => object.distance(address) <= HOST_MARGIN,
            _ => device.contains(&address),
        };
        let object = intended.map(|id| &self[id]).or_else(|| self.nearest(address).filter(is_meant));
        let kind = match object {
            Some(object) if object.freed.is_some() && object.range().contains(&address) => Kind::UseAfterFree,
            None if !device.contains(&address) && is_mapped_on_host(address) => Kind::HostPointer,
            _ => Kind::OobGlobal,
        };
        Stray { kind, address, object }
    }
}

pub(crate) struct Stray<'a> {
    pub kind: Kind,
    address: u64,
    object: Option<&'a Object>,
}

impl Stray<'_> {
    /// `access` is like "read of 4 bytes".
    pub fn finding(&self, access: &str, scene: Scene, spots: &Spots, words: &Words) -> Finding {
        let Self { kind, address, object } = *self;
        let (place, hint) = match (kind, object) {
            (Kind::UseAfterFree, Some(object)) => {
                (format!("{}, which has been freed", object.locate(address)), "free it after its last use")
            }
            (_, Some(object)) if object.range().contains(&address) => (
                format!("{}, which runs past its end", object.locate(address)),
                "sizes are in bytes; compare this one with what was allocated",
            ),
            (_, Some(object)) => {
                (object.locate(address), "check the index against the size, and that the size was given in bytes")
            }
            (Kind::HostPointer, _) => (format!("{address:#x}, which is the host's own memory"), words.reach_host_data),
            _ if address < NULL_REACH => {
                (format!("{address:#x}, through a null pointer"), "check that the pointer was allocated and passed")
            }
            _ => (format!("{address:#x}, far from any allocation"), "the pointer was never set, or its index is huge"),
        };
        let history = object.into_iter().flat_map(|object| object.history(spots));
        Finding::new(kind, format!("{access} at {place}"), scene, hint).and(history)
    }
}

fn is_mapped_on_host(address: u64) -> bool {
    // SAFETY: neither call changes anything; the second fails if the page is not mapped.
    unsafe {
        let page = address & !(libc::sysconf(libc::_SC_PAGESIZE) as u64 - 1);
        libc::msync(page as _, 1, libc::MS_ASYNC) == 0
    }
}
