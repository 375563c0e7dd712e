//! Gives each variable a place in memory. Only what outlasts a warp's turn takes room in every warp's area.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::*;
use crate::layout::{Home, WarpHead};

const LINE: u32 = 64;

pub struct Homes {
    /// For each variable that is used.
    pub of: Vec<Option<Home>>,
    /// For each variable, the last instruction at which it is needed.
    pub ends: Vec<u32>,
    pub common_bytes: u32,
    pub warp_bytes: u32,
}

struct Loop {
    head: u32,
    tail: u32,
    outer: Option<usize>,
}

impl Homes {
    /// The common area is taken up to `common_bytes`.
    pub fn new(code: &Code, common_bytes: u32) -> Self {
        let spans = spans(code);
        let gives_way = |inst: &Inst| matches!(inst.op, Op::Barrier(_) | Op::JumpBack(..));
        let pauses: Vec<u32> = (0..).zip(&code.insts).filter(|(_, inst)| gives_way(inst)).map(|(at, _)| at).collect();
        let mut areas = [Area::new(common_bytes), Area::new(size_of::<WarpHead>() as u32)];
        let mut of = vec![None; code.vars.len()];
        let mut order: Vec<_> = spans.iter().enumerate().filter_map(|(index, span)| Some(((*span)?, index))).collect();
        order.sort_unstable();
        for ((start, end), index) in order {
            let VarData { kind, origin, .. } = &code.vars[index];
            let (is_per_warp, span) = match *origin {
                Origin::Pinned | Origin::Number(_) => continue,
                Origin::Field(offset) => {
                    of[index] = Some(Home { is_per_warp: false, offset });
                    continue;
                }
                Origin::Table(ref entries) => (entries.len() > 1, None),
                Origin::Hoisted { is_per_warp, .. } => (is_per_warp, None),
                Origin::Computed | Origin::Assigned => {
                    let next_pause = pauses.get(pauses.partition_point(|&at| at < start));
                    (next_pause.is_some_and(|&at| at <= end), Some((start, end)))
                }
            };
            of[index] = Some(Home { is_per_warp, offset: areas[usize::from(is_per_warp)].take(*kind, span) as i32 });
        }
        let [common_bytes, warp_bytes] = areas.map(|area| area.bytes.next_multiple_of(LINE));
        let ends = spans.iter().map(|span| span.map_or(0, |(_, end)| end)).collect();
        // An odd number of lines spreads the warps over the sets of the host's cache.
        Self { of, ends, common_bytes, warp_bytes: warp_bytes | LINE }
    }
}

/// For each variable that is used, the first and the last instruction between which it must be kept.
fn spans(code: &Code) -> Vec<Option<(u32, u32)>> {
    let mut spans = vec![None; code.vars.len()];
    let (mut loops, mut innermost) = (Vec::<Loop>::new(), vec![None; code.insts.len()]);
    let mut current: Option<(usize, Label)> = None;
    let mut around = Vec::new();
    for (at, inst) in code.insts.iter().enumerate().rev() {
        for var in code.inputs(inst).chain(inst.out) {
            spans[var.index()].get_or_insert((0, at as u32)).0 = at as u32;
        }
        if let Op::JumpBack(head, _) = inst.op {
            loops.push(Loop { head: 0, tail: at as u32, outer: current.map(|(index, _)| index) });
            around.push(current.replace((loops.len() - 1, head)));
        }
        innermost[at] = current.map(|(index, _)| index);
        if let Some((index, _)) = current.filter(|&(_, head)| inst.op == Op::Label(head)) {
            loops[index].head = at as u32;
            current = around.pop().flatten();
        }
    }
    let loops_at =
        |at: u32| std::iter::successors(innermost[at as usize], |&index| loops[index].outer).map(|index| &loops[index]);
    for (span, var) in spans.iter_mut().zip(&code.vars) {
        let Some((start, end)) = *span else { continue };
        // A variable may gather its lanes over many rounds of the loops that it is written in.
        let left = loops_at(start).take_while(|it| it.tail < end && matches!(var.origin, Origin::Assigned));
        let entered = loops_at(end).take_while(|it| it.head > start);
        *span = Some((left.last().map_or(start, |it| it.head), entered.last().map_or(end, |it| it.tail)));
    }
    spans
}

struct Area {
    bytes: u32,
    /// For each kind.
    free: [Vec<u32>; 2],
    busy: BinaryHeap<Reverse<(u32, usize, u32)>>,
    /// Scalars share a vector's room, so that they lie together.
    next_scalar: u32,
}

impl Area {
    fn new(taken: u32) -> Self {
        Self { bytes: taken.next_multiple_of(32), free: Default::default(), busy: BinaryHeap::new(), next_scalar: 0 }
    }

    /// Spans come in the order of their starts. With none, the place is kept for good.
    fn take(&mut self, kind: Kind, span: Option<(u32, u32)>) -> u32 {
        let Some((start, end)) = span else { return self.grow(kind) };
        while let Some(&Reverse((_, kind, offset))) = self.busy.peek().filter(|Reverse((end, ..))| *end < start) {
            self.free[kind].push(offset);
            self.busy.pop();
        }
        let offset = self.free[kind as usize].pop().unwrap_or_else(|| self.grow(kind));
        self.busy.push(Reverse((end, kind as usize, offset)));
        offset
    }

    fn grow(&mut self, kind: Kind) -> u32 {
        if kind == Kind::Vector {
            self.bytes += 32;
            return self.bytes - 32;
        }
        if self.next_scalar.is_multiple_of(32) {
            self.next_scalar = self.grow(Kind::Vector);
        }
        self.next_scalar += 8;
        self.next_scalar - 8
    }
}
