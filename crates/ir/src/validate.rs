//! Checks the invariants on which the engine's register accesses rest.

use crate::analysis::{Dominators, predecessors};
use crate::op::*;
use crate::{BlockId, Class, Flow, Function, Instruction, Space, Value};

/// Checks each instruction's shape, each edge's arguments, and that definitions dominate uses.
/// A failure is a fault of the front end or of a pass, never of the user's program.
pub fn validate(function: &Function) -> Result<(), String> {
    let classes = |values: &[Value]| values.iter().map(|&value| function.class(value)).collect::<Vec<_>>();
    let dominators = Dominators::new(function, &predecessors(function));
    let mut home = vec![None; function.values.len()];
    let mut order: Vec<_> = (0..function.blocks.len()).map(BlockId::new).collect();
    order.sort_by_key(|&block| dominators.preorder(block));
    for id in order {
        let block = &function.blocks[id.index()];
        let defined = |home: &[Option<BlockId>], value: Value| {
            function.constant(value).is_some() || home[value.index()].is_some_and(|home| dominators.dominates(home, id))
        };
        block.params.iter().for_each(|param| home[param.index()] = Some(id));
        for Instruction { op, args, results, location } in &block.instructions {
            if !args.iter().all(|&arg| defined(&home, arg)) || !fits(*op, &classes(args), &classes(results)) {
                let (line, args, results) = (location.input_line, classes(args), classes(results));
                return Err(format!("line {line}: malformed IR: {op:?} {args:?} -> {results:?}"));
            }
            results.iter().for_each(|result| home[result.index()] = Some(id));
        }
        let end = &block.terminator;
        let shaped = matches!(
            (end.flow, &classes(&end.args)[..], end.edges.len()),
            (Flow::Jump, [], 1)
                | (Flow::Branch, [Class::Pred], 2)
                | (Flow::Switch, [Class::Word], _)
                | (Flow::Return, _, 0)
                | (Flow::Exit | Flow::Trap, [], 0)
        );
        let passes = end.edges.iter().all(|edge| {
            edge.target != Function::ENTRY
                && classes(&edge.args) == classes(&function.blocks[edge.target.index()].params)
        });
        if !(shaped && passes && end.uses().all(|value| defined(&home, value))) {
            return Err(format!("line {}: malformed IR: {end:?}", end.location.input_line));
        }
    }
    Ok(())
}

fn fits(op: Op, args: &[Class], results: &[Class]) -> bool {
    use Class::{Pred, Wide, Word};
    match op {
        Op::Alu(alu) => {
            let (wanted, result) = alu.signature();
            wanted[..] == *args && results == [result]
        }
        Op::Special(_) | Op::AddressOf(_) | Op::Stack(StackOp::Save) => matches!((args, results), ([], [Word | Wide])),
        Op::Address(AddressOp::IsIn(_)) => matches!((args, results), ([Wide], [Pred])),
        Op::Address(AddressOp::MapToBlock(_)) => matches!((args, results), ([Word | Wide, Word], [Word | Wide])),
        Op::Address(_) | Op::Stack(StackOp::Allocate { .. }) => {
            matches!((args, results), ([Word | Wide], [Word | Wide]))
        }
        Op::Stack(StackOp::Restore) => matches!((args, results), ([Word | Wide], [])),
        Op::Memory(op) => memory_fits(op, args, results),
        Op::Image(op) => image_fits(op, args, results),
        Op::Matrix(op) => matrix_fits(op, args, results),
        Op::Collective(op) => matches!(args, [Word | Wide, ..]) && collective_fits(op, &args[1..], results),
        Op::Barrier(op) => matches!(
            (op, args, results),
            (BarrierOp::Sync { .. } | BarrierOp::Arrive, [Word, Word], [])
                | (BarrierOp::Count, [Word, Word, Pred], [Word])
                | (BarrierOp::All | BarrierOp::Any, [Word, Word, Pred], [Pred])
                | (BarrierOp::ClusterArrive | BarrierOp::ClusterWait | BarrierOp::WarpGroup, [], [])
        ),
        Op::MemoryBarrier(op) => {
            use MbarrierAction::*;
            matches!(
                (op.action, args, results),
                (Init | ExpectBytes | CompleteBytes, [Word | Wide, Word], [])
                    | (Invalidate | ArriveAfterCopies { .. }, [Word | Wide], [])
                    | (Arrive { .. }, [Word | Wide, Word], [Wide])
                    | (TestState, [Word | Wide, Wide], [Pred])
                    | (TestParity, [Word | Wide, Word], [Pred])
                    | (PendingCount, [Wide], [Word])
            )
        }
        Op::Call(_) => true,
        Op::CallIndirect => matches!(args, [Word | Wide, ..]),
        Op::Service(service) => matches!(
            (service, args, results),
            (Service::Printf | Service::PrintDescribed, [Wide, Wide], [Word])
                | (Service::Malloc, [Wide], [Wide])
                | (Service::AlignedMalloc, [Wide, Wide], [Wide])
                | (Service::Free, [Wide], [])
                | (Service::AssertFail, [Wide, Wide, Word, Wide], [])
                | (Service::Overrun { .. }, [Wide, Word, Word, Wide], [])
        ),
        Op::Name(_) => matches!((args, results), ([_], [])),
        Op::Sleep => matches!((args, results), ([Word], [])),
    }
}

