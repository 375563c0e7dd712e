//! What a graphics stage's kernel has beyond a compute shader's. `warploom_ir::stage` is the contract.
//!
//! An input or an output is a local variable, which the prologue fills from the packet's rows or the epilogue empties
//! into them. Only what tessellation shares among a patch's lanes stays in the packet.

mod derivatives;
mod fragment;
mod interpolate;
mod records;
mod rows;
mod words;

use std::mem::discriminant;

use rspirv::spirv::{BuiltIn, Decoration, StorageClass};
use warploom_ir::op::{Comparison, IntOp, Special};
use warploom_ir::stage::{Interpolation, Slot, Stage};
use warploom_ir::{Flow, Type, Value};

use super::Translator;
use super::pointer::Pointer;
use crate::binary::{Id, Instruction};
use crate::emit::edge;
use crate::error::{OrInvalid, Result};
use crate::module::EntryPoint;
pub use rows::{Row, Rows, packet_access};
use words::Part;

pub struct Packet {
    pub stage: Stage,
    pub address_parameter: u32,
    pub rows: Rows,
    pub record_bytes: u32,
    /// Of a patch that comes in, and of one that goes out.
    vertices: [u32; 2],
    samples: u32,
    varyings: Vec<Varying>,
    /// The address of the lane's record, once it is needed.
    record: Option<Value>,
    fragment: fragment::Fragment,
    /// Other interpolations of inputs, by the address of the input as it is declared.
    versions: Vec<(Value, interpolate::Version, Value)>,
}

/// An input or an output variable.
struct Varying {
    id: Id,
    is_output: bool,
    pointer: Pointer,
    /// Those of one vertex.
    parts: Vec<Part>,
    /// The kinds of built-in that the shader reads, if it is an input, or writes.
    used: Vec<Slot>,
    in_record: Option<records::Span>,
}

impl Varying {
    /// Compilers declare the whole of `gl_PerVertex`, whatever the shader does with it.
    fn counts(&self, slot: Slot) -> bool {
        use Slot::*;
        !matches!(slot, PointSize | ClipDistance(_) | CullDistance(_) | Depth | SampleMask)
            || self.used.iter().any(|used| discriminant(used) == discriminant(&slot))
    }

    /// An index that is not constant stays within one built-in, so its first element stands for it.
    fn note_use(&mut self, offset: u64) {
        let slot = self.parts.iter().find(|part| part.offset == offset).map(|part| part.slots[0]);
        self.used.extend(slot.filter(|&slot| !self.counts(slot)));
    }
}

