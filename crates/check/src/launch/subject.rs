//! A kernel, compiled to be watched, and what is worked out about it once.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warploom_engine::stepping::Site;
use warploom_engine::{Kernel, Module, Purpose};
use warploom_ir::analysis::parameter_roots;
use warploom_ir::op::{ImageOp, MatrixOp, MemoryOp, Op, Order, Service};
use warploom_ir::{Function, FunctionId, Instruction, Location, PositionId, Space, TranslateError};

use super::flow::{Uses, swappers};
use super::touch::{Touch, touches};
use super::unfinished::early_uses;
use crate::spots::Spot;
use crate::{Place, Trail};

pub struct Subject {
    pub code: Kernel,
    pub module: Arc<Module>,
    /// For each site.
    pub(super) facts: Vec<Facts>,
    /// It has a barrier or a collective.
    pub(super) meets: bool,
    /// It compares what a strong access reads.
    pub(super) tests_flags: bool,
    /// It can order some of a block's warps, or some blocks, and not others.
    pub(super) orders_partly: bool,
    /// It has bulk copies, or products that four warps share.
    pub(super) has_background: bool,
    /// For each value of the kernel's own function.
    pub(super) parameter_roots: Vec<Option<u64>>,
}

#[derive(Default)]
pub(super) struct Facts {
    pub touches: SmallVec<[Touch; 1]>,
    pub is_watched: bool,
    /// The site of a product that may still be writing one of its operands.
    pub unfinished: Option<u32>,
    /// It is one of several loads from one address, at different offsets, as in a copy of a struct.
    pub has_siblings: bool,
    /// In the kernel's own frame.
    pub spot: OnceLock<Spot>,
}

impl Subject {
    /// It is to be used with one checker only.
    pub fn new(module: Arc<Module>, function: FunctionId, purpose: Purpose) -> Result<Self, TranslateError> {
        let code = module.kernel_for(function, purpose)?;
        let bodies = code.bodies();
        let swappers = swappers(&Vec::from_iter(code.functions().zip(bodies.iter().copied())));
        let uses: Vec<_> =
            (0..).zip(&bodies).map(|(routine, body)| body.map(|body| Uses::of(body, routine > 0, &swappers))).collect();
        let instructions = || code.sites().iter().map(|site| instruction_at(&bodies, site).map(|it| (site, it)));
        let base_of = |(site, instruction): (&Site, &Instruction)| {
            matches!(instruction.op, Op::Memory(MemoryOp::Load(_)))
                .then(|| (site.routine, site.block, instruction.args[0]))
        };
        let mut loads = FxHashMap::default();
        instructions().flatten().filter_map(base_of).for_each(|base| *loads.entry(base).or_insert(0) += 1);

        let facts = instructions().map(|found| {
            let (site, instruction) = found?;
            let (function, uses) = (bodies[site.routine]?, uses[site.routine].as_ref()?);
            let mut touches = touches(instruction, function, site.block, uses);
            touches.retain(|touch| touch.space != Space::Param || function.constant(touch.address).is_none());
            let has_effect = match instruction.op {
                Op::Memory(op) => !matches!(op, MemoryOp::Load(_)),
                Op::Service(service) => {
                    !matches!(service, Service::Printf | Service::PrintDescribed | Service::AssertFail)
                }
                Op::Image(op) => matches!(op, ImageOp::Sample(_) | ImageOp::TexelLoad(_) | ImageOp::TexelStore(_)),
                op => matches!(op, Op::Barrier(_) | Op::Matrix(_)),
            };
            let has_siblings = base_of((site, instruction)).is_some_and(|base| loads[&base] > 1);
            Some(Facts { is_watched: has_effect || !touches.is_empty(), touches, has_siblings, ..Facts::default() })
        });
        let mut facts: Vec<_> = facts.map(Option::unwrap_or_default).collect();
        let has_background = instructions().flatten().any(|(_, it)| {
            matches!(it.op, Op::Memory(MemoryOp::BulkCopy(_)) | Op::Matrix(MatrixOp::MultiplyInGroup(_)))
        });
        for (routine, body) in
            bodies.iter().enumerate().filter_map(|(routine, body)| Some((routine, body.filter(|_| has_background)?)))
        {
            let site = |(block, index)| {
                code.sites().partition_point(|it| (it.routine, it.block, it.index) < (routine, block, index))
            };
            for (user, product) in early_uses(body) {
                let facts = &mut facts[site(user)];
                (facts.unfinished, facts.is_watched) = (Some(site(product) as u32), true);
            }
        }
        let meets = instructions().flatten().any(|(_, it)| matches!(it.op, Op::Barrier(_) | Op::Collective(_)));
        let tests_flags = facts.iter().flat_map(|facts| &facts.touches).any(|touch| touch.is_tested);
        let is_partial = |(site, it): (&Site, &Instruction)| match it.op {
            Op::Barrier(_) => {
                it.args.get(1).zip(bodies[site.routine]).is_some_and(|(&count, body)| body.constant(count) != Some(0))
            }
            op => matches!(op, Op::Memory(MemoryOp::Fence(..))),
        };
        let signals = |touch: &Touch| !matches!(touch.order, Order::Weak | Order::Relaxed);
        let orders_partly = has_background
            || instructions().flatten().any(is_partial)
            || facts.iter().flat_map(|facts| &facts.touches).any(signals);
        let parameter_roots = bodies[0].map(parameter_roots).unwrap_or_default();
        Ok(Self { code, module, facts, meets, tests_flags, orders_partly, has_background, parameter_roots })
    }

