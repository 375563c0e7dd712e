//! Writes a kernel's functions as one list of steps.

use rustc_hash::FxHashMap;
use warploom_ir::analysis::{Varies, invariance, waiting_loops};
use warploom_ir::op::{Alu, BarrierOp, MemoryOp, Op, Special};
use warploom_ir::{
    BlockId, Class, Edge, Flow, Function, FunctionId, Instruction, KernelSignature, Location, Terminator,
    TranslateError, Value,
};

use super::{moves, slots};
use crate::Machine;
use crate::code::*;
use crate::execute::{self, BARRIERS};
use crate::rows::{RowLayout, fill_row, row_bytes};
use crate::stepping::Site;
use crate::vector::{self, Path};

/// Rows that are computed ahead are never reused, so past this many of a kind it is cheaper to compute them again.
pub(crate) const MOST_HOISTED: usize = 192;
const HOISTED: [(Varies, Bank); 3] =
    [(Varies::Never, Bank::Launch), (Varies::ByBlock, Bank::Block), (Varies::ByThread, Bank::Thread)];

pub(super) struct Emitter {
    code: Code,
    path: Path,
    constant_layout: RowLayout,
    constant_rows: FxHashMap<(Class, u64), Operand>,
    /// Every instruction gets a step and a site, also one that a prologue computes or that falls through.
    pausable: bool,
}

impl Emitter {
    pub fn new(machine: &Machine, pausable: bool) -> Self {
        Self {
            code: Code::default(),
            path: machine.vector_path,
            constant_layout: RowLayout::default(),
            constant_rows: FxHashMap::default(),
            pausable,
        }
    }

    pub fn kernel(mut self, bodies: &[super::Body], signature: &KernelSignature) -> Code {
        for (index, super::Body { id, name, code }) in bodies.iter().enumerate() {
            match code {
                Ok(code) => self.function(*id, name, code, (index == 0).then(|| signature.parameter_bytes())),
                Err(error) => self.untranslated(*id, name, error),
            }
        }
        self.code
    }

    /// Adds a function. A kernel is the one that has `parameter_bytes`.
    fn function(&mut self, id: FunctionId, name: &str, function: &Function, parameter_bytes: Option<u32>) {
        let operands = vec![None; function.values.len()];
        let mut body = Body {
            emitter: self,
            function,
            operands,
            frame: RowLayout::default(),
            spare: [None; 3],
            jumps: Vec::new(),
        };
        let hoisted_steps = parameter_bytes.map(|bytes| body.prologues(&invariance(function, bytes, MOST_HOISTED)));
        body.frame.bytes = slots::assign(function, &mut body.operands);
        let first_steps = body.blocks();
        let (params, frame_bytes) = (body.operands(&function.blocks[0].params), body.frame.bytes);
        let (operands, start) = (body.operands, first_steps[0][0]);
        self.close(
            id,
            Routine {
                name: name.into(),
                start,
                frame_bytes,
                params: Some(params),
                positions: function.positions.clone(),
                language: function.language,
                operands,
                first_steps,
                hoisted_steps: hoisted_steps.unwrap_or_default(),
            },
        );
    }

    fn untranslated(&mut self, id: FunctionId, name: &str, error: &TranslateError) {
        let start = self.push(Step::Trap(Some(error.message.as_str().into())), Location::default());
        let (positions, language, operands, first_steps, hoisted_steps) = Default::default();
        self.close(
            id,
            Routine {
                name: name.into(),
                start,
                frame_bytes: 0,
                params: None,
                positions,
                language,
                operands,
                first_steps,
                hoisted_steps,
            },
        );
    }

    fn close(&mut self, id: FunctionId, routine: Routine) {
        self.code.routine_of.insert(id, self.code.routines.len() as u32);
        self.code.routines.push(routine);
    }

    fn here(&self) -> u32 {
        self.code.steps.len() as u32
    }

    fn push(&mut self, step: Step, location: Location) -> u32 {
        self.code.steps.push(step);
        self.code.origins.push((self.code.routines.len() as u32, location));
        self.here() - 1
    }

    /// Notes that the steps from `step` on are an instruction's. If there are none, it gets a branch that no lane takes.
    fn note_site(&mut self, step: u32, block: usize, index: usize, location: Location) {
        if !self.pausable {
            return;
        }
        if step == self.here() {
            let predicate = self.constant(Class::Pred, 0);
            self.push(Step::Branch { predicate, invert: 0, target: 0 }, location);
        }
        self.code.sites.push(Site { step, routine: self.code.routines.len(), block, index });
    }

