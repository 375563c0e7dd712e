//! Which unit runs each kind of instruction, for how long, and when its result is there.

use warploom_chip::timing::Pipe;
use warploom_chip::{Chip, Multiplier};
use warploom_ir::Type;
use warploom_lower::{Instruction, Kind};

use super::{Action, Delay, Direction};
use crate::profile::{Count, State};
use crate::server::Busy;

/// What an instruction needs to be free in order to issue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Unit {
    Fp32,
    Fp64,
    Logic,
    Multiply,
    Special,
    Uniform,
    /// Always free.
    #[default]
    Control,
    Barrier,
    Constant,
    /// The queue to shared memory, which shuffles use too.
    Shared,
    /// The queue to global and local memory.
    Global,
    Texture,
    Matrix,
    /// A shader's inputs, and its outputs.
    Import,
    Export,
}

pub(crate) const UNITS: [Unit; 15] = {
    use Unit::*;
    [
        Fp32, Fp64, Logic, Multiply, Special, Uniform, Control, Barrier, Constant, Shared, Global, Texture, Matrix,
        Import, Export,
    ]
};

impl Unit {
    fn of(pipe: Pipe) -> Self {
        match pipe {
            Pipe::Fp32 => Self::Fp32,
            Pipe::Fp64 => Self::Fp64,
            Pipe::Logic => Self::Logic,
            Pipe::Multiply => Self::Multiply,
            Pipe::Special => Self::Special,
        }
    }

    /// Whether one serves all of an SM's schedulers.
    pub fn is_pooled(self, chip: &Chip) -> bool {
        matches!(self, Self::Barrier | Self::Constant | Self::Shared | Self::Global | Self::Texture)
            || matches!(self, Self::Import | Self::Export)
            || chip.timing.pipes.pooled.iter().any(|&pipe| Self::of(pipe) == self)
    }

    /// What waiting for it counts as.
    pub fn throttle(self) -> State {
        match self {
            Self::Barrier => State::Barrier,
            Self::Constant | Self::Shared | Self::Import | Self::Export => State::MioThrottle,
            Self::Global => State::LgThrottle,
            Self::Texture => State::TexThrottle,
            _ => State::MathPipeThrottle,
        }
    }
}

/// An access adds to these what its addresses cost.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub unit: Unit,
    pub delay: Delay,
    pub latency: u32,
    pub busy: Busy,
}

/// What each enabled lane of an instruction adds to the counts of arithmetic.
#[derive(Clone, Copy)]
pub(crate) struct Arithmetic {
    pub lanes: Option<Count>,
    pub flops: Option<(Count, u64)>,
    /// What it converts to, if that is between float and double.
    pub converts: Option<Type>,
}

impl Arithmetic {
    /// `converts` is that of its line of the input.
    pub(super) fn of(instruction: &Instruction, converts: Option<Type>) -> Self {
        let lanes = match instruction.kind {
            Kind::Fp32 | Kind::Half => Some(Count::Fp32Lanes),
            Kind::Fp64 => Some(Count::Fp64Lanes),
            Kind::Add | Kind::Logic | Kind::Multiply => Some(Count::IntegerLanes),
            Kind::Special | Kind::Convert | Kind::ConvertWide => Some(Count::SpecialLanes),
            _ => None,
        };
        let flops = match instruction.name {
            "FADD" | "FMUL" => Some((Count::Fp32Flops, 1)),
            "FFMA" => Some((Count::Fp32Flops, 2)),
            "DADD" | "DMUL" => Some((Count::Fp64Flops, 1)),
            "DFMA" => Some((Count::Fp64Flops, 2)),
            _ => None,
        };
        Self { lanes, flops, converts: converts.filter(|_| instruction.kind == Kind::ConvertWide) }
    }
}

/// How busy a block's instructions so far keep each unit.
#[derive(Default)]
pub(super) struct Load([Busy; UNITS.len()]);

impl Load {
    pub fn cost(&mut self, instruction: &Instruction, action: Action, chip: &Chip) -> Cost {
        let of = |kind| cost(kind, action, instruction.passes, chip);
        let cost = if instruction.kind == Kind::Add {
            // A compiler evens the pipes out by writing some sums as multiply-adds. Older chips add on the FP32 cores.
            let other = if chip.instruction_set.multiplier == Multiplier::Wide { Kind::Multiply } else { Kind::Fp32 };
            let load = |cost: &Cost| self.0[cost.unit as usize].plus(cost.busy);
            std::cmp::min_by_key(of(Kind::Logic), of(other), load)
        } else {
            of(instruction.kind)
        };
        self.0[cost.unit as usize] = self.0[cost.unit as usize].plus(cost.busy);
        cost
    }
}

