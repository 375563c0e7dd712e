//! Unrolls counted loops of one block.

use rustc_hash::FxHashMap;
use warploom_ir::op::{Alu, Comparison, IntOp};
use warploom_ir::{Block, BlockId, Edge, Function, Instruction, Value, passes};

use super::Evaluate;
use super::counted::{Counted, FACTOR, Plan, counted_loops};
use warploom_ir::passes::build::{add_block, branch, compute, jump, values_like};

/// Says whether it unrolled any. The function must be tidy.
pub fn unroll(function: &mut Function, evaluate: Evaluate) -> bool {
    let loops = counted_loops(function, evaluate);
    if loops.is_empty() {
        return false;
    }
    close_loops(function, &loops);
    loops.iter().for_each(|counted| counted.unroll(function));
    passes::lay_out(function);
    passes::remove_dead_code(function);
    true
}

/// Makes each loop hand what is used after it to a new block on its way out, so that copies can do the same.
fn close_loops(function: &mut Function, loops: &[Counted]) {
    let mut homes = FxHashMap::default();
    for counted in loops {
        let end = &function.blocks[counted.block].terminator;
        let terminator = jump(end.edges[1 - counted.back].clone(), end.location);
        let target = add_block(function, Block { terminator, ..Block::default() });
        let block = &mut function.blocks[counted.block];
        block.terminator.edges[1 - counted.back] = Edge { target, args: Vec::new() };
        let made = block.params.iter().chain(block.instructions.iter().flat_map(|instruction| &instruction.results));
        homes.extend(made.map(|&value| (value, (counted, None))));
    }
    let mut handed = Vec::new();
    let mut blocks = std::mem::take(&mut function.blocks);
    for (index, block) in blocks.iter_mut().enumerate() {
        let args = block.instructions.iter_mut().flat_map(|instruction| &mut instruction.args);
        for arg in args.chain(block.terminator.uses_mut()) {
            if let Some((counted, outside)) = homes.get_mut(arg).filter(|home| home.0.block != index) {
                *arg = *outside.get_or_insert_with(|| {
                    let param = function.new_value(function.class(*arg));
                    handed.push((*counted, *arg, param));
                    param
                });
            }
        }
    }
    for (counted, value, param) in handed {
        let edge = &mut blocks[counted.block].terminator.edges[1 - counted.back];
        edge.args.push(value);
        let exit = edge.target.index();
        blocks[exit].params.push(param);
    }
    function.blocks = blocks;
}

impl Counted {
    fn unroll(&self, function: &mut Function) {
        let body = std::mem::take(&mut function.blocks[self.block]);
        let own = BlockId::new(self.block);
        function.blocks[self.block] = match self.plan {
            Plan::Whole(trips) => {
                let whole = self.copies(function, &body, trips, own);
                let terminator = jump(whole.terminator.edges[1 - self.back].clone(), body.terminator.location);
                Block { terminator, ..whole }
            }
            Plan::Evenly(factor) => self.copies(function, &body, factor, own),
            Plan::WithRemainder => self.with_remainder(function, body),
        };
    }

    /// Returns the block that leads into the copies.
    fn with_remainder(&self, function: &mut Function, body: Block) -> Block {
        let at = body.terminator.location;
        let params = values_like(function, &body.params);
        let edge = |target, args: &[Value]| Edge { target, args: args.to_vec() };
        let [many, after_many, choice, two, single] = [(); 5].map(|()| add_block(function, Block::default()));
        let mut entry = Block { params, ..Block::default() };
        let limit = self.limit(function, &mut entry.instructions, &body, FACTOR);
        let enough = self.is_within(function, &mut entry.instructions, &body, entry.params[self.counter], limit);
        entry.terminator = branch(enough, [edge(many, &entry.params), edge(choice, &entry.params)], at);

        let mut block = self.copies(function, &body, FACTOR, choice);
        let next = &block.terminator.edges[self.back].args;
        let enough = self.is_within(function, &mut block.instructions, &body, next[self.counter], limit);
        let again = branch(enough, [edge(many, next), edge(after_many, &[])], at);
        // Only the way out needs the loop's own test.
        let mut terminator = std::mem::replace(&mut block.terminator, again);
        let mut test = block.instructions[(FACTOR - 1) * body.instructions.len() + self.test].clone();
        test.results = values_like(function, &test.results).into();
        terminator.args = test.results.clone();
        function.blocks[after_many.index()] = Block { instructions: vec![test], terminator, ..Block::default() };
        function.blocks[many.index()] = block;

        let mut block = Block { params: values_like(function, &body.params), ..Block::default() };
        let limit = self.limit(function, &mut block.instructions, &body, 2);
        let enough = self.is_within(function, &mut block.instructions, &body, block.params[self.counter], limit);
        block.terminator = branch(enough, [edge(two, &block.params), edge(single, &block.params)], at);
        function.blocks[choice.index()] = block;
        function.blocks[two.index()] = self.copies(function, &body, 2, single);
        function.blocks[single.index()] = self.copies(function, &body, 1, single);
        entry
    }

    /// A block that makes `trips` trips, and goes on to `next` if there are more.
    fn copies(&self, function: &mut Function, body: &Block, trips: usize, next: BlockId) -> Block {
        let mut block = Block { params: values_like(function, &body.params), ..Block::default() };
        let mut carried = block.params.clone();
        for _ in 0..trips {
            let mut names: FxHashMap<_, _> = body.params.iter().copied().zip(carried).collect();
            for instruction in &body.instructions {
                let args = instruction.args.iter().map(|arg| *names.get(arg).unwrap_or(arg)).collect();
                let results = values_like(function, &instruction.results);
                names.extend(instruction.results.iter().copied().zip(results.iter().copied()));
                block.instructions.push(Instruction { args, results: results.into(), ..*instruction });
            }
            block.terminator = body.terminator.clone();
            block.terminator.uses_mut().for_each(|value| *value = *names.get(value).unwrap_or(value));
            carried = block.terminator.edges[self.back].args.clone();
        }
        block.terminator.edges[self.back].target = next;
        block
    }

    /// What the counter must fall short of for `trips` trips to be certain. It stops at the end of the type's range.
    fn limit(&self, function: &mut Function, out: &mut Vec<Instruction>, body: &Block, trips: usize) -> Value {
        let (class, at) = (self.ty.class(), body.terminator.location);
        let lowest = u64::from(self.ty.is_signed_integer()) << (self.ty.bits() - 1);
        let (clamp, end) = if self.step > 0 { (IntOp::Max, lowest) } else { (IntOp::Min, lowest.wrapping_sub(1)) };
        let reach = self.step * (trips as i64 - 1);
        let (nearest, reach) =
            (function.new_constant(class, end.wrapping_add_signed(reach)), function.new_constant(class, reach as u64));
        let bound = body.instructions[self.test].args[self.bound];
        let bound = compute(function, out, Alu::Int(clamp, self.ty), &[bound, nearest], at);
        compute(function, out, Alu::Int(IntOp::Sub, self.ty), &[bound, reach], at)
    }

    fn is_within(
        &self,
        function: &mut Function,
        out: &mut Vec<Instruction>,
        body: &Block,
        counter: Value,
        limit: Value,
    ) -> Value {
        let test = if self.step > 0 { Comparison::Lt } else { Comparison::Gt };
        compute(
            function,
            out,
            Alu::Compare { test, ty: self.ty, ftz: false },
            &[counter, limit],
            body.terminator.location,
        )
    }
}
