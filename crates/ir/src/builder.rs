//! Builds a function from code that assigns to variables as often as it likes.

use rustc_hash::FxHashMap;

use crate::op::{Alu, Op};
use crate::ssa::Assignments;
use crate::{
    Block, BlockId, Class, Edge, Flow, Function, Instruction, Local, LocalId, Location, PositionId, RegisterId,
    SourcePosition, Terminator, Value, Values, handle,
};

handle!(
    /// A mutable variable, which [`Builder::finish`] turns into SSA values. It starts as zero.
    Var
);

/// Blocks may be created in any order, but one that uses variables is filled in one go, up to its terminator.
/// A [`Value`] may be used wherever its definition dominates; a [`Var`] anywhere.
pub struct Builder {
    function: Function,
    assignments: Assignments,
    /// The last block in which each variable was read or written, and its value there.
    latest: Vec<Option<(BlockId, Value)>>,
    constants: FxHashMap<(Class, u64), Value>,
    current: BlockId,
    /// Given to each instruction and terminator that follows.
    pub location: Location,
}

impl Default for Builder {
    /// Starts in the entry block, which must not be jumped to.
    fn default() -> Self {
        Self {
            function: Function { blocks: vec![Block::default()], ..Function::default() },
            assignments: Assignments::default(),
            latest: Vec::new(),
            constants: FxHashMap::default(),
            current: Function::ENTRY,
            location: Location::default(),
        }
    }
}

impl Builder {
    /// Appends a parameter to the function.
    pub fn parameter(&mut self, class: Class) -> Value {
        self.block_parameter(Function::ENTRY, class)
    }

    pub fn block_parameter(&mut self, block: BlockId, class: Class) -> Value {
        let value = self.function.new_value(class);
        self.function.blocks[block.index()].params.push(value);
        value
    }

    pub fn local(&mut self, local: Local) -> LocalId {
        self.function.locals.push(local);
        LocalId::new(self.function.locals.len() - 1)
    }

    pub fn register(&mut self, name: String) -> RegisterId {
        self.function.registers.push(name);
        RegisterId::new(self.function.registers.len() - 1)
    }

    pub fn raise_registers(&mut self, count: u32) {
        self.function.raised_registers = self.function.raised_registers.max(count);
    }

    pub fn position(&mut self, position: SourcePosition) -> PositionId {
        self.function.positions.push(position);
        PositionId::new(self.function.positions.len() - 1)
    }

    /// A constant, cut to the class's width.
    pub fn constant(&mut self, class: Class, bits: u64) -> Value {
        *self.constants.entry((class, bits)).or_insert_with(|| self.function.new_constant(class, bits))
    }

    pub fn class(&self, value: Value) -> Class {
        self.function.class(value)
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.function.constant(value)
    }

    pub fn variable(&mut self, class: Class) -> Var {
        self.latest.push(None);
        self.assignments.variable(class)
    }

    pub fn read(&mut self, var: Var) -> Value {
        match self.latest[var.index()] {
            Some((block, value)) if block == self.current => value,
            _ => {
                let value = self.function.new_value(self.assignments.classes[var.index()]);
                self.assignments.reads.push((var, self.current, value));
                self.latest[var.index()] = Some((self.current, value));
                value
            }
        }
    }

    pub fn write(&mut self, var: Var, value: Value) {
        self.latest[var.index()] = Some((self.current, value));
        self.assignments.writes.push((var, self.current, value));
    }

    pub fn emit(&mut self, op: Op, args: &[Value], results: &[Class]) -> Values {
        let results: Values = results.iter().map(|&class| self.function.new_value(class)).collect();
        let instruction = Instruction { op, args: args.into(), results: results.clone(), location: self.location };
        self.function.blocks[self.current.index()].instructions.push(instruction);
        results
    }

    pub fn alu(&mut self, op: Alu, args: &[Value]) -> Value {
        self.emit(Op::Alu(op), args, &[op.signature().1])[0]
    }

    /// A new block, which traps unless it is given a terminator.
    pub fn block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default());
        BlockId::new(self.function.blocks.len() - 1)
    }

    pub fn current(&self) -> BlockId {
        self.current
    }

    pub fn switch_to(&mut self, block: BlockId) {
        self.current = block;
    }

    /// Sets [`Block::keep_rolled`] on the current block.
    pub fn keep_rolled(&mut self) {
        self.function.blocks[self.current.index()].keep_rolled = true;
    }

    /// Ends the current block.
    pub fn terminate(&mut self, flow: Flow, args: &[Value], targets: &[BlockId]) {
        self.terminate_with(flow, args, targets.iter().map(|&target| Edge { target, args: Vec::new() }));
    }

    /// The same, for targets that have parameters of their own.
    pub fn terminate_with(&mut self, flow: Flow, args: &[Value], edges: impl IntoIterator<Item = Edge>) {
        let edges = edges.into_iter().collect();
        self.function.blocks[self.current.index()].terminator =
            Terminator { flow, args: args.into(), edges, location: self.location };
    }

    /// Drops unreachable blocks and puts the rest in SSA form.
    pub fn finish(mut self) -> Function {
        self.assignments.resolve(&mut self.function);
        self.function
    }
}