    pub fn touches(&self, site: u32) -> &[Touch] {
        &self.facts[site as usize].touches
    }

    /// Of a site and the calls that led to it.
    pub fn trail(&self, sites: &[u32]) -> Trail {
        Trail::Device {
            kernel: self.code.name.clone(),
            places: sites.iter().flat_map(|&site| self.places(site)).collect(),
        }
    }

    pub fn location(&self, site: u32) -> Location {
        let site = &self.code.sites()[site as usize];
        self.code
            .body(site.routine)
            .map_or_else(Location::default, |function| location_at(function, site.block, site.index))
    }

    /// A site's source line and the calls that it was inlined at, or else its line of the input.
    pub fn places(&self, number: u32) -> Vec<Place> {
        let site = &self.code.sites()[number as usize];
        let Some(function) = self.code.body(site.routine) else { return Vec::new() };
        let position = |id: PositionId| &function.positions[id.index()];
        // Code that the compiler has merged has no line, and gets that of the code before it.
        let mut own_then_earlier =
            (0..=site.index).rev().filter_map(|index| location_at(function, site.block, index).source);
        let innermost = own_then_earlier.clone().find(|&id| position(id).line > 0).or_else(|| own_then_earlier.next());
        let chain = std::iter::successors(innermost.map(position), |inner| inner.inlined_at.map(position));
        let sources =
            chain.filter(|it| it.line > 0).map(|it| Place::Source { file: it.file.to_string(), line: it.line });
        let sources: Vec<_> = sources.collect();
        if sources.is_empty() { vec![self.input_place(number)] } else { sources }
    }

    pub fn input_place(&self, site: u32) -> Place {
        let (line, routine) = (self.location(site).input_line, self.code.sites()[site as usize].routine);
        let lines = self.code.functions().nth(routine).map(|id| self.module.ir().bodies.input_lines(id, line..=line));
        let words = lines.iter().flatten().flat_map(|(_, text)| text.split_whitespace());
        Place::Input { line, text: Vec::from_iter(words).join(" ") }
    }
}

/// `None` at a block's end.
#[inline]
pub(super) fn instruction_at<'a>(bodies: &[Option<&'a Function>], site: &Site) -> Option<&'a Instruction> {
    bodies[site.routine]?.blocks[site.block].instructions.get(site.index)
}

fn location_at(function: &Function, block: usize, index: usize) -> Location {
    let block = &function.blocks[block];
    block.instructions.get(index).map_or(block.terminator.location, |instruction| instruction.location)
}
