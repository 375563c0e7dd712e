//! The natural loops of a function that is laid out, in which each is a run of blocks.

use crate::analysis::{Dominators, predecessors};
use crate::{BlockId, Function};

#[derive(Clone, Copy)]
pub struct Loop {
    pub head: usize,
    pub latch: usize,
    pub last: usize,
    /// The head's immediate dominator.
    pub before: usize,
    pub is_innermost: bool,
    parent: Option<usize>,
}

impl Loop {
    pub fn holds(&self, block: usize) -> bool {
        (self.head..=self.last).contains(&block)
    }
}

pub struct Loops {
    /// By their heads.
    pub all: Vec<Loop>,
    innermost: Vec<Option<usize>>,
    dominators: Dominators,
}

impl Loops {
    pub fn new(function: &Function) -> Self {
        let predecessors = predecessors(function);
        let dominators = Dominators::new(function, &predecessors);
        let (mut all, mut innermost, mut open) = (Vec::<Loop>::new(), Vec::new(), Vec::<usize>::new());
        for (block, sources) in predecessors.iter().enumerate() {
            while let Some(closed) = open.pop_if(|inner| all[*inner].last < block) {
                // A jump back to an outer head may come from the middle of an inner loop.
                open.last().into_iter().for_each(|&outer| all[outer].last = all[outer].last.max(all[closed].last));
            }
            let id = BlockId::new(block);
            if let Some(latch) = sources.iter().rfind(|&&source| dominators.dominates(id, source)) {
                let (latch, before, parent) = (latch.index(), dominators.immediate(id).index(), open.last().copied());
                parent.into_iter().for_each(|outer| all[outer].is_innermost = false);
                open.push(all.len());
                all.push(Loop { head: block, latch, last: latch, before, is_innermost: true, parent });
            }
            innermost.push(open.last().copied());
        }
        Self { all, innermost, dominators }
    }

    /// The loops that hold a block, from the inside out.
    pub fn around(&self, block: usize) -> impl Iterator<Item = &Loop> {
        std::iter::successors(self.innermost[block], |&inner| self.all[inner].parent).map(|index| &self.all[index])
    }

    pub fn dominates(&self, above: usize, below: usize) -> bool {
        self.dominators.dominates(BlockId::new(above), BlockId::new(below))
    }

    pub fn dominator(&self, block: usize) -> usize {
        self.dominators.immediate(BlockId::new(block)).index()
    }
}
