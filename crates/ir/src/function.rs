//! A function body in SSA form.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::op::{BarrierOp, Op};
use crate::{Class, Language, handle};

handle!(
    /// An index into [`Function::values`].
    Value
);
handle!(
    /// An index into [`Function::blocks`].
    BlockId
);
handle!(
    /// An index into [`Function::locals`].
    LocalId
);
handle!(
    /// An index into [`Function::positions`].
    PositionId
);

handle!(
    /// An index into [`Function::registers`].
    RegisterId
);

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Every block is reachable, and comes after those that dominate it. The first is the entry: nothing jumps to it, and its parameters are the function's.
    /// A kernel has none; it loads from `Space::Param`.
    pub blocks: Vec<Block>,
    pub values: Vec<ValueData>,
    pub locals: Vec<Local>,
    pub positions: Vec<SourcePosition>,
    /// What the input calls the registers that `Op::Name` speaks of.
    pub registers: Vec<String>,
    /// The most registers that it asks for while it runs, in place of those that its threads start with; else 0.
    pub raised_registers: u32,
    pub language: Language,
}

impl Function {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn class(&self, value: Value) -> Class {
        self.values[value.index()].class
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        self.values[value.index()].constant
    }

    /// One more than the highest barrier that it names; all of them if it computes the number.
    pub fn barriers(&self) -> u32 {
        const ALL: u64 = 16;
        let is_numbered = |op| !matches!(op, BarrierOp::ClusterArrive | BarrierOp::ClusterWait | BarrierOp::WarpGroup);
        let numbered = self.instructions().filter(|it| matches!(it.op, Op::Barrier(op) if is_numbered(op)));
        let counts = numbered.map(|it| self.constant(it.args[0]).map_or(ALL, |number| number.min(ALL - 1) + 1));
        counts.max().unwrap_or(0) as u32
    }

    pub fn new_value(&mut self, class: Class) -> Value {
        self.values.push(ValueData { class, constant: None });
        Value::new(self.values.len() - 1)
    }

    /// A constant, cut to the class's width.
    pub fn new_constant(&mut self, class: Class, bits: u64) -> Value {
        let bits = match class {
            Class::Pred => bits & 1,
            Class::Word => bits & u64::from(u32::MAX),
            Class::Wide => bits,
        };
        self.values.push(ValueData { class, constant: Some(bits) });
        Value::new(self.values.len() - 1)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// How often each value is used. Naming it is no use, so that a debugger changes no rounding.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.values.len()];
        for block in &self.blocks {
            let users = block.instructions.iter().filter(|instruction| !matches!(instruction.op, Op::Name(_)));
            let args = users.flat_map(|instruction| &instruction.args).copied();
            args.chain(block.terminator.uses()).for_each(|value| counts[value.index()] += 1);
        }
        counts
    }

    /// Keeps just these blocks, which must not jump to others, in this order. Returns each old block's new name.
    pub fn reorder(&mut self, order: &[BlockId]) -> Vec<Option<BlockId>> {
        let mut renamed = vec![None; self.blocks.len()];
        order.iter().enumerate().for_each(|(place, old)| renamed[old.index()] = Some(BlockId::new(place)));
        self.blocks = order.iter().map(|old| std::mem::take(&mut self.blocks[old.index()])).collect();
        for edge in self.blocks.iter_mut().flat_map(|block| &mut block.terminator.edges) {
            edge.target = renamed[edge.target.index()].expect("a kept block's successors are kept");
        }
        renamed
    }

    /// Replaces each use of a value.
    pub fn map_uses(&mut self, mut replace: impl FnMut(Value) -> Value) {
        for block in &mut self.blocks {
            let args = block.instructions.iter_mut().flat_map(|instruction| &mut instruction.args);
            args.for_each(|arg| *arg = replace(*arg));
            block.terminator.uses_mut().for_each(|arg| *arg = replace(*arg));
        }
    }
}

/// A value is a constant, a block's parameter or an instruction's result.
#[derive(Clone, Copy, Debug)]
pub struct ValueData {
    pub class: Class,
    pub constant: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<Value>,
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    /// The program asks that the loop which this block heads not be unrolled.
    pub keep_rolled: bool,
}

impl Block {
    pub fn is_bare_exit(&self) -> bool {
        self.terminator.flow == Flow::Exit && self.instructions.is_empty()
    }

    /// Its parameters and its instructions' results.
    pub fn defines(&self) -> impl Iterator<Item = Value> {
        self.params.iter().chain(self.instructions.iter().flat_map(|instruction| &instruction.results)).copied()
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.instructions.iter().flat_map(|instruction| &instruction.args).copied().chain(self.terminator.uses())
    }
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub args: Values,
    pub results: Values,
    pub location: Location,
}

#[derive(Clone, Debug, Default)]
pub struct Terminator {
    pub flow: Flow,
    /// The condition, the index or the returned values.
    pub args: Values,
    pub edges: SmallVec<[Edge; 2]>,
    pub location: Location,
}

impl Terminator {
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.args.iter().chain(self.edges.iter().flat_map(|edge| &edge.args)).copied()
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.args.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.args))
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.edges.iter().map(|edge| edge.target)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    /// Takes the only edge.
    Jump,
    /// Takes the first edge if the `Pred` argument is set, else the second.
    Branch,
    /// Takes the edge that the `Word` argument indexes. An index past the last is a fault.
    Switch,
    /// Returns its arguments. In a kernel it ends the thread.
    Return,
    /// Ends the thread, at any call depth.
    Exit,
    /// Ends the launch with a fault.
    #[default]
    Trap,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: BlockId,
    /// One for each of the target's parameters.
    pub args: Vec<Value>,
}

/// A variable on the thread's stack, alive for one call.
#[derive(Clone, Debug, Default)]
pub struct Local {
    pub name: String,
    pub size: u32,
    pub align: u32,
    /// A compiler has put several variables in it, and takes their addresses by adding constants to its own.
    pub is_frame: bool,
    /// Of a part that was split off a frame: where it started there.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// The line of the front end's input, such as the PTX text.
    pub input_line: u32,
    /// Where the input says that line came from.
    pub source: Option<PositionId>,
}

#[derive(Clone, Debug)]
pub struct SourcePosition {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
    /// The call that was inlined to put this code here. It is an earlier entry of the table.
    pub inlined_at: Option<PositionId>,
}
