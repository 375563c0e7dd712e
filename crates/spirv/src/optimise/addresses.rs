//! How a function reaches its local variables.

use rustc_hash::FxHashMap;
use warploom_ir::op::{Access, Alu, IntOp, MemoryOp, Op, Symbol};
use warploom_ir::{Function, Instruction, Space, Value};

/// A local's index, and the offset in it if that is constant.
pub type Address = (usize, Option<u32>);

pub struct Addresses {
    derived: FxHashMap<Value, Address>,
    /// For each local, whether its address goes anywhere but into loads and stores.
    pub escapes: Vec<bool>,
}

/// A load or a store of a local.
pub struct Touch<'a> {
    pub local: usize,
    pub offset: Option<u32>,
    pub access: Access,
    pub is_store: bool,
    pub values: &'a [Value],
}

impl Addresses {
    pub fn new(function: &Function) -> Self {
        let mut found = Self { derived: FxHashMap::default(), escapes: vec![false; function.locals.len()] };
        for block in &function.blocks {
            for instruction in &block.instructions {
                let (address, through) = found.follow(function, instruction);
                found.derived.extend(address.map(|address| (instruction.results[0], address)));
                let others = instruction.args.iter().enumerate().filter(|&(place, _)| Some(place) != through);
                others.for_each(|(_, &arg)| found.escape(arg));
            }
            block.terminator.uses().for_each(|value| found.escape(value));
        }
        found
    }

    fn escape(&mut self, value: Value) {
        self.derived.get(&value).inspect(|&&(local, _)| self.escapes[local] = true);
    }

    /// The address that it gives, and which of its arguments it takes as one.
    fn follow(
        &self,
        function: &Function,
        Instruction { op, args, .. }: &Instruction,
    ) -> (Option<Address>, Option<usize>) {
        let constant = |place: usize| function.constant(args[place]).map(|bits| bits as u32);
        let (place, added) = match *op {
            Op::AddressOf(Symbol::Local(local)) => return (Some((local.index(), Some(0))), None),
            Op::Memory(MemoryOp::Load(access) | MemoryOp::Store(access)) if access.space == Space::Local => {
                return (None, Some(0));
            }
            Op::Alu(Alu::Int(IntOp::Add, _)) if self.derived.contains_key(&args[0]) => (0, constant(1)),
            Op::Alu(Alu::Int(IntOp::Add, _)) => (1, constant(0)),
            Op::Alu(Alu::Int(IntOp::MadLow | IntOp::MadWide, _)) => (2, None),
            Op::Alu(Alu::Convert(how)) if [how.from, how.to].iter().all(|ty| !ty.is_float() && ty.bits() >= 32) => {
                (0, Some(0))
            }
            _ => return (None, None),
        };
        let moved =
            |&(local, offset): &Address| (local, offset.zip(added).map(|(offset, added)| offset.wrapping_add(added)));
        (self.derived.get(&args[place]).map(moved), Some(place))
    }

    pub fn touch<'a>(&self, instruction: &'a Instruction) -> Option<Touch<'a>> {
        let (access, is_store, values) = match instruction.op {
            Op::Memory(MemoryOp::Load(access)) => (access, false, &instruction.results[..]),
            Op::Memory(MemoryOp::Store(access)) => (access, true, &instruction.args[1..]),
            _ => return None,
        };
        let &(local, offset) = self.derived.get(&instruction.args[0]).filter(|_| access.space == Space::Local)?;
        Some(Touch {
            local,
            offset: offset.map(|offset| offset.wrapping_add_signed(access.offset)),
            access,
            is_store,
            values,
        })
    }
}

impl Touch<'_> {
    /// Each value with its offset, if they are known to lie within the local.
    pub fn cells(&self, function: &Function) -> Option<impl Iterator<Item = (u32, Value)> + use<'_>> {
        let (start, bytes) = (self.offset?, self.access.ty.bytes());
        let end = start.checked_add(bytes * self.values.len() as u32)?;
        (end <= function.locals[self.local].size)
            .then(|| (start..end).step_by(bytes as usize).zip(self.values.iter().copied()))
    }
}
