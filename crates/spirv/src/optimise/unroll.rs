//! Unrolls loops whose trips are known: those that keep a small array in memory by indexing it, and short ones.

use rustc_hash::{FxHashMap, FxHashSet};
use warploom_ir::analysis::{Loop, Loops, predecessors};
use warploom_ir::op::Op;
use warploom_ir::{BlockId, Edge, Flow, Function, Instruction, Value};
use warploom_meaning::evaluate;

use super::addresses::Addresses;
use super::copy::Copier;

/// A test in the middle of a loop is reached once more than the rest.
const MOST_TRIPS: usize = 64 + 1;
const LARGEST_ARRAY: u32 = 1024;
/// In instructions and blocks: what one loop may become, and what all may add in one round.
const LONGEST_LOOP: usize = 8192;
const MOST_GROWTH: usize = 32_768;
/// What a loop may become if that only saves its counting, and if it also lets lookups in images overlap.
const LONGEST_PLAIN: usize = 1024;
const LONGEST_WITH_LOOKUPS: usize = 4096;
const MOST_SHORT_GROWTH: usize = 8192;

/// Only the innermost of them. Says whether there were any.
pub fn unroll_over_locals(function: &mut Function) -> bool {
    let addresses = Addresses::new(function);
    unroll(function, MOST_GROWTH, |function, around| {
        indexes_array(function, around, &addresses).then_some(LONGEST_LOOP)
    })
}

/// The same.
pub fn unroll_short(function: &mut Function) -> bool {
    unroll(function, MOST_SHORT_GROWTH, |function, around| {
        let is_free =
            around.is_innermost && !function.blocks[around.head..=around.last].iter().any(|it| it.keep_rolled);
        let looks_up = || instructions(function, around).any(|it| matches!(it.op, Op::Image(op) if !op.writes()));
        is_free.then(|| if looks_up() { LONGEST_WITH_LOOKUPS } else { LONGEST_PLAIN })
    })
}

/// `longest` says what a loop may become, unless it is to stay.
fn unroll(function: &mut Function, mut room: usize, longest: impl Fn(&Function, &Loop) -> Option<usize>) -> bool {
    let (loops, sources) = (Loops::new(function), predecessors(function));
    let (mut plans, mut first_planned) = (Vec::new(), usize::MAX);
    for around in loops.all.iter().rev() {
        let size: usize =
            function.blocks[around.head..=around.last].iter().map(|block| 1 + block.instructions.len()).sum();
        if let [entry, _] = sources[around.head][..]
            && around.last < first_planned
            && size <= LONGEST_LOOP
            && let Some(longest) = longest(function, around)
            && let Some(trips) = trips(function, &loops, around, entry, MOST_TRIPS.min(longest.min(room) / size))
        {
            (room, first_planned) = (room - trips * size, around.head);
            plans.push((around, entry, trips));
        }
    }
    // The loop itself stays after its copies, until folding shows that nothing reaches it.
    let mut copier = Copier::default();
    for (around, entry, trips) in plans {
        let head = BlockId::new(around.head);
        let first = (0..trips).fold(head, |next, _| copier.copy(function, around.head..=around.last, next));
        let edges = function.blocks[entry.index()].terminator.edges.iter_mut();
        edges.filter(|edge| edge.target == head).for_each(|edge| edge.target = first);
    }
    copier.finish(function)
}

fn instructions<'a>(function: &'a Function, around: &Loop) -> impl Iterator<Item = &'a Instruction> {
    function.blocks[around.head..=around.last].iter().flat_map(|block| &block.instructions)
}

/// By arithmetic on what changes from trip to trip, and on nothing that the loop loads.
fn indexes_array(function: &Function, around: &Loop, addresses: &Addresses) -> bool {
    let (mut counted, mut loaded) =
        (FxHashSet::from_iter(&function.blocks[around.head].params), FxHashSet::<&Value>::default());
    instructions(function, around).any(|instruction @ Instruction { op, args, results, .. }| {
        if !matches!(op, Op::Alu(_) | Op::AddressOf(_)) || args.iter().any(|arg| loaded.contains(arg)) {
            loaded.extend(results);
        } else if args.iter().any(|arg| counted.contains(arg)) {
            counted.extend(results);
        }
        addresses.touch(instruction).is_some_and(|touch| {
            counted.contains(&args[0])
                && !addresses.escapes[touch.local]
                && function.locals[touch.local].size <= LARGEST_ARRAY
        })
    })
}

/// The most that it can make, found by running what is constant in it.
fn trips(function: &Function, loops: &Loops, around: &Loop, entry: BlockId, most: usize) -> Option<usize> {
    let edge_from =
        |block: usize| function.blocks[block].terminator.edges.iter().find(|edge| edge.target.index() == around.head);
    let (mut way_in, mut known): (&Edge, _) = (edge_from(entry.index())?, FxHashMap::<Value, u64>::default());
    let bits = |known: &FxHashMap<Value, u64>, value| function.constant(value).or_else(|| known.get(&value).copied());
    (1..=most).find(|_| {
        let params = function.blocks[around.head].params.iter().zip(&way_in.args);
        known = params.filter_map(|(&param, &arg)| Some((param, bits(&known, arg)?))).collect();
        way_in = edge_from(around.latch).unwrap_or(way_in);
        for Instruction { op, args, results, .. } in instructions(function, around) {
            let operands = std::array::from_fn(|place| args.get(place).map_or(Some(0), |&arg| bits(&known, arg)));
            if let (Op::Alu(op), [Some(a), Some(b), Some(c), Some(d)]) = (*op, operands) {
                known.insert(results[0], evaluate(op, [a, b, c, d]));
            }
        }
        (around.head..=around.last).filter(|&block| loops.dominates(block, around.latch)).any(|block| {
            let end = &function.blocks[block].terminator;
            let holds =
                end.args.first().filter(|_| end.flow == Flow::Branch).and_then(|&condition| bits(&known, condition));
            holds.is_some_and(|holds| !around.holds(end.edges[usize::from(holds == 0)].target.index()))
        })
    })
}
