//! A kernel as one chip runs it: lowered, with each machine instruction's unit, latency and step in the engine.

mod arms;
mod doubles;
mod effect;
mod listing;
mod product;
mod units;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use warploom_chip::Chip;
use warploom_engine::{Kernel, Machine};
use warploom_ir::{Footprint, Location};
use warploom_lower::{Kind, Target, lower};

pub(crate) use effect::{Access, Action, Background, Direction};
pub use listing::Listed;
pub(crate) use product::Work;
use units::{Arithmetic, Load};
pub(crate) use units::{Cost, UNITS, Unit};

use crate::profile::State;

#[derive(Clone)]
pub struct Program {
    pub(crate) kernel: Arc<Kernel>,
    pub(crate) instructions: Vec<Instruction>,
    /// Each instruction's reads, then its writes.
    operands: Vec<u16>,
    /// For each of the engine's steps, the instructions that stand for it.
    pub(crate) expansions: Vec<Range<u32>>,
    /// For each step, the next that has any.
    pub(crate) next_pauses: Vec<u32>,
    /// How many names the scoreboard needs.
    pub(crate) names: usize,
    /// For each instruction: its routine and where it came from.
    origins: Vec<(usize, Location)>,
    pub(crate) arithmetic: Vec<Arithmetic>,
    arms: Vec<arms::Arm>,
    listed: OnceLock<Arc<Listed>>,
    registers: u32,
    pub(crate) spill_bytes: u32,
    pub(crate) barriers: u32,
}

#[derive(Clone)]
pub(crate) struct Instruction {
    pub cost: Cost,
    pub action: Action,
    operands: u32,
    reads: u16,
    writes: u16,
    /// The engine takes its step when this instruction of the expansion issues.
    pub takes_step: bool,
    pub reads_constant: bool,
    /// If it is guarded, the address after the last guarded instruction that follows it. Else 0.
    pub guarded_until: u32,
}

impl Program {
    /// `max_registers` bounds each thread's. `known` is what the maker's compiler gave it.
    pub fn new(kernel: &Kernel, machine: &Machine, chip: &Chip, max_registers: u32, known: Option<Footprint>) -> Self {
        let known_registers = known.map(|known| known.registers);
        // With no more stack than its variables take, that compiler has met the limit without spilling.
        let has_room = known.is_some_and(|known| known.frame_bytes <= kernel.local_bytes.next_multiple_of(8));
        let max_registers = if has_room { u32::MAX } else { max_registers };
        let plain = kernel.bodies();
        // Some warps take the registers that others give up, so a thread is charged fewer than its code may use.
        let raised = plain.iter().flatten().map(|body| body.raised_registers).max().unwrap_or(0);
        let target = Target {
            instruction_set: chip.instruction_set,
            max_registers: max_registers.max(raised),
            known_registers: known_registers.map(|known| known.max(raised)),
        };
        let lowered =
            warploom_engine::stepping::with_device_arithmetic(|| lower(&plain, &target, warploom_meaning::evaluate));
        let bodies: Vec<_> = lowered.routines.iter().map(|routine| Some(&routine.as_ref()?.body)).collect();
        let kernel = Arc::new(kernel.with_bodies(machine, &bodies));
        let mut program = Self {
            expansions: vec![0..0; kernel.sites().last().map_or(0, |site| site.step as usize + 1)],
            next_pauses: Vec::new(),
            kernel: Arc::clone(&kernel),
            instructions: Vec::new(),
            operands: Vec::new(),
            names: 0,
            origins: Vec::new(),
            arithmetic: Vec::new(),
            arms: Vec::new(),
            listed: OnceLock::new(),
            registers: known_registers.unwrap_or(lowered.registers.min(max_registers)),
            spill_bytes: lowered.spill_bytes,
            barriers: bodies.iter().flatten().map(|body| body.barriers()).max().unwrap_or(0),
        };
        let conversions = doubles::conversions(&plain);
        for block in kernel.sites().chunk_by(|a, b| (a.routine, a.block) == (b.routine, b.block)) {
            let routine = lowered.routines[block[0].routine].as_ref().expect("a function with sites has a body");
            let (source, mut load) = (&routine.body.blocks[block[0].block], Load::default());
            for (site, expansion) in block.iter().zip(&routine.expansions[block[0].block]) {
                let (origin, start) = (source.instructions.get(site.index), program.instructions.len() as u32);
                let location = origin.map_or(source.terminator.location, |origin| origin.location);
                let acts = |machine: &warploom_lower::Instruction| matches!(machine.kind, Kind::Effect | Kind::Clock);
                let stepper = expansion.iter().position(acts).or(expansion.len().checked_sub(1));
                for (place, machine) in expansion.iter().enumerate() {
                    let action = Action::of(machine.kind, origin, &routine.body, chip);
                    program.push(machine, load.cost(machine, action, chip), action, Some(place) == stepper);
                    program.origins.push((site.routine, location));
                    program
                        .arithmetic
                        .push(Arithmetic::of(machine, conversions.get(&(site.routine, location.input_line)).copied()));
                }
                program.expansions[site.step as usize] = start..program.instructions.len() as u32;
            }
        }
        for address in (1..program.instructions.len()).rev() {
            let [this, next] = [address - 1, address].map(|address| program.instructions[address].guarded_until);
            program.instructions[address - 1].guarded_until = if this == 0 { 0 } else { this.max(next) };
        }
        program.next_pauses = vec![0; program.expansions.len()];
        for step in (1..program.expansions.len()).rev() {
            let is_pause = !program.expansions[step].is_empty();
            program.next_pauses[step - 1] = if is_pause { step as u32 } else { program.next_pauses[step] };
        }
        program.arms = program.find_arms(&plain);
        program
    }

    /// What the engine runs for it.
    pub fn kernel(&self) -> &Arc<Kernel> {
        &self.kernel
    }

    /// For each thread: the maker's compiler's count where it is known, else the lowering's.
    pub fn registers(&self) -> u32 {
        self.registers
    }

    pub(crate) fn writes_images(&self) -> bool {
        self.instructions.iter().any(|it| matches!(it.action, Action::Texture(Direction::Store | Direction::Reduction)))
    }

    fn push(&mut self, machine: &warploom_lower::Instruction, cost: Cost, action: Action, takes_step: bool) {
        self.instructions.push(Instruction {
            cost,
            action,
            operands: self.operands.len() as u32,
            reads: machine.reads.len() as u16,
            writes: machine.writes.len() as u16,
            takes_step,
            reads_constant: machine.reads_constant || machine.kind == Kind::Parameter,
            guarded_until: if machine.guarded { self.instructions.len() as u32 + 1 } else { 0 },
        });
        for name in machine.reads.iter().chain(&machine.writes) {
            self.operands.push(name.0);
            self.names = self.names.max(usize::from(name.0) + 1);
        }
    }

    /// What an instruction reads, and what it writes.
    #[inline]
    pub(crate) fn operands(&self, instruction: &Instruction) -> (&[u16], &[u16]) {
        let (reads, writes) = (usize::from(instruction.reads), usize::from(instruction.writes));
        self.operands[instruction.operands as usize..][..reads + writes].split_at(reads)
    }

    /// The steps that cost something.
    pub(crate) fn pauses(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.expansions).filter(|(_, expansion)| !expansion.is_empty()).map(|(step, _)| step)
    }
}

/// What waiting for a result counts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delay {
    Fixed,
    Short,
    Long,
}

impl Delay {
    pub const STATES: [State; 3] = [State::Wait, State::ShortScoreboard, State::LongScoreboard];
}
