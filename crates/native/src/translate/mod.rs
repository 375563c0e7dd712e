//! From the IR, which describes one thread, to low code for a warp.
//!
//! What a block's parameters look like, and where lanes may be waiting, is only known once every edge has been seen. So
//! the kernel is translated on the most hopeful assumptions, and again with what that showed, until nothing changes.

mod arithmetic;
mod assist;
mod carry;
mod collective;
mod flow;
mod hoisted;
mod known;
pub(crate) mod lanes;
mod memory;
mod outline;

use rustc_hash::{FxHashMap, FxHashSet};
use warploom_ir::analysis::Varies;
use warploom_ir::op::{BarrierOp, MemoryOp, Op as IrOp, Service, Special};
use warploom_ir::{Class, Function, Instruction, Value};

use crate::form::Form;
use crate::layout::{Common, MOST_RESULTS};
use crate::low::{self, Bounds, Builder, Kind, Label, Origin, Var};
use crate::site::{Place, Site, WindowUse};
use crate::{LANES, Refusal, Request};
use carry::Shape;
use known::Known;
use outline::Outline;

/// Past these, compiling would take longer than it is likely to save.
const MOST_INSTRUCTIONS: usize = 50_000;
const MOST_SHOWN: usize = 2_000_000;
const MOST_PASSES: usize = 24;

pub struct Translation {
    pub code: low::Code,
    pub sites: Vec<Site>,
    pub windows: Vec<WindowUse>,
    pub segment: u32,
    pub barrier: u8,
}

/// What the passes so far have shown. It only ever grows.
struct Facts {
    /// For each block, the later ones at which lanes may be waiting while it runs, in order.
    waiting: Vec<Vec<usize>>,
    /// For each block, whether it may be reached with no lanes.
    may_be_empty: Vec<bool>,
    /// For each loop's head, whether lanes may leave while others go round.
    diverges: Vec<bool>,
    /// No lane has exited while blocks before this one run.
    whole_until: usize,
    /// Of the blocks' parameters, and of the values that outlive such a loop.
    shapes: FxHashMap<(Value, carry::Role), Shape>,
    has_changed: bool,
}

struct Translator<'a> {
    request: &'a Request<'a>,
    function: &'a Function,
    outline: &'a Outline,
    known: &'a Known,
    facts: &'a mut Facts,
    low: Builder,
    forms: Vec<Option<Form>>,
    carriers: FxHashMap<(Value, carry::Role), Form>,
    /// The hoisted values that are cheaper to compute again than to read.
    is_recomputed: Vec<bool>,
    /// Those of the present load.
    neighbours: Vec<memory::Neighbour<'a>>,
    /// The results of loads that have been made with an earlier one, and whether a fault would have been reported then.
    early: FxHashMap<Value, (Form, bool)>,
    /// The results of the loads that went lane by lane.
    gathered: FxHashSet<Value>,
    /// Whether the present load should test for that, which does not pay with such an index.
    may_be_consecutive: bool,
    sites: Vec<Site>,
    shown: usize,
    windows: Vec<WindowUse>,
    at: Place,
    /// The lanes that run the present block, those that the warp began with, and those that have not exited.
    lanes: Var,
    launched: Var,
    unexited: Var,
    /// For each block, the lanes that wait at it.
    pending: Vec<Var>,
    /// For each block, its start and the place that a jump back goes to.
    labels: Vec<[Label; 2]>,
    end: Label,
}

pub fn kernel(request: &Request) -> Result<Translation, Refusal> {
    let function = request.function;
    let blocks = function.blocks.len();
    if function.instructions().count() + blocks > MOST_INSTRUCTIONS {
        return Err(Refusal::TooLarge);
    }
    let (outline, known) = (Outline::new(request)?, Known::new(request));
    let mut facts = Facts {
        waiting: vec![Vec::new(); blocks],
        may_be_empty: vec![false; blocks],
        diverges: vec![false; blocks],
        whole_until: blocks,
        shapes: FxHashMap::default(),
        has_changed: false,
    };
    for _ in 0..MOST_PASSES {
        let mut translator = Translator::new(request, &outline, &known, &mut facts);
        translator.hoist();
        translator.blocks()?;
        let Translator { low: Builder { mut code, .. }, sites, windows, .. } = translator;
        if !std::mem::take(&mut facts.has_changed) {
            code.shown = sites.iter().map(Site::shown).collect();
            return Ok(Translation { code, sites, windows, segment: known.segment, barrier: outline.barrier });
        }
    }
    Err(Refusal::TooLarge)
}