fn memory_fits(op: MemoryOp, args: &[Class], results: &[Class]) -> bool {
    use Class::{Pred, Wide, Word};
    let addressed = |access: Access| match args.first() {
        Some(Wide) => access.ty.class() != Pred,
        Some(Word) => access.ty.class() != Pred && !matches!(access.space, Space::Generic | Space::Global),
        _ => false,
    };
    let elements = |access: Access, list: &[Class], counts: &[usize]| {
        counts.contains(&list.len()) && list.iter().all(|&class| class == access.ty.class())
    };
    let operands = |op| if op == AtomicOp::CompareExchange { 2 } else { 1 };
    match op {
        MemoryOp::Load(access) => addressed(access) && args.len() == 1 && elements(access, results, &[1, 2, 4, 8]),
        MemoryOp::Store(access) => {
            addressed(access) && results.is_empty() && elements(access, &args[1..], &[1, 2, 4, 8])
        }
        MemoryOp::Atomic(op, access) => {
            addressed(access) && elements(access, &args[1..], &[operands(op)]) && elements(access, results, &[0, 1])
        }
        MemoryOp::Atomic128(op, access) => {
            addressed(access) && args[1..] == vec![Wide; 2 * operands(op)] && results == [Wide; 2]
        }
        MemoryOp::AsyncCopy { .. } => matches!((args, results), ([Word | Wide, Wide, Word], [])),
        MemoryOp::BulkCopy(copy) => {
            let count = copy.signal_place() + usize::from(copy.signals()) + usize::from(copy.multicast);
            args.len() == count && !args.contains(&Pred) && results.is_empty()
        }
        MemoryOp::Fence(..) | MemoryOp::CommitCopies { .. } | MemoryOp::WaitCopies { .. } => {
            args.is_empty() && results.is_empty()
        }
    }
}

