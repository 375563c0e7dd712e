//! The values that follow from the block's shape alone, worked out for every thread.

use warploom_ir::analysis::Varies;
use warploom_ir::op::{Op, Special};
use warploom_ir::{Class, Instruction, Value};
use warploom_meaning::evaluate;

use crate::{LANES, Request};

pub struct Known {
    /// For each such value, all lanes of all warps.
    tables: Vec<Option<Vec<u64>>>,
    threads: usize,
    /// How many lanes a segment has.
    pub segment: u32,
}

impl Known {
    pub fn new(request: &Request) -> Self {
        let (function, threads) = (request.function, request.block.iter().product::<u32>() as usize);
        let mut known = Self { tables: vec![None; function.values.len()], threads, segment: LANES as u32 };
        for instruction in function.instructions() {
            if let [result] = instruction.results[..]
                && matches!(request.varies[result.index()], Varies::Never | Varies::ByThread)
            {
                known.tables[result.index()] = known.work_out(request, instruction);
            }
        }
        // Each segment costs scalar work and a check of its own at every access, so fewer are better.
        let words = || (0..function.values.len()).map(Value::new).filter(|&value| function.class(value) == Class::Word);
        let even = |segment| words().filter_map(|value| known.stride(known.of(value)?, segment)).count();
        let choices: &[u32] = if request.block[0] % 16 == 8 { &[8, 16, 32] } else { &[16, 32] };
        known.segment = choices.iter().copied().max_by_key(|&segment| even(segment)).unwrap_or(known.segment);
        known
    }

    pub fn of(&self, value: Value) -> Option<&[u64]> {
        self.tables[value.index()].as_deref()
    }

    /// The lanes past the block's last thread are never active.
    pub fn launched<'t>(&self, table: &'t [u64]) -> &'t [u64] {
        &table[..self.threads]
    }

    /// The step of a word from lane to lane, if it is the same in every segment.
    pub fn stride(&self, table: &[u64], segment: u32) -> Option<u32> {
        let segments = self.launched(table).chunks(segment as usize);
        let mut steps = segments.flat_map(|lanes| lanes.windows(2)).map(|pair| pair[1].wrapping_sub(pair[0]) as u32);
        let first = steps.next().unwrap_or(0);
        steps.all(|step| step == first).then_some(first)
    }

    fn work_out(&self, request: &Request, instruction: &Instruction) -> Option<Vec<u64>> {
        let threads = 0..self.threads.next_multiple_of(LANES);
        let each = |value: &dyn Fn(usize) -> usize| Some(threads.clone().map(|thread| value(thread) as u64).collect());
        let [width, height, _] = request.block.map(|size| size as usize);
        match instruction.op {
            Op::Special(Special::ThreadId(0)) => each(&|thread| thread % width),
            Op::Special(Special::ThreadId(1)) => each(&|thread| thread / width % height),
            Op::Special(Special::ThreadId(2)) => each(&|thread| thread / width / height),
            Op::Special(Special::BlockSize(axis @ ..3)) => each(&|_| request.block[usize::from(axis)] as usize),
            Op::Special(Special::LaneId) => each(&|thread| thread % LANES),
            Op::Special(Special::WarpId) => each(&|thread| thread / LANES),
            Op::Special(Special::WarpWidth) => each(&|_| LANES),
            Op::Alu(op) => {
                let source = |&arg: &Value| request.function.constant(arg).map(Err).or(self.of(arg).map(Ok));
                let sources = instruction.args.iter().map(source).collect::<Option<Vec<_>>>()?;
                let arg = |index: usize, thread: usize| {
                    sources.get(index).map_or(0, |source| source.map_or_else(|bits| bits, |table| table[thread]))
                };
                Some(threads.map(|thread| evaluate(op, std::array::from_fn(|index| arg(index, thread)))).collect())
            }
            _ => None,
        }
    }
}
