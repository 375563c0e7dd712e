//! What holds of a kernel whatever its lanes do: its loops, and where its values live.

use rustc_hash::FxHashSet;
use warploom_ir::analysis::{Varies, live_at_starts, loop_spans, predecessors};
use warploom_ir::op::{BarrierOp, Op};
use warploom_ir::{BlockId, Function, Instruction, Value};

use super::MOST_SHOWN;
use crate::site::Place;
use crate::{Refusal, Request};

/// The barriers that a program can name.
const BARRIERS: u64 = 16;

pub struct Outline {
    /// For each block that heads a loop, the loop's last block, which alone jumps back.
    pub tails: Vec<Option<usize>>,
    /// For each block, the head of the innermost loop that holds it and that it does not head.
    outer_heads: Vec<Option<usize>>,
    pub sources: Vec<Vec<BlockId>>,
    /// For each value, the block that defines it and the last that uses it.
    pub homes: Vec<usize>,
    pub last_uses: Vec<usize>,
    /// For each block, the values that vary freely and are needed once it has begun, but for its parameters.
    live: Vec<Vec<Value>>,
    is_carried: Vec<bool>,
    /// The first that is for the whole block. Any other makes the interpreter take over.
    pub barrier: u8,
}

impl Outline {
    pub fn new(request: &Request) -> Result<Self, Refusal> {
        let (function, mut tails) = (request.function, vec![None; request.function.blocks.len()]);
        let mut last_blocks = FxHashSet::default();
        for span in loop_spans(function) {
            if tails[*span.start()].replace(*span.end()).is_some() || !last_blocks.insert(*span.end()) {
                return Err(Refusal::Tangled);
            }
        }
        let (sources, mut outer_heads, mut open) = (predecessors(function), Vec::new(), Vec::<(usize, usize)>::new());
        for (block, tail) in tails.iter().enumerate() {
            open.retain(|&(_, tail)| tail >= block);
            if let Some(&(head, last)) = open.last()
                && (tail.is_some_and(|tail| tail > last) || sources[block].iter().any(|source| source.index() < head))
            {
                return Err(Refusal::Tangled);
            }
            outer_heads.push(open.last().map(|&(head, _)| head));
            open.extend(tail.map(|tail| (block, tail)));
        }
        let [mut homes, mut last_uses] = [0, 0].map(|_| vec![0; function.values.len()]);
        for (index, block) in function.blocks.iter().enumerate() {
            block.defines().for_each(|value| homes[value.index()] = index);
            block.uses().for_each(|value| last_uses[value.index()] = index);
        }
        let is_carried: Vec<_> = request.varies.iter().map(|&varies| varies == Varies::Freely).collect();
        let live = live_at_starts(function, |value| is_carried[value.index()], MOST_SHOWN).ok_or(Refusal::TooLarge)?;
        let barrier = function.instructions().find_map(|it| whole_block_barrier(function, it)).unwrap_or(0);
        Ok(Self { tails, outer_heads, sources, homes, last_uses, live, is_carried, barrier })
    }

    /// The heads of the loops that hold a block, innermost first.
    pub fn loops_around(&self, block: usize) -> impl Iterator<Item = usize> {
        let innermost = self.tails[block].map(|_| block).or(self.outer_heads[block]);
        std::iter::successors(innermost, |&head| self.outer_heads[head])
    }

    /// Whether a loop may run again once that block has begun.
    pub fn has_loop_from(&self, block: usize) -> bool {
        self.tails.iter().flatten().any(|&tail| tail >= block)
    }

    pub fn is_own_barrier(&self, function: &Function, instruction: &Instruction) -> bool {
        whole_block_barrier(function, instruction) == Some(self.barrier)
    }

    /// The values that the interpreter would need in order to go on from there.
    pub fn live_at(&self, function: &Function, place: Place) -> Vec<Value> {
        let block = &function.blocks[place.block];
        if place.index == 0 {
            return [&self.live[place.block][..], &block.params].concat();
        }
        let later = block.terminator.successors().flat_map(|next| self.live[next.index()].iter().copied());
        let mut live: FxHashSet<_> = later.chain(block.terminator.uses()).collect();
        for instruction in block.instructions[place.index..].iter().rev() {
            instruction.results.iter().for_each(|result| _ = live.remove(result));
            live.extend(&instruction.args);
        }
        live.into_iter().filter(|value| self.is_carried[value.index()]).collect()
    }
}

fn whole_block_barrier(function: &Function, instruction: &Instruction) -> Option<u8> {
    let Op::Barrier(BarrierOp::Sync { .. }) = instruction.op else { return None };
    let [number, threads] = [0, 1].map(|index| function.constant(instruction.args[index]));
    number.filter(|&number| number < BARRIERS && threads == Some(0)).map(|number| number as u8)
}