impl<'a> Translator<'a> {
    fn new(request: &'a Request<'a>, outline: &'a Outline, known: &'a Known, facts: &'a mut Facts) -> Self {
        let (function, mut low) = (request.function, Builder::new());
        let threads = request.block.iter().product::<u32>();
        let lanes_from = |first| [u32::MAX >> (LANES as u32).saturating_sub(threads - first), 0, 0, 0, 0, 0, 0, 0];
        let launched = low.table(Kind::Scalar, &Vec::from_iter((0..threads).step_by(LANES).map(lanes_from)));
        Self {
            request,
            function,
            outline,
            known,
            facts,
            forms: vec![None; function.values.len()],
            carriers: FxHashMap::default(),
            is_recomputed: vec![false; function.values.len()],
            neighbours: Vec::new(),
            early: FxHashMap::default(),
            may_be_consecutive: true,
            gathered: FxHashSet::default(),
            sites: Vec::new(),
            shown: 0,
            windows: Vec::new(),
            at: Place { block: 0, index: 0 },
            lanes: launched,
            launched,
            unexited: low.variable(Kind::Scalar),
            pending: function.blocks.iter().map(|_| low.variable(Kind::Scalar)).collect(),
            labels: function.blocks.iter().map(|_| [low.new_label(), low.new_label()]).collect(),
            end: low.new_label(),
            low,
        }
    }

    /// Whether the engine has its row from the launch's start.
    fn is_hoisted(&self, value: Value) -> bool {
        matches!(self.request.varies[value.index()], Varies::Never | Varies::ByThread)
    }

    fn constant(&mut self, class: Class, bits: u64) -> Form {
        match class {
            Class::Pred => Form::pred(self.low.number(bits * u64::from(u32::MAX)), true),
            Class::Word => Form::word(self.low.number(bits)),
            Class::Wide => Form::wide(self.low.number(bits)),
        }
    }

    /// An argument of the present instruction.
    fn form(&mut self, value: Value) -> Form {
        self.form_in(value, self.at.block).expect("a value is defined before it is used")
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let results = match instruction.op {
            IrOp::Alu(op) => Some(vec![self.arithmetic(op, instruction)]),
            IrOp::Special(special) => self.special(special, instruction).map(|form| vec![form]),
            IrOp::Memory(MemoryOp::Load(access)) => self.load(access, instruction),
            IrOp::Memory(MemoryOp::Store(access)) => self.store(access, instruction),
            IrOp::Memory(MemoryOp::Atomic(op, access)) => self.atomic(op, access, instruction),
            IrOp::Collective(op) => self.collective(op, instruction),
            IrOp::Barrier(BarrierOp::Sync { .. }) if self.outline.is_own_barrier(self.function, instruction) => {
                self.barrier();
                Some(Vec::new())
            }
            // Copies finish as they are issued.
            IrOp::Sleep | IrOp::Name(_) | IrOp::Memory(MemoryOp::CommitCopies { .. } | MemoryOp::WaitCopies { .. }) => {
                Some(Vec::new())
            }
            IrOp::Service(Service::AssertFail) | IrOp::Memory(MemoryOp::BulkCopy(_)) => {
                Some(self.hand_over(instruction))
            }
            IrOp::Memory(_) | IrOp::Address(_) | IrOp::Image(_) | IrOp::Service(_) => None,
            _ => Some(self.hand_over(instruction)),
        };
        let results = results.unwrap_or_else(|| match instruction.results.len() {
            ..=MOST_RESULTS => self.perform(instruction),
            _ => self.hand_over(instruction),
        });
        instruction.results.iter().zip(results).for_each(|(&result, form)| self.define(result, form));
    }

    fn special(&mut self, special: Special, instruction: &Instruction) -> Option<Form> {
        let scalar = match special {
            Special::ActiveLanes => self.low.detach(self.lanes),
            Special::BlockId(axis @ ..3) => {
                let offset = std::mem::offset_of!(Common, block) + 8 * usize::from(axis);
                self.low.var(Kind::Scalar, Origin::Field(offset as i32), Bounds::NONE)
            }
            _ => return None,
        };
        Some(if self.function.class(instruction.results[0]) == Class::Wide {
            Form::wide(scalar)
        } else {
            Form::word(scalar)
        })
    }
}