    fn constant(&mut self, class: Class, bits: u64) -> Operand {
        *self.constant_rows.entry((class, bits)).or_insert_with(|| {
            let offset = self.constant_layout.add(class);
            self.code.constants.grow((offset + row_bytes(class)) as usize);
            // SAFETY: the layout aligns the row, and the bank has just grown to hold it.
            unsafe { fill_row(self.code.constants.as_mut_ptr().add(offset as usize), class, bits) };
            Operand { bank: Bank::Constant, class, offset }
        })
    }

    fn step(&mut self, op: Op, args: Vec<Operand>, results: Vec<Operand>) -> Step {
        self.code.polls |= execute::may_poll(op, !results.is_empty());
        self.code.loops |= matches!(op, Op::Call(_) | Op::CallIndirect);
        self.code.reads_environment |= matches!(op, Op::Special(Special::Environment(_)));
        let site = self.here();
        let transfer =
            |access, store, elements: &[Operand]| Transfer::new(access, store, args[0], elements, site, self.path);
        if let (Op::Alu(alu), 1..=3) = (op, args.len())
            && let Some(run) = vector::specialised(alu, self.path)
        {
            return Step::Row {
                run,
                out: results[0],
                args: [0, 1, 2].map(|index| *args.get(index).unwrap_or(&args[0])),
            };
        }
        match op {
            Op::Memory(MemoryOp::Load(access)) => Step::Transfer(Box::new(transfer(access, false, &results))),
            Op::Memory(MemoryOp::Store(access)) => Step::Transfer(Box::new(transfer(access, true, &args[1..]))),
            _ => Step::General(Box::new(General { op, args, results })),
        }
    }
}

struct Body<'a> {
    emitter: &'a mut Emitter,
    function: &'a Function,
    operands: Vec<Option<Operand>>,
    frame: RowLayout,
    /// For each class, the row that breaks cycles of copies.
    spare: [Option<Operand>; 3],
    /// The jumps and branches that still lack their block's address.
    jumps: Vec<(u32, BlockId)>,
}

