//! Every operation, declared once. `(a, b) -> d` gives an operation's arguments and results.

mod alu;
mod image;
mod matrix;
mod memory;
mod special;
mod sync;
mod video;

pub use alu::*;
pub use image::*;
pub use matrix::*;
pub use memory::*;
pub use special::*;
pub use sync::*;
pub use video::*;

use crate::{FunctionId, LocalId, RegisterId, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A pure function of the thread's own operands, with one result.
    Alu(Alu),
    /// `() -> Word or Wide`, whichever the result is.
    Special(Special),
    /// `() -> Word or Wide`: the address within the symbol's own space.
    AddressOf(Symbol),
    Address(AddressOp),
    Memory(MemoryOp),
    Stack(StackOp),
    Image(ImageOp),
    Matrix(MatrixOp),
    Collective(Collective),
    Barrier(BarrierOp),
    MemoryBarrier(MbarrierOp),
    /// `(arguments…) -> results…`
    Call(FunctionId),
    /// `(function address, arguments…) -> results…`
    CallIndirect,
    Service(Service),
    /// `(nanoseconds: Word)`
    Sleep,
    /// `(value)`: does nothing, and tells a debugger what a register of the input holds from here on.
    Name(RegisterId),
}

impl Op {
    /// Whether an instruction can go when nothing uses its results. As in a GPU's compiler, a plain load can.
    pub fn is_removable(&self) -> bool {
        match self {
            Op::Alu(_) | Op::Special(_) | Op::AddressOf(_) | Op::Address(_) => true,
            Op::Memory(MemoryOp::Load(access)) => access.order == Order::Weak,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Variable(VariableId),
    Local(LocalId),
    Function(FunctionId),
}

/// What a driver does for a kernel. Addresses are generic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    /// `(format: Wide, packed arguments: Wide) -> Word`
    Printf,
    /// `(format: Wide, packed arguments: Wide) -> Word`: OpenCL C's, which has vectors and gives 0 or -1. Texts have
    /// `Constant` addresses. Each argument is aligned to its size, where three elements count as four, and follows a word
    /// that describes it: see [`PrintedValue`]. A zero word ends them.
    PrintDescribed,
    /// `(size: Wide) -> Wide`, which is 0 when the heap is full.
    Malloc,
    /// `(size: Wide, alignment: Wide) -> Wide`, which is also 0 unless the alignment is a power of two.
    AlignedMalloc,
    /// `(address: Wide)`
    Free,
    /// `(message: Wide, file: Wide, line: Word, function: Wide)`
    AssertFail,
    /// `(offset: Wide, bytes: Word, the buffer's bytes: Word, its set and its binding: Wide)`: tells an observer of an
    /// access outside a buffer, which the kernel leaves out. The binding is the lower word; all ones if it is not known.
    Overrun { writes: bool },
}

/// What an argument of [`Service::PrintDescribed`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrintedValue {
    pub element_bytes: u8,
    pub elements: u8,
    pub is_float: bool,
}

impl PrintedValue {
    pub fn to_word(self) -> u32 {
        u32::from_le_bytes([self.element_bytes, self.elements, self.is_float.into(), 0])
    }

    /// `None` for a word that describes no value.
    pub fn from_word(word: u32) -> Option<Self> {
        let [element_bytes, elements, is_float, _] = word.to_le_bytes();
        let is_valid = [1, 2, 4, 8].contains(&element_bytes) && (1..=16).contains(&elements);
        is_valid.then_some(Self { element_bytes, elements, is_float: is_float != 0 })
    }
}
