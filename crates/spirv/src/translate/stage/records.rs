//! The variables that a patch's lanes share, which lie in its record.

use rspirv::spirv::{BuiltIn, Decoration};
use warploom_ir::op::{Comparison, IntOp};
use warploom_ir::stage::{Interpolation, Place, Slot, Stage, Word};
use warploom_ir::{Space, Type, Value};

use super::words::{self, Part};
use super::{Packet, Varying, rows};
use crate::binary::Instruction;
use crate::error::{Result, require, unsupported};
use crate::translate::Translator;
use crate::translate::pointer::{Origin, Pointer};

const MOST_RECORD_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// Each lane has its own, in rows.
    Lane,
    Patch,
    /// It is an array with an element for each of a patch's vertices.
    Vertices,
}

/// A variable lies in the record as its type says, but stretched until its narrowest scalar takes a word.
#[derive(Clone, Copy)]
pub struct Span {
    start: u32,
    stretch: u32,
    /// Before it is stretched.
    stride: u32,
    vertices: u32,
}

impl Packet {
    /// Those of the inputs, or of the outputs, that lie in the record.
    pub fn record_words(&self, are_outputs: bool) -> Vec<Word> {
        let mut words = Vec::new();
        for varying in self.varyings.iter().filter(|varying| varying.is_output == are_outputs) {
            let Some(Span { start, stretch, stride, vertices }) = varying.in_record else { continue };
            for part in varying.parts.iter().filter(|part| varying.counts(part.slots[0])) {
                let offsets = (start + stretch * part.offset as u32..).step_by(4);
                words.extend(part.slots.iter().zip(offsets).map(|(&slot, offset)| Word {
                    slot,
                    place: Place::Record { offset, stride: stretch * stride, vertices },
                    interpolation: Interpolation::Flat,
                }));
            }
        }
        words
    }
}

