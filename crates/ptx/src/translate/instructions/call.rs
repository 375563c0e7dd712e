//! `call`.

use warploom_ir::op::Op;
use warploom_ir::{FunctionId, Value};

use super::{Instruction, Translator};
use crate::link::{Body, Global};
use crate::source::{Result, invalid, unsupported};
use crate::syntax::{Form, Operand, Signature, Ty, Variable};
use crate::translate::parameters::{Formal, carrier_classes, carriers};
use crate::translate::scopes::Binding;
use crate::translate::services;

/// `call (results), callee, (arguments), prototype`, of which only the callee must be there.
pub fn call<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    i.flag("uni");
    let (results, rest) = leading_list(i.all_operands());
    let Some((callee, rest)) = rest.split_first() else { return i.invalid("needs a function") };
    let (arguments, rest) = leading_list(rest);
    let mut args = Vec::new();
    let (direct, signature) = match rest {
        [] => device_function(t, callee).map(|(id, signature)| (Some(id), signature))?,
        [prototype] => {
            args.push(t.read(callee, Ty::U64)?);
            (None, indirect_signature(t, prototype)?)
        }
        [_, extra, ..] => return invalid(extra.at, "a call has no further operand"),
    };
    if let Some(open) = signature.parameters.iter().find(|parameter| parameter.size == 0) {
        return unsupported(callee.at, &format!("a parameter of open length (`{}`)", open.name));
    }
    if (arguments.len(), results.len()) != (signature.parameters.len(), signature.results.len()) {
        let (parameters, results) = (signature.parameters.len(), signature.results.len());
        return invalid(callee.at, format!("the function has {parameters} parameters and {results} results"));
    }
    for (argument, declared) in arguments.iter().zip(&signature.parameters) {
        args.extend(argument_values(t, argument, declared)?);
    }
    let mut receivers = Vec::new();
    for (result, declared) in results.iter().zip(&signature.results) {
        let receiver = matching_formal(t, result, declared)?;
        receivers.push((receiver, t.carrier_count(receiver, result.at)?));
    }
    let classes: Vec<_> = carrier_classes(&signature.results).collect();
    let values = match direct.map(|id| (id, t.program.functions[id.index()].body, t.program.function(id).1)) {
        None => t.builder.emit(Op::CallIndirect, &args, &classes),
        Some((id, Body::Defined, _)) => {
            t.uses.push(id);
            t.builder.emit(Op::Call(id), &args, &classes)
        }
        Some((_, Body::Service(service), declaration)) => {
            services::check(service, declaration, callee.at)?;
            services::call(&mut t.builder, service, &args, &classes)
        }
        Some((_, Body::Missing, declaration)) => return Err(t.program.undefined(&declaration.name, callee.at)),
    };
    let mut values = &values[..];
    for (receiver, count) in receivers {
        t.set_formal(receiver, values.split_off(..count).expect("the sizes were matched"));
    }
    Ok(())
}

/// The entries of a list at the front, if one is there, and the other operands.
fn leading_list<'o, 'a>(operands: &'o [Operand<'a>]) -> (&'o [Operand<'a>], &'o [Operand<'a>]) {
    match operands {
        [Operand { form: Form::List(list), .. }, rest @ ..] => (list, rest),
        _ => (&[], operands),
    }
}

fn device_function<'a>(t: &Translator<'a>, operand: &Operand<'a>) -> Result<(FunctionId, &'a Signature)> {
    match operand.plain_name().map(|name| t.lookup(name, operand.at)).transpose()? {
        Some(Binding::Global(Global::Function(id))) => match t.program.function(id).1 {
            function if function.kernel.is_some() => invalid(operand.at, "a kernel cannot be called"),
            function => Ok((id, &function.signature)),
        },
        _ => invalid(operand.at, "expected a function; a call through a register needs a prototype"),
    }
}

/// From a `.callprototype`, or from the first of a list or a table of possible callees.
fn indirect_signature<'a>(t: &Translator<'a>, operand: &Operand<'a>) -> Result<&'a Signature> {
    match operand.plain_name().map(|name| t.lookup(name, operand.at)).transpose()? {
        Some(Binding::Prototype(signature)) => Ok(signature),
        Some(Binding::CallTargets(targets)) => device_function(t, &Operand::named(targets[0])).map(|found| found.1),
        Some(Binding::Global(Global::Variable { id, .. })) if t.program.call_tables.contains_key(&id) => {
            Ok(&t.program.function(t.program.call_tables[&id]).1.signature)
        }
        _ => invalid(operand.at, "expected a `.callprototype`, a `.calltargets` or a table of functions"),
    }
}

fn argument_values<'a>(t: &mut Translator<'a>, argument: &Operand<'a>, declared: &Variable) -> Result<Vec<Value>> {
    if let Form::Number(_) = argument.form
        && declared.size == declared.ty.bytes().into()
        && (8..=64).contains(&declared.ty.bits())
    {
        return Ok(vec![t.read(argument, declared.ty)?]);
    }
    let formal = matching_formal(t, argument, declared)?;
    t.formal_values(formal, argument.at)
}

fn matching_formal<'a>(t: &Translator<'a>, operand: &Operand<'a>, declared: &Variable) -> Result<Formal> {
    let Some(name) = operand.plain_name() else {
        return invalid(operand.at, "expected a register or a `.param` variable");
    };
    let formal = Formal::of(t.lookup(name, operand.at)?, operand.at)?;
    if carriers(formal.size()) != carriers(declared.size) {
        let message = format!("`{name}` has {} bytes, where the function has {}", formal.size(), declared.size);
        return invalid(operand.at, message);
    }
    Ok(formal)
}
