//! Low code to x86-64 with AVX2, in one pass.
//!
//! `rbx`, `rbp` and `r15` point to the common area, the warp's area and shared memory. `rax`, `rcx`, `rdx` and `ymm15`
//! hold nothing between instructions.

#![allow(clippy::useless_conversion, reason = "dynasm converts each register number")]

macro_rules! asm {
    ($emitter:expr; $($code:tt)*) => { dynasmrt::dynasm!($emitter.asm; .arch x64; $($code)*) };
}

mod control;
mod encode;
mod memory;
mod registers;
mod scalar;
mod vector;

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

use crate::low::{Code, Homes, Inst, Kind, Op, Var};
use registers::{Registers, Source};

const RBX: u8 = 3;
const RBP: u8 = 5;
const R15: u8 = 15;

/// Offsets into the code, which is called at its start.
#[derive(Clone, Copy, Default)]
pub struct Entries {
    /// Where a warp resumes that has not yet run.
    pub start: usize,
    /// The same for one that has nothing to do.
    pub skip: usize,
    /// The same for the area that follows the last warp's.
    pub end_of_sweep: usize,
}

/// A rare path, which is written after the common ones.
type Detour<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

struct Emitter<'a> {
    asm: VecAssembler<X64Relocation>,
    code: &'a Code,
    homes: &'a Homes,
    /// The instruction that is being written.
    at: u32,
    registers: Registers,
    /// For each variable, the instructions that have yet to use it, the next one last.
    uses: Vec<smallvec::SmallVec<[u32; 2]>>,
    /// A vector that the next instruction reads straight from memory.
    deferred: Option<(Var, Source)>,
    labels: Vec<control::Target>,
    assist: DynamicLabel,
    detours: Vec<Detour<'a>>,
}

pub fn assemble(code: &Code, homes: &Homes, turn: i32, warps: usize) -> (Vec<u8>, Entries) {
    let mut asm = VecAssembler::new(0);
    let mut uses = vec![smallvec::SmallVec::new(); code.vars.len()];
    for (at, inst) in code.insts.iter().enumerate().rev() {
        inst.args.iter().for_each(|arg| uses[arg.index()].push(at as u32));
    }
    let (labels, assist) = (control::targets(code, &mut asm), asm.new_dynamic_label());
    let (registers, deferred, detours) = Default::default();
    let mut emitter = Emitter { asm, code, homes, at: 0, registers, uses, deferred, labels, assist, detours };
    let entries = emitter.frame(turn, warps);
    for (at, inst) in (0..).zip(&code.insts) {
        emitter.begin(at, inst);
        emitter.instruction(inst);
    }
    for detour in std::mem::take(&mut emitter.detours) {
        detour(&mut emitter);
    }
    (emitter.asm.finalize().expect("every label that is used has a place"), entries)
}

impl<'a> Emitter<'a> {
    fn instruction(&mut self, inst: &'a Inst) {
        let gives_vector = inst.out.is_some_and(|out| self.kind(out) == Kind::Vector);
        match inst.op {
            Op::Copy => self.copy(inst),
            Op::Int(..) | Op::Select if gives_vector => self.vector(inst),
            Op::Vector(_) | Op::Splat(_) | Op::First(_) | Op::Signs(_) => self.vector(inst),
            Op::Int(..) | Op::Select | Op::AddScaled(_) | Op::Low | Op::SignExtend => self.scalar(inst),
            Op::Load(..) | Op::LoadSplat(..) | Op::LoadHalves(_) | Op::Gather { .. } => self.load(inst),
            Op::Store(_) | Op::Prefetch(_) | Op::StoreSome { .. } | Op::Scatter { .. } => self.store(inst),
            Op::Locate { site, test, memory } => self.locate(inst, site, test, memory),
            _ => self.control(inst),
        }
    }

    fn kind(&self, var: Var) -> Kind {
        self.code.vars[var.index()].kind
    }

    fn new_labels<const N: usize>(&mut self) -> [DynamicLabel; N] {
        std::array::from_fn(|_| self.asm.new_dynamic_label())
    }

    /// Writes a rare path from `start`, which ends by going on at the present place.
    fn detour(&mut self, start: DynamicLabel, write: impl FnOnce(&mut Self, DynamicLabel) + 'a) {
        let [resume] = self.new_labels();
        asm!(self; =>resume);
        self.detours.push(Box::new(move |emitter| {
            asm!(emitter; =>start);
            write(emitter, resume);
            asm!(emitter; jmp =>resume);
        }));
    }
}
