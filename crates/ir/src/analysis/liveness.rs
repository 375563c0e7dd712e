//! Where in a function's block order each value is needed.

use super::predecessors;
use crate::op::Op;
use crate::{Function, Value};

/// A range of points, both ends included. Values whose intervals do not meet can share a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub start: u32,
    pub end: u32,
}

/// The interval of each parameter and result. A block's parameters start with the block, since the edges into it
/// write them. Only an `Alu` result starts after its instruction's arguments are read.
pub fn live_intervals(function: &Function) -> Vec<Option<Interval>> {
    let mut intervals = vec![None; function.values.len()];
    let used = |intervals: &mut [Option<Interval>], index: usize, point| {
        if let Some(interval) = &mut intervals[index] {
            interval.end = point;
        }
    };
    let mut starts = Vec::with_capacity(function.blocks.len());
    // For each backward edge, the points of its target and of its source.
    let mut loops = Vec::new();
    let mut point = 0;
    for block in &function.blocks {
        starts.push(point);
        block.params.iter().for_each(|param| intervals[param.index()] = Some(Interval { start: point, end: point }));
        for instruction in &block.instructions {
            point += 2;
            instruction.args.iter().for_each(|arg| used(&mut intervals, arg.index(), point));
            let start = point + u32::from(matches!(instruction.op, Op::Alu(_)));
            instruction
                .results
                .iter()
                .for_each(|result| intervals[result.index()] = Some(Interval { start, end: start }));
        }
        point += 2;
        block.terminator.uses().for_each(|value| used(&mut intervals, value.index(), point));
        loops.extend(block.terminator.successors().filter_map(|target| Some((*starts.get(target.index())?, point))));
        point += 1;
    }
    loops.sort_unstable();
    // A value that is needed at a loop's head is needed until the last jump back to it.
    for interval in intervals.iter_mut().flatten() {
        for &(head, tail) in &loops[loops.partition_point(|&(head, _)| head <= interval.start)..] {
            if head > interval.end {
                break;
            }
            interval.end = interval.end.max(tail);
        }
    }
    intervals
}

/// For each block, the values of other blocks that are needed once it has begun, if they are `wanted`. `None` if that comes
/// to more than `limit` in all.
pub fn live_at_starts(function: &Function, wanted: impl Fn(Value) -> bool, limit: usize) -> Option<Vec<Vec<Value>>> {
    let (mut homes, mut users) = (vec![None; function.values.len()], vec![Vec::new(); function.values.len()]);
    for (index, block) in function.blocks.iter().enumerate() {
        block.defines().for_each(|value| homes[value.index()] = Some(index));
        block.uses().for_each(|value| users[value.index()].push(index));
    }
    let (sources, mut live, mut total) = (predecessors(function), vec![Vec::new(); function.blocks.len()], 0);
    for (index, mut work) in users.into_iter().enumerate() {
        let value = Value::new(index);
        let Some(home) = homes[index].filter(|_| wanted(value)) else { continue };
        while let Some(block) = work.pop() {
            if block != home && live[block].last() != Some(&value) {
                live[block].push(value);
                work.extend(sources[block].iter().map(|source| source.index()));
                total += 1;
            }
        }
        if total > limit {
            return None;
        }
    }
    Some(live)
}
