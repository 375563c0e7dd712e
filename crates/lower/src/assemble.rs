//! Puts the IR in the order of the scheduled machine code, and each node beside an IR instruction.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warploom_ir::op::{Alu, Op};
use warploom_ir::{self as ir, Block, BlockId, Class, Edge, Function, Location, Terminator, Value};

use crate::analysis::{floats_freely, split_guard};
use crate::code::{Code, CodeBlock, Node, Role, Virtual};
use crate::{Expansion, Instruction, Register, Routine};
use warploom_ir::passes::build::{branch, jump, values_like};

pub fn assemble(mut body: Function, code: &Code, names: &[Register]) -> Routine {
    let blocks = std::mem::take(&mut body.blocks);
    let nothing = body.new_constant(Class::Pred, 0);
    let mut assembler = Assembler { routine: Routine { body, expansions: Vec::new() }, names, nothing };
    let spans: Vec<_> =
        blocks.into_iter().zip(&code.blocks).map(|(block, code)| assembler.block(block, code)).collect();
    let mut routine = assembler.routine;
    for &(_, last) in &spans {
        for edge in &mut routine.body.blocks[last].terminator.edges {
            edge.target = BlockId::new(spans[edge.target.index()].0);
        }
    }
    routine
}

struct Assembler<'a> {
    routine: Routine,
    names: &'a [Register],
    nothing: Value,
}

/// A block's IR instructions that have not been placed yet.
struct Unplaced {
    instructions: Vec<Option<ir::Instruction>>,
    makers: FxHashMap<Value, usize>,
}