impl Translator<'_> {
    pub(super) fn sharing(&self, variable: Instruction, stage: Stage, is_output: bool) -> Sharing {
        use BuiltIn::*;
        if !matches!((stage, is_output), (Stage::Control, _) | (Stage::Evaluation, false)) {
            return Sharing::Lane;
        }
        match self.outline.decoration(variable.id, Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
            Some(TessLevelOuter | TessLevelInner) => Sharing::Patch,
            Some(Position | PointSize | ClipDistance | CullDistance) => Sharing::Vertices,
            Some(_) => Sharing::Lane,
            None if self.is_decorated(variable, Decoration::Patch, None) => Sharing::Patch,
            None => Sharing::Vertices,
        }
    }

    /// To be called in the prologue.
    pub(super) fn record_variable(
        &mut self,
        i: Instruction,
        is_output: bool,
        sharing: Sharing,
        parts: Vec<Part>,
    ) -> Result<Pointer> {
        let (e, pointee, record) = (self.e, self.pointee(i.ty)?, self.record()?);
        let stretch = parts.iter().map(|part| 4 / self.stored_type(part.ty).bytes()).fold(1, u32::max);
        let packet = self.packet()?;
        let (stride, vertices) = match pointee.elements(Default::default()) {
            Some((_, stride)) if sharing == Sharing::Vertices => {
                let declared = (pointee.size / stride.max(1)).max(1);
                (stride, u64::from(packet.vertices[usize::from(is_output)]).min(declared))
            }
            _ => (pointee.size, 1),
        };
        let (start, bytes) = (packet.record_bytes, stride * vertices * u64::from(stretch));
        if u64::from(start) + bytes > MOST_RECORD_BYTES {
            return unsupported(format!("a patch of more than {MOST_RECORD_BYTES} bytes"));
        }
        let is_whole = |bytes: u64| (bytes * u64::from(stretch)).is_multiple_of(4);
        let is_aligned = stride > 0 && is_whole(stride) && parts.iter().all(|part| is_whole(part.offset));
        require(is_aligned, "an input or an output is empty, or its parts are not aligned")?;
        packet.record_bytes += (bytes as u32).max(8);
        let origin = Origin::Record(packet.varyings.len());
        let pointer =
            Pointer { space: Space::Global, constant: start.into(), origin, ..self.new_pointer(i.ty, record, 4)? };
        let in_record = Some(Span { start, stretch, stride: stride as u32, vertices: vertices as u32 });
        let varying = Varying { id: i.id, is_output, pointer: pointer.clone(), parts, used: Vec::new(), in_record };
        self.packet()?.varyings.push(varying);
        if let Ok(initial) = i.operand(1) {
            let (values, lane) =
                (self.data_of(initial, &pointee)?, self.read_row(Slot::InvocationId, Interpolation::Flat)?);
            let mut outcome = Ok(());
            let fill = || {
                outcome = self.store(&pointer, &values);
                Vec::new()
            };
            e.either(e.compare_to(Comparison::Eq, Type::U32, lane, 0), fill, Vec::new);
            outcome?;
            self.barrier();
        }
        Ok(pointer)
    }

    fn record(&mut self) -> Result<Value> {
        if let Some(record) = self.packet()?.record {
            return Ok(record);
        }
        let (e, offset) = (self.e, self.read_row(Slot::PatchRecord, Interpolation::Flat)?);
        let packet = self.packet()?;
        Ok(*packet.record.insert(e.int(IntOp::MadWide, Type::U32, &[offset, e.word(1), packet.rows.start])))
    }

    pub(in crate::translate) fn load_record(
        &mut self,
        pointer: &Pointer,
        varying: usize,
        leaves: &[(Type, u64)],
    ) -> Result<Vec<Value>> {
        let (e, (address, offsets)) = (self.e, self.in_record(pointer, varying, leaves, false)?);
        let load = |(&(ty, _), offset): (&(Type, u64), u32)| {
            let words = (0..ty.bits().div_ceil(32)).map(|word| rows::load(e, address, offset + 4 * word));
            words::narrow(e, ty, &Vec::from_iter(words))
        };
        Ok(leaves.iter().zip(offsets).map(load).collect())
    }

    pub(in crate::translate) fn store_record(
        &mut self,
        pointer: &Pointer,
        varying: usize,
        leaves: &[(Type, u64)],
        values: &[Value],
    ) -> Result {
        require(leaves.len() == values.len(), "its value does not fit its pointer")?;
        let (e, (address, offsets)) = (self.e, self.in_record(pointer, varying, leaves, true)?);
        for ((&(ty, _), offset), &value) in leaves.iter().zip(offsets).zip(values) {
            (0..).zip(words::widen(e, ty, value)).for_each(|(at, word)| rows::store(e, address, offset + 4 * at, word));
        }
        Ok(())
    }

    /// An address, and each leaf's offset from it. No index leads out of the variable.
    fn in_record(
        &mut self,
        pointer: &Pointer,
        varying: usize,
        leaves: &[(Type, u64)],
        writes: bool,
    ) -> Result<(Value, Vec<u32>)> {
        let (e, moved) = (self.e, self.sum_of_terms(pointer, self.e.word(0)));
        let varying = &mut self.packet()?.varyings[varying];
        require(varying.is_output || !writes, "it writes to what can only be read")?;
        let Span { start, stretch, stride, vertices } = varying.in_record.expect("its pointers say that it is");
        let (bytes, mut spare, mut offsets) = (u64::from(stride * vertices * stretch), u64::MAX, Vec::new());
        for &(ty, offset) in leaves {
            let within = pointer.constant.wrapping_sub(start.into()).wrapping_add(offset);
            if writes == varying.is_output {
                varying.note_use(within % u64::from(stride));
            }
            let last = bytes.saturating_sub(ty.bits().div_ceil(32) as u64 * 4);
            let offset = within.saturating_mul(stretch.into()).min(last);
            spare = spare.min(last - offset);
            offsets.push(start + offset as u32);
        }
        if pointer.terms.is_empty() {
            return Ok((pointer.base, offsets));
        }
        let moved = e.int_by(IntOp::Min, Type::U32, moved, spare / u64::from(stretch));
        Ok((e.int(IntOp::MadWide, Type::U32, &[moved, e.word(stretch), pointer.base]), offsets))
    }
}