impl Body<'_> {
    fn operand(&mut self, value: Value) -> Operand {
        match self.function.constant(value) {
            Some(bits) => self.emitter.constant(self.function.class(value), bits),
            None => self.operands[value.index()].expect("validation saw each used value defined"),
        }
    }

    fn operands(&mut self, values: &[Value]) -> Vec<Operand> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    /// Moves the instructions whose results many warps share ahead of the kernel.
    fn prologues(&mut self, varies: &[Varies]) -> FxHashMap<(usize, usize), u32> {
        let mut steps = FxHashMap::default();
        let [launch, block, thread] = HOISTED.map(|(kind, bank)| {
            let (start, mut layout) = (self.emitter.here(), RowLayout::default());
            let blocks = self.function.blocks.iter().enumerate();
            for (place, instruction) in
                blocks.flat_map(|(number, block)| (0..).map(move |index| (number, index)).zip(&block.instructions))
            {
                if instruction.results.first().is_some_and(|result| varies[result.index()] == kind) {
                    for &result in &instruction.results {
                        let class = self.function.class(result);
                        self.operands[result.index()] = Some(Operand { bank, class, offset: layout.add(class) });
                    }
                    steps.insert(place, self.emitter.here());
                    self.instruction(instruction);
                }
            }
            self.emitter.push(Step::Exit, Location::default());
            Prologue { start, bytes: layout.bytes }
        });
        let code = &mut self.emitter.code;
        (code.launch, code.block, code.thread) = (launch, block, thread);
        steps
    }

    /// Returns the first steps of each block's instructions.
    fn blocks(&mut self) -> Vec<Vec<u32>> {
        let mut starts = Vec::with_capacity(self.function.blocks.len());
        let mut first_steps = vec![Vec::new(); self.function.blocks.len()];
        for (index, block) in self.function.blocks.iter().enumerate() {
            starts.push(self.emitter.here());
            for (place, instruction) in block.instructions.iter().enumerate() {
                let first = self.emitter.here();
                first_steps[index].push(first);
                if instruction.results.first().is_none_or(|&result| self.operand(result).bank == Bank::Frame) {
                    self.instruction(instruction);
                }
                self.emitter.note_site(first, index, place, instruction.location);
            }
            let first = self.emitter.here();
            first_steps[index].push(first);
            self.terminator(&block.terminator, BlockId::new(index + 1));
            self.emitter.note_site(first, index, block.instructions.len(), block.terminator.location);
        }
        if self.emitter.code.polls {
            starts.push(self.emitter.here());
            let waits = waiting_loops(self.function, execute::may_poll);
            self.emitter
                .code
                .waits
                .extend(waits.into_iter().map(|blocks| starts[*blocks.start()]..starts[blocks.end() + 1]));
        }
        for (jump, block) in std::mem::take(&mut self.jumps) {
            self.aim(jump, starts[block.index()]);
        }
        first_steps
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let constant = |index: usize| self.function.constant(instruction.args[index]);
        let step = if matches!(instruction.op, Op::Barrier(BarrierOp::Sync { .. }))
            && let (Some(barrier @ ..BARRIERS), Some(0)) = (constant(0), constant(1))
        {
            Step::Sync { barrier: barrier as u8 }
        } else {
            let (args, results) = (self.operands(&instruction.args), self.operands(&instruction.results));
            self.emitter.step(instruction.op, args, results)
        };
        self.emitter.push(step, instruction.location);
    }

    fn terminator(&mut self, end: &Terminator, next: BlockId) {
        let args = self.operands(&end.args);
        let step = match end.flow {
            Flow::Jump => return self.take_edge(&end.edges[0], Some(next), end.location),
            Flow::Branch => return self.branch(args[0], end, next),
            Flow::Switch => return self.switch(args[0], end),
            Flow::Return if !self.emitter.code.routines.is_empty() => Step::Return(args.into()),
            Flow::Return | Flow::Exit => Step::Exit,
            Flow::Trap => Step::Trap(None),
        };
        self.emitter.push(step, end.location);
    }

    fn branch(&mut self, predicate: Operand, end: &Terminator, next: BlockId) {
        // The edge that goes last can fall into the next block; failing that, the one with copies should.
        let falls = |edge: &Edge| edge.target == next;
        let swap = falls(&end.edges[0]) || (!falls(&end.edges[1]) && self.copies(&end.edges[1]).is_empty());
        let (first, last) = (&end.edges[usize::from(swap)], &end.edges[usize::from(!swap)]);
        let to_first = if swap { !0 } else { 0 };
        if self.copies(first).is_empty() {
            let branch = self.emitter.push(Step::Branch { predicate, invert: to_first, target: 0 }, end.location);
            self.jumps.push((branch, first.target));
        } else {
            let skip = self.emitter.push(Step::Branch { predicate, invert: !to_first, target: 0 }, end.location);
            self.take_edge(first, None, end.location);
            self.aim(skip, self.emitter.here());
        }
        self.take_edge(last, Some(next), end.location);
    }

    fn switch(&mut self, index: Operand, end: &Terminator) {
        let switch = self.emitter.push(Step::Trap(None), end.location);
        let targets = end.edges.iter().map(|edge| {
            let start = self.emitter.here();
            self.take_edge(edge, None, end.location);
            start
        });
        self.emitter.code.steps[switch as usize] = Step::Switch { index, targets: targets.collect() };
    }

    fn copies(&mut self, edge: &Edge) -> Vec<Move> {
        let params = self.operands(&self.function.blocks[edge.target.index()].params);
        let parallel: Vec<_> = params.into_iter().zip(self.operands(&edge.args)).collect();
        moves::sequence(&parallel, |class| {
            *self.spare[class as usize].get_or_insert_with(|| Operand {
                bank: Bank::Frame,
                class,
                offset: self.frame.add(class),
            })
        })
    }

    fn take_edge(&mut self, edge: &Edge, next: Option<BlockId>, location: Location) {
        for (to, from) in self.copies(edge) {
            let step = self.emitter.step(Op::Alu(Alu::Copy(to.class)), vec![from], vec![to]);
            self.emitter.push(step, location);
        }
        if next != Some(edge.target) {
            let predicate = self.emitter.constant(Class::Pred, 1);
            let jump = self.emitter.push(Step::Branch { predicate, invert: 0, target: 0 }, location);
            self.jumps.push((jump, edge.target));
        }
    }

    fn aim(&mut self, jump: u32, address: u32) {
        if let Step::Branch { target, .. } = &mut self.emitter.code.steps[jump as usize] {
            *target = address;
            self.emitter.code.loops |= address <= jump;
        }
    }
}