impl Translator<'_> {
    /// Makes the kernel that follows a stage's.
    pub fn begin_stage(&mut self, stage: Stage, vertices: [u32; 2], samples: u32) -> Result {
        self.packet = Some(Packet {
            stage,
            address_parameter: self.interface.reserve(8, 8)?,
            rows: Rows::default(),
            record_bytes: 0,
            vertices,
            samples,
            varyings: Vec::new(),
            record: None,
            fragment: fragment::Fragment::default(),
            versions: Vec::new(),
        });
        Ok(())
    }

    fn packet(&mut self) -> Result<&mut Packet> {
        self.packet.as_mut().or_invalid("it is only for a graphics stage")
    }

    /// To be called in the prologue, first of all.
    pub(super) fn open_packet(&mut self, entry: &EntryPoint) -> Result {
        let (e, parameter) = (self.e, self.packet()?.address_parameter);
        let first = self.parameter(Type::U64, e.word(parameter), 0);
        // The packet's size is put in once it is known.
        let start = e.int(IntOp::MadWide, Type::U32, &[e.special(Special::BlockId(0)), e.word(u32::MAX), first]);
        let (thread, (idle, _), (busy, _)) = (e.special(Special::ThreadId(0)), e.block(&[]), e.block(&[]));
        let is_in_use = e.compare(Comparison::Lt, Type::U32, thread, rows::load(e, start, 0));
        e.branch(is_in_use, edge(busy, &[]), edge(idle, &[]));
        e.switch_to(idle);
        e.builder().terminate(Flow::Return, &[], &[]);
        e.switch_to(busy);
        self.packet()?.rows = Rows::new(start, e.int(IntOp::MadWide, Type::U32, &[thread, e.word(4), start]));
        if self.packet()?.stage == Stage::Fragment {
            self.begin_fragment()?;
        }
        for variable in Vec::from_iter(entry.interface.iter().filter_map(|id| self.declared.get(id).copied())) {
            self.kernel.is_precise |= self.is_decorated(variable, Decoration::Invariant, None);
            if let &[class, _initial] = variable.operands
                && class == StorageClass::Output as u32
            {
                self.item(variable.id)?;
            }
        }
        Ok(())
    }

    /// To be called where the entry point has returned.
    pub(super) fn close_packet(&mut self) -> Result {
        let mut mask = None;
        for index in 0..self.packet()?.varyings.len() {
            let varying = &self.packet()?.varyings[index];
            if !varying.is_output || varying.in_record.is_some() {
                continue;
            }
            let parts = Vec::from_iter(varying.parts.iter().filter(|part| varying.counts(part.slots[0])).cloned());
            let pointer = varying.pointer.clone();
            for part in parts {
                let value = self.load_leaves(&pointer, &[(part.ty, part.offset)])?[0];
                for (&slot, word) in part.slots.iter().zip(words::widen(self.e, part.ty, value)) {
                    match slot {
                        Slot::SampleMask => mask = Some(word),
                        _ => self.write_row(slot, word)?,
                    }
                }
            }
        }
        self.end_fragment(mask)
    }

    /// To be called in the prologue.
    pub(super) fn stage_variable(&mut self, i: Instruction, is_output: bool) -> Result<Pointer> {
        use BuiltIn::*;
        match self.outline.decoration(i.id, Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
            _ if is_output => {}
            Some(HelperInvocation) => return self.helper_variable(i),
            Some(
                SubgroupSize
                | SubgroupLocalInvocationId
                | SubgroupEqMask
                | SubgroupGeMask
                | SubgroupGtMask
                | SubgroupLeMask
                | SubgroupLtMask
                | DeviceIndex,
            ) => return self.builtin_variable(i),
            // No stage can choose another than the first.
            Some(Layer | ViewportIndex) => {
                let pointer = self.local(i)?;
                return self.store(&pointer, &[self.e.word(0)]).map(|()| pointer);
            }
            _ => {}
        }
        let (stage, pointee) = (self.packet()?.stage, self.pointee(i.ty)?);
        let sharing = self.sharing(i, stage, is_output);
        let one = match sharing {
            records::Sharing::Vertices => pointee.elements(Default::default()).or_invalid("it must be an array")?.0,
            _ => &pointee,
        };
        let parts = self.parts(i, one, stage == Stage::Fragment && !is_output)?;
        if sharing != records::Sharing::Lane {
            return self.record_variable(i, is_output, sharing, parts);
        }
        let pointer = self.local(i)?;
        if !is_output {
            self.fill(&pointer, &parts, |interpolation| interpolation)?;
        }
        let used = if i.operand(1).is_ok() { parts.iter().map(|part| part.slots[0]).collect() } else { Vec::new() };
        let varying = Varying { id: i.id, is_output, pointer: pointer.clone(), parts, used, in_record: None };
        self.packet()?.varyings.push(varying);
        Ok(pointer)
    }

    /// Gives an input its values.
    fn fill(&mut self, pointer: &Pointer, parts: &[Part], how: impl Fn(Interpolation) -> Interpolation) -> Result {
        for part in parts {
            let words = part.slots.iter().map(|&slot| self.read_row(slot, how(part.interpolation)));
            let words = words.collect::<Result<Vec<_>>>()?;
            self.store_leaves(pointer, &[(part.ty, part.offset)], &[words::narrow(self.e, part.ty, &words)])?;
        }
        Ok(())
    }

    pub(super) fn note_store(&mut self, pointer: &Pointer, leaves: &[(Type, u64)]) {
        let mut varyings = self.packet.iter_mut().flat_map(|packet| &mut packet.varyings);
        if let Some(varying) = varyings.find(|it| it.pointer.base == pointer.base && it.in_record.is_none()) {
            leaves.iter().for_each(|&(_, offset)| varying.note_use(pointer.constant.wrapping_add(offset)));
        }
    }

    /// Whether the shader runs once for each sample.
    pub fn names_a_sample(&self, entry: &EntryPoint) -> bool {
        let declared = entry.interface.iter().filter_map(|id| self.declared.get(id));
        declared.filter(|variable| variable.operands[0] == StorageClass::Input as u32).any(|&variable| {
            let is = |which: BuiltIn| self.is_decorated(variable, Decoration::BuiltIn, Some(which as u32));
            is(BuiltIn::SampleId)
                || is(BuiltIn::SamplePosition)
                || self.is_decorated(variable, Decoration::Sample, None)
        })
    }
}