fn matrix_fits(op: MatrixOp, args: &[Class], results: &[Class]) -> bool {
    use Class::{Pred, Wide, Word};
    let are = |list: &[Class], runs: &[(Class, usize)]| {
        list.iter().copied().eq(runs.iter().flat_map(|&(class, count)| std::iter::repeat_n(class, count)))
    };
    let are_fragments = |list: &[Class]| [1, 2, 4].into_iter().any(|count| are(list, &[(Word, count)]));
    let sums = |product: Product| (product.sum.class(), product.sum_fragments());
    let metadata = |product: Product| (Word, usize::from(product.sparse.is_some()));
    match op {
        MatrixOp::Meet | MatrixOp::Commit | MatrixOp::Wait { .. } => args.is_empty() && results.is_empty(),
        MatrixOp::Multiply(it) | MatrixOp::MultiplyInSets(it) => {
            let factors = (it.a.class(), it.a_fragments() + it.b_fragments());
            are(args, &[sums(it), factors, metadata(it)]) && are(results, &[sums(it)])
        }
        MatrixOp::MultiplyInQuads { from, to, .. } => {
            are(args, &[(Word, 8 / from.per_value() + 4)]) && are(results, &[(Word, 8 / to.per_value())])
        }
        MatrixOp::MultiplyInGroup(GroupProduct { product: it, a, .. }) => {
            let a = if a.is_some() { (Wide, 1) } else { (Word, it.a_fragments()) };
            are(args, &[sums(it), a, (Wide, 1), (Pred, 1), metadata(it)]) && are(results, &[sums(it)])
        }
        MatrixOp::Load { .. } => matches!(args, [Word | Wide]) && are_fragments(results),
        MatrixOp::Store { .. } => matches!((args, results), ([Word | Wide, rest @ ..], []) if are_fragments(rest)),
        MatrixOp::Transpose => matches!((args, results), ([Word], [Word])),
    }
}

fn collective_fits(op: Collective, args: &[Class], results: &[Class]) -> bool {
    use Class::{Pred, Wide, Word};
    matches!(
        (op, args, results),
        (Collective::Sync, [], [])
            | (Collective::Shuffle(_), [Word, Word, Word], [Word, Pred])
            | (Collective::Vote(_), [Pred], [Pred])
            | (Collective::Ballot, [Pred], [Word | Wide])
            | (Collective::MatchAny, [Word | Wide], [Word | Wide])
            | (Collective::MatchAll, [Word | Wide], [Word | Wide, Pred])
            | (Collective::Reduce(..), [Word], [Word])
            | (Collective::Elect, [], [Word, Pred])
    )
}

fn image_fits(op: ImageOp, args: &[Class], results: &[Class]) -> bool {
    let place = |geometry: Geometry| 1 + usize::from(geometry.layered) + usize::from(geometry.dimensions);
    let vector = |count| matches!(count, 1 | 2 | 4);
    let counted = match op {
        ImageOp::Sample(sample) => {
            let dimensions = usize::from(sample.geometry.dimensions);
            args.len()
                == place(sample.geometry)
                    + sample.level.arguments(sample.geometry.dimensions)
                    + usize::from(sample.offsets) * dimensions
                    + usize::from(sample.compare)
                && results.len() == 4
        }
        ImageOp::QueryLevel(geometry) => args.len() == place(geometry) && results.len() == 2,
        ImageOp::Query(_) => args.len() == 2 && results.len() == 1,
        ImageOp::SurfaceLoad(access) => args.len() == place(access.geometry) && vector(results.len()),
        ImageOp::SurfaceStore(access) => {
            vector(args.len().saturating_sub(place(access.geometry))) && results.is_empty()
        }
        ImageOp::SurfaceReduce(_, access) => args.len() == place(access.geometry) + 1 && results.is_empty(),
        ImageOp::TexelLoad(geometry) => args.len() == place(geometry) && results.len() == 4,
        ImageOp::TexelStore(geometry) => args.len() == place(geometry) + 4 && results.is_empty(),
        ImageOp::TexelAddress(geometry) => args.len() == place(geometry) && results == [Class::Wide],
    };
    let is_of_words = args.iter().skip(1).chain(results).all(|&class| class == Class::Word);
    let may_be_wide = !matches!(op, ImageOp::Sample(_) | ImageOp::QueryLevel(_) | ImageOp::TexelLoad(_));
    counted && args[0] == Class::Wide && (is_of_words || may_be_wide)
}
