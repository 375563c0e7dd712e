//! The functions that a driver provides.

use warploom_ir::op::{Alu, Collective, Comparison, Op, Service, ShuffleMode, Special};
use warploom_ir::{self as ir, Builder, Class, Flow, Type, Value, Values};

use super::parameters::carrier_classes;
use crate::source::{Result, invalid};
use crate::syntax::Function;

pub(crate) fn service(name: &str) -> Option<Op> {
    Some(match name {
        "vprintf" => Op::Service(Service::Printf),
        "malloc" => Op::Service(Service::Malloc),
        "__cuda_syscall_aligned_malloc" => Op::Service(Service::AlignedMalloc),
        "free" => Op::Service(Service::Free),
        "__assertfail" => Op::Service(Service::AssertFail),
        // What OpenCL C's library needs and PTX cannot say. A mask of lanes may have 32 or 64 bits.
        "__warploom_printf" => Op::Service(Service::PrintDescribed),
        "__warploom_active_lanes" => Op::Special(Special::ActiveLanes),
        "__warploom_sync_lanes" => Op::Collective(Collective::Sync),
        "__warploom_ballot" => Op::Collective(Collective::Ballot),
        "__warploom_shuffle" => Op::Collective(Collective::Shuffle(ShuffleMode::Index)),
        _ => return None,
    })
}

/// Checks that a program declares the service as the driver defines it.
pub fn check(service: Op, declaration: &Function, at: u32) -> Result<()> {
    use Class::{Wide, Word};
    let signature = &declaration.signature;
    let [parameters, results] =
        [&signature.parameters, &signature.results].map(|list| carrier_classes(list).collect::<Vec<_>>());
    match (service, &parameters[..], &results[..]) {
        (Op::Service(Service::Printf | Service::PrintDescribed), [Wide, Wide], [Word])
        | (Op::Service(Service::Malloc), [Wide], [Wide])
        | (Op::Service(Service::AlignedMalloc), [Wide, Wide], [Wide])
        | (Op::Service(Service::Free), [Wide], [])
        | (Op::Service(Service::AssertFail), [Wide, Wide, Word, Wide, Wide], [])
        | (Op::Special(_), [], [_])
        | (Op::Collective(Collective::Sync), [_], [])
        | (Op::Collective(Collective::Ballot), [Word, Word], [Word])
        | (Op::Collective(Collective::Ballot), [Wide, Word], [Wide])
        | (Op::Collective(Collective::Shuffle(_)), [_, Word, Word, Word], [Word]) => Ok(()),
        _ => invalid(at, format!("`{}` is not declared as the driver defines it", declaration.name)),
    }
}

pub fn call(builder: &mut Builder, service: Op, args: &[Value], results: &[Class]) -> Values {
    match service {
        // The last argument of an assertion is the size of a character, which is always 1.
        Op::Service(Service::AssertFail) => builder.emit(service, &args[..4], results),
        Op::Collective(Collective::Ballot) => {
            let zero = builder.constant(Class::Word, 0);
            let vote = builder.alu(Alu::Compare { test: Comparison::Ne, ty: Type::U32, ftz: false }, &[args[1], zero]);
            builder.emit(service, &[args[0], vote], results)
        }
        Op::Collective(Collective::Shuffle(_)) => builder.emit(service, args, &[Class::Word, Class::Pred])[..1].into(),
        _ => builder.emit(service, args, results),
    }
}

/// The service as a function, for a program that calls it through a pointer.
pub fn body(service: Op, declaration: &Function) -> Result<ir::Function> {
    check(service, declaration, declaration.at)?;
    let mut builder = Builder::default();
    let args: Values =
        carrier_classes(&declaration.signature.parameters).map(|class| builder.parameter(class)).collect();
    let results: Vec<_> = carrier_classes(&declaration.signature.results).collect();
    let results = call(&mut builder, service, &args, &results);
    builder.terminate(Flow::Return, &results, &[]);
    Ok(builder.finish())
}