pub(super) fn cost(kind: Kind, action: Action, passes: u8, chip: &Chip) -> Cost {
    let (timing, sm, width) = (&chip.timing, &chip.sm, chip.warp_width);
    let (pipes, lanes, latency) = (&timing.pipes, &timing.lanes, &timing.latency);
    let on = |unit: Unit, lanes: u32, latency: u32, delay| {
        let sharers = if unit.is_pooled(chip) { 1 } else { timing.issue.schedulers };
        let pass = Busy::of(f64::from(width * sharers) / f64::from(lanes.max(1)));
        let later_passes = pass.times(passes.saturating_sub(1)).cycles() as u32;
        Cost { unit, delay, latency: latency + later_passes, busy: pass.times(passes) }
    };
    let pipe = |pipe, lanes, latency| on(Unit::of(pipe), lanes, latency, Delay::Fixed);
    let queued =
        |unit, cycles: u32, latency| Cost { unit, delay: Delay::Short, latency, busy: Busy::whole(cycles.into()) };
    // Where there are no load and store units, the cores form addresses.
    let addressers = if sm.load_store_units == 0 { sm.fp32_cores } else { sm.load_store_units };
    match kind {
        Kind::Fp32 => pipe(Pipe::Fp32, sm.fp32_cores, latency.fp32_cycles),
        Kind::Fp64 => pipe(pipes.fp64, sm.fp64_cores, latency.fp64_cycles),
        Kind::Half => pipe(pipes.half, lanes.half, latency.half_cycles),
        Kind::Add | Kind::Logic => pipe(pipes.logic, lanes.logic, latency.integer_cycles),
        Kind::Multiply => pipe(pipes.multiply, lanes.multiply, latency.multiply_cycles),
        Kind::Special => on(Unit::Special, sm.special_units, latency.special_cycles, Delay::Short),
        Kind::Convert => on(Unit::Special, lanes.convert, latency.convert_cycles, Delay::Short),
        Kind::ConvertWide => {
            on(Unit::of(pipes.convert_wide), lanes.convert_wide, latency.convert_wide_cycles, Delay::Short)
        }
        Kind::Uniform => on(Unit::Uniform, lanes.uniform, latency.uniform_cycles, Delay::Fixed),
        Kind::Index => queued(Unit::Constant, 1, latency.index_cycles),
        Kind::Parameter => queued(Unit::Constant, 1, timing.constant_cache.latency_cycles),
        Kind::Clock => queued(Unit::Control, 0, latency.clock_cycles),
        Kind::Shuffle => on(Unit::Shared, addressers, latency.shuffle_cycles, Delay::Short),
        Kind::Branch | Kind::Converge => queued(Unit::Control, 0, latency.integer_cycles),
        Kind::Effect | Kind::Spill { .. } => match action {
            Action::Product(work) => {
                let (busy, latency) = (Busy::of(work.cycles(chip)), timing.matrix.unwrap_or_default().latency_cycles);
                Cost { unit: Unit::Matrix, delay: Delay::Fixed, latency: latency + busy.cycles() as u32, busy }
            }
            Action::Shared(_) | Action::Signal | Action::BulkCopy => {
                on(Unit::Shared, addressers, timing.shared.latency_cycles, Delay::Short)
            }
            Action::Global(_) | Action::Spill(..) => {
                on(Unit::Global, addressers, timing.l1.latency_cycles, Delay::Long)
            }
            Action::Attribute(access) => {
                let (unit, own) = match (access.direction, timing.graphics.as_ref().map(|it| &it.attributes)) {
                    (Direction::Load, rates) => (Unit::Import, rates.map(|it| (it.read_lanes, it.latency_cycles))),
                    (_, rates) => (Unit::Export, rates.map(|it| (it.written_lanes, it.latency_cycles))),
                };
                let (lanes, latency) = own.unwrap_or((addressers, timing.shared.latency_cycles));
                let word = on(unit, lanes, latency, Delay::Short);
                Cost { busy: word.busy.times(access.bytes.div_ceil(4)), ..word }
            }
            Action::Constant => queued(Unit::Constant, 1, timing.constant_cache.latency_cycles),
            Action::Texture(_) => on(Unit::Texture, sm.texture_units, timing.texture.latency_cycles, Delay::Long),
            Action::Barrier => queued(Unit::Barrier, timing.control.arrival_cycles, timing.control.barrier_cycles),
            _ => queued(Unit::Control, 0, latency.integer_cycles),
        },
    }
}
