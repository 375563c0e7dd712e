//! The rows of a packet. Each input and output gets one as it is met, and `crate::stage` closes the gaps later.

use warploom_ir::op::{Access, CachePolicy, MemoryOp, Op};
use warploom_ir::stage::{Interpolation, ROW_BYTES, Slot};
use warploom_ir::{Class, Space, Type, Value};

use crate::emit::Emitter;
use crate::error::Result;
use crate::translate::Translator;

#[derive(Clone, Copy, PartialEq)]
pub enum Row {
    Input(Slot, Interpolation),
    Output(Slot),
}

pub struct Rows {
    /// The packet's address.
    pub start: Value,
    /// That of the lane's word in row 0.
    pub lane: Value,
    /// From row 1 on.
    pub all: Vec<Row>,
}

impl Default for Rows {
    fn default() -> Self {
        Self::new(Value::new(0), Value::new(0))
    }
}

impl Rows {
    pub(super) fn new(start: Value, lane: Value) -> Self {
        Self { start, lane, all: Vec::new() }
    }

    fn offset(&mut self, row: Row) -> u32 {
        let place = self.all.iter().position(|&known| known == row).unwrap_or_else(|| {
            self.all.push(row);
            self.all.len() - 1
        });
        (place as u32 + 1) * ROW_BYTES
    }
}

pub fn packet_access(offset: u32) -> Access {
    Access { cache: CachePolicy::Packet, ..Access::plain(Space::Global, Type::U32, offset as i32) }
}

pub(super) fn load(e: &Emitter, address: Value, offset: u32) -> Value {
    e.op(Op::Memory(MemoryOp::Load(packet_access(offset))), &[address], &[Class::Word])[0]
}

pub(super) fn store(e: &Emitter, address: Value, offset: u32, word: Value) {
    e.op(Op::Memory(MemoryOp::Store(packet_access(offset))), &[address, word], &[]);
}

impl Translator<'_> {
    pub(in crate::translate) fn read_row(&mut self, slot: Slot, interpolation: Interpolation) -> Result<Value> {
        let (e, rows) = (self.e, &mut self.packet()?.rows);
        Ok(load(e, rows.lane, rows.offset(Row::Input(slot, interpolation))))
    }

    pub(super) fn write_row(&mut self, slot: Slot, word: Value) -> Result {
        let (e, rows) = (self.e, &mut self.packet()?.rows);
        store(e, rows.lane, rows.offset(Row::Output(slot)), word);
        Ok(())
    }
}
