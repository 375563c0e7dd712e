//! The functions that a driver provides.

use warploom_ir::op::{Op, Service};
use warploom_ir::{self as ir, Builder, Class, Flow, Value, Values};

use super::parameters::carrier_classes;
use crate::source::{Result, invalid};
use crate::syntax::Function;

pub(crate) fn service(name: &str) -> Option<Service> {
    match name {
        "vprintf" => Some(Service::Printf),
        "malloc" => Some(Service::Malloc),
        "__cuda_syscall_aligned_malloc" => Some(Service::AlignedMalloc),
        "free" => Some(Service::Free),
        "__assertfail" => Some(Service::AssertFail),
        _ => None,
    }
}

/// Checks that a program declares the service as the driver defines it.
pub fn check(service: Service, declaration: &Function, at: u32) -> Result<()> {
    use Class::{Wide, Word};
    let (parameters, results): (&[_], &[_]) = match service {
        Service::Printf => (&[Wide, Wide], &[Word]),
        Service::Malloc => (&[Wide], &[Wide]),
        Service::AlignedMalloc => (&[Wide, Wide], &[Wide]),
        Service::Free => (&[Wide], &[]),
        Service::AssertFail => (&[Wide, Wide, Word, Wide, Wide], &[]),
    };
    let signature = &declaration.signature;
    if carrier_classes(&signature.parameters).eq(parameters.iter().copied())
        && carrier_classes(&signature.results).eq(results.iter().copied())
    {
        return Ok(());
    }
    invalid(at, format!("`{}` is not declared as the driver defines it", declaration.name))
}

pub fn call(builder: &mut Builder, service: Service, args: &[Value], results: &[Class]) -> Values {
    // The last argument of an assertion is the size of a character, which is always 1.
    let used = if service == Service::AssertFail { &args[..4] } else { args };
    builder.emit(Op::Service(service), used, results)
}

/// The service as a function, for a program that calls it through a pointer.
pub fn body(service: Service, declaration: &Function) -> Result<ir::Function> {
    check(service, declaration, declaration.at)?;
    let mut builder = Builder::default();
    let args: Values =
        carrier_classes(&declaration.signature.parameters).map(|class| builder.parameter(class)).collect();
    let results: Vec<_> = carrier_classes(&declaration.signature.results).collect();
    let results = call(&mut builder, service, &args, &results);
    builder.terminate(Flow::Return, &results, &[]);
    Ok(builder.finish())
}