impl Assembler<'_> {
    /// Returns the first and the last of the blocks that it has become.
    fn block(&mut self, block: Block, code: &CodeBlock) -> (usize, usize) {
        let first = self.start_block(block.params);
        let results = block
            .instructions
            .iter()
            .enumerate()
            .flat_map(|(place, one)| one.results.iter().map(move |&made| (made, place)));
        let makers: FxHashMap<_, _> = results.collect();
        let earliest = earliest_nodes(&block.instructions, &makers, &code.nodes);
        let mut unplaced = Unplaced { instructions: block.instructions.into_iter().map(Some).collect(), makers };
        for (position, node) in code.nodes.iter().enumerate() {
            let instruction = self.instruction(node);
            match node.role {
                Role::Anchor(place) => self.place(&mut unplaced, place, Some(instruction)),
                Role::Step(Some(place))
                    if earliest[place] <= position && self.is_plain(&unplaced.instructions[place]) =>
                {
                    self.place(&mut unplaced, place, Some(instruction));
                }
                _ => self.carry(instruction, node.location),
            }
        }
        (0..unplaced.instructions.len()).for_each(|place| self.place(&mut unplaced, place, None));
        let tail = code.tail.iter().map(|node| self.instruction(node)).collect();
        (first, self.end_block(block.terminator, tail))
    }

    fn is_plain(&self, instruction: &Option<ir::Instruction>) -> bool {
        instruction.as_ref().is_some_and(|instruction| floats_freely(&self.routine.body, instruction))
    }

    fn instruction(&self, node: &Node) -> Instruction {
        let named = |registers: &[Virtual]| {
            let mut names: SmallVec<_> = registers.iter().map(|register| self.names[register.index()]).collect();
            names.sort_unstable_by_key(|name: &Register| name.0);
            names.dedup();
            names
        };
        let Node { name, kind, passes, reads_constant, .. } = *node;
        Instruction {
            name,
            kind,
            passes,
            reads: named(&node.reads),
            writes: named(&node.writes),
            guarded: false,
            reads_constant,
        }
    }

    /// Places an instruction, unless that is done, after all that it needs.
    fn place(&mut self, unplaced: &mut Unplaced, wanted: usize, mut beside: Option<Instruction>) {
        let mut stack = vec![(wanted, 0)];
        while let Some((place, next_arg)) = stack.pop() {
            let Some(instruction) = &unplaced.instructions[place] else { continue };
            if let Some(arg) = instruction.args.get(next_arg) {
                stack.push((place, next_arg + 1));
                stack.extend(unplaced.makers.get(arg).map(|&maker| (maker, 0)));
            } else if let Some(instruction) = unplaced.instructions[place].take() {
                self.push_guarded(instruction, beside.take_if(|_| place == wanted));
            }
        }
    }

    /// A guarded access gets a block to itself, which the lanes whose guard is clear step over.
    fn push_guarded(&mut self, mut instruction: ir::Instruction, beside: Option<Instruction>) {
        let (_, Some(guard)) = split_guard(&self.routine.body, &instruction) else {
            return self.push(instruction, beside.into_iter().collect());
        };
        instruction.args.pop();
        let (body, location) = (&mut self.routine.body, instruction.location);
        let (inside, after) = (BlockId::new(body.blocks.len()), BlockId::new(body.blocks.len() + 1));
        let results = instruction.results.to_vec();
        let loaded = values_like(body, &results);
        let zeros = results.iter().map(|&result| body.new_constant(body.class(result), 0)).collect();
        let edges = [Edge { target: inside, args: Vec::new() }, Edge { target: after, args: zeros }];
        self.end_block(branch(guard, edges, location), Expansion::new());
        self.start_block(Vec::new());
        instruction.results = loaded[..].into();
        self.push(instruction, beside.map(|one| Instruction { guarded: true, ..one }).into_iter().collect());
        self.end_block(jump(Edge { target: after, args: loaded }, location), Expansion::new());
        self.start_block(results);
    }

    /// Puts a node beside the last instruction if that is arithmetic from the same line, or else beside one that does nothing.
    fn carry(&mut self, instruction: Instruction, location: Location) {
        let last = self.routine.body.blocks.last().and_then(|block| block.instructions.last());
        if last.is_some_and(|last| last.location == location && matches!(last.op, Op::Alu(_)))
            && let Some(expansion) = self.expansions().last_mut()
        {
            return expansion.push(instruction);
        }
        let (args, results) = ([self.nothing][..].into(), [self.routine.body.new_value(Class::Pred)][..].into());
        self.push(
            ir::Instruction { op: Op::Alu(Alu::Copy(Class::Pred)), args, results, location },
            [instruction].into(),
        );
    }

    fn start_block(&mut self, params: Vec<Value>) -> usize {
        self.routine.body.blocks.push(Block { params, ..Block::default() });
        self.routine.expansions.push(Vec::new());
        self.current()
    }

    fn push(&mut self, instruction: ir::Instruction, expansion: Expansion) {
        let current = self.current();
        self.routine.body.blocks[current].instructions.push(instruction);
        self.expansions().push(expansion);
    }

    fn end_block(&mut self, terminator: Terminator, expansion: Expansion) -> usize {
        let current = self.current();
        self.routine.body.blocks[current].terminator = terminator;
        self.expansions().push(expansion);
        current
    }

    fn current(&self) -> usize {
        self.routine.expansions.len() - 1
    }

    fn expansions(&mut self) -> &mut Vec<Expansion> {
        let current = self.current();
        &mut self.routine.expansions[current]
    }
}

/// For each IR instruction, the position of the first node that comes after all the anchors that it depends on.
fn earliest_nodes(instructions: &[ir::Instruction], makers: &FxHashMap<Value, usize>, nodes: &[Node]) -> Vec<usize> {
    let mut earliest = vec![0; instructions.len()];
    for (position, node) in nodes.iter().enumerate() {
        if let Role::Anchor(place) = node.role {
            earliest[place] = position + 1;
        }
    }
    for (place, instruction) in instructions.iter().enumerate() {
        let needs = instruction.args.iter().filter_map(|arg| makers.get(arg)).map(|&maker| earliest[maker]);
        earliest[place] = needs.fold(earliest[place], usize::max);
    }
    earliest
}
