//! Names across files.

use warploom_ir::TranslateErrorKind;
use warploom_ir::op::{Op, Service, Symbol};
use warploom_ptx::ErrorKind;

use crate::support::*;

fn function(linkage: &str, name: &str, mark: u32) -> String {
    format!("{linkage} .func {name}() {{ .reg .b64 at; st.u32 [at], {mark}; }}")
}

/// What the functions that `k` calls store.
fn called(files: &[&str]) -> Vec<u64> {
    let linked = load(files).unwrap();
    let callee = |op| if let Op::Call(id) = op { linked.module.bodies.translate(id).ok() } else { None };
    ops(&translate(&linked, "k").unwrap()).into_iter().filter_map(callee).flat_map(|callee| stored(&callee)).collect()
}

#[test]
fn the_strongest_definition_is_called() {
    let caller = kernel("call f;");
    let (declared, weak) = (format!(".extern .func f(); {caller}"), function(".weak", "f", 1) + &caller);
    assert_eq!(called(&[&declared, &function("", "f", 1), &function(".visible", "f", 2)]), [2]);
    assert_eq!(called(&[&weak, &function(".visible", "f", 2)]), [2]);
    assert_eq!(called(&[&function(".weak", "f", 2), &weak]), [2]);
    assert_eq!(called(&[&function(".visible", "f", 2), &(function("", "f", 1) + &caller)]), [1]);
    assert_eq!(called(&[&declared, &(function("", "g", 3) + ".visible .func f(); .alias f, g;")]), [3]);
}

#[test]
fn two_strong_definitions_are_refused() {
    let error = refusal(load(&[&function(".visible", "_Z1fv", 1), &function(".visible", "_Z1fv", 2)]));
    assert!(error.message.contains("`f()` is already defined, on line 4 of another file"), "{error}");
}

#[test]
fn variables_are_shared_or_private() {
    let user =
        format!(".extern .global .b8 both[]; .global .u32 own; {}", kernel("mov.u64 x0, both; mov.u64 x0, own;"));
    let linked =
        load(&[".common .global .b8 both[4]; .global .u16 own;", &user, ".common .global .b8 both[9];"]).unwrap();
    let size =
        |op| if let Op::AddressOf(Symbol::Variable(id)) = op { linked.module.variables[id.index()].size } else { 0 };
    assert_eq!(ops(&translate(&linked, "k").unwrap()).into_iter().map(size).collect::<Vec<_>>(), [9, 4]);
    assert_eq!(linked.module.variables.len(), 3);
}

#[test]
fn an_undefined_name_is_an_error_where_a_kernel_reaches_it() {
    let library = ".extern .func _Z4lostv(); .visible .func f() { call _Z4lostv; }";
    assert!(load(&[library, &kernel("ret;")]).is_ok());
    let error = refusal(load(&[library, &format!(".extern .func f(); {}", kernel("call f;"))]));
    assert_eq!(error.kind, ErrorKind::UndefinedSymbol);
    assert!(error.message.contains("in f: `lost()` is declared, and defined nowhere"), "{error}");
    let error = refusal(load(&[&format!(".extern .global .u32 v; {}", kernel("ld.global.u32 r0, [v];"))]));
    assert_eq!(error.kind, ErrorKind::UndefinedSymbol);
}

#[test]
fn a_call_must_match_the_definition() {
    let caller = format!(".extern .func f(.param .b32 a); {}", kernel("call f, (r0);"));
    let error = refusal(load(&[&caller, ".visible .func f(.param .b64 a) { ret; }"]));
    assert!(error.message.contains("`r0` has 4 bytes, where the function has 8"), "{error}");
}

#[test]
fn dynamic_parallelism_is_refused_by_name() {
    let text = format!(".extern .func __cudaCDP2LaunchDeviceV2(); {}", kernel("call __cudaCDP2LaunchDeviceV2;"));
    let error = translate(&load(&[&text]).unwrap(), "k").unwrap_err();
    assert_eq!(error.kind, TranslateErrorKind::Unsupported);
    assert!(error.message.contains("dynamic parallelism is not supported"));
}

#[test]
fn only_functions_whose_address_is_taken_are_marked() {
    let functions = ["add", "moved", "listed"].map(|name| function("", name, 0)).concat();
    let code = kernel("call add; add.u32 r0, r0, 1; @p0 mov.u64 x0, moved; // mov.u64 x0, add;");
    let linked = load(&[&format!("{functions} .const .u64 table = listed; {code}")]).unwrap();
    let taken = linked.module.functions.iter().filter(|function| function.address_taken);
    assert_eq!(taken.map(|function| &function.name).collect::<Vec<_>>(), ["moved", "listed"]);
}

#[test]
fn a_service_can_be_called_through_a_pointer() {
    let linked = load(&[".extern .func free(.param .b64 at); .global .u64 hook = free;"]).unwrap();
    assert_eq!(ops(&translate(&linked, "free").unwrap()), [Op::Service(Service::Free)]);
    let error = refusal(load(&[&format!(".extern .func free(); {}", kernel("call free;"))]));
    assert!(error.message.contains("`free` is not declared as the driver defines it"));
}
