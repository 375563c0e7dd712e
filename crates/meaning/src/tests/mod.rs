//! Properties that hold over whole ranges. Single results of each instruction are among the `warploom` crate's cases.

mod approximate;
mod rounding;

use warploom_ir::op::{Alu, AtomicOp, IntOp};
use warploom_ir::{Class, Type};

use super::samples::{Operands, operations};
use super::{combine, evaluate};

#[test]
fn no_operation_panics_or_spills_out_of_a_word() {
    let mut operands = Operands::new();
    for op in operations() {
        let (classes, result) = op.signature();
        for _ in 0..4 {
            let args = std::array::from_fn(|index| operands.of(classes.get(index).copied().unwrap_or(Class::Wide)));
            let bits = evaluate(op, args);
            assert!(result == Class::Wide || bits >> 32 == 0, "{op:?} of {args:x?}");
        }
    }
}

#[test]
fn division_through_floats_is_exact() {
    let mut operands = Operands::new();
    for _ in 0..100_000 {
        let (a, b) = (operands.of(Class::Word) as u32, operands.of(Class::Word) as u32);
        let got = |op, ty| evaluate(Alu::Int(op, ty), [a.into(), b.into(), 0, 0]) as u32;
        let signed = |op: fn(i32, i32) -> i32| if b == 0 { u32::MAX } else { op(a as i32, b as i32) as u32 };
        assert_eq!(got(IntOp::Div, Type::U32), a.checked_div(b).unwrap_or(u32::MAX), "{a} / {b}");
        assert_eq!(got(IntOp::Rem, Type::U32), a.checked_rem(b).unwrap_or(u32::MAX), "{a} % {b}");
        assert_eq!(got(IntOp::Div, Type::S32), signed(i32::wrapping_div), "{a} / {b}");
        assert_eq!(got(IntOp::Rem, Type::S32), signed(i32::wrapping_rem), "{a} % {b}");
    }
}

#[test]
fn atomic_float_addition_flushes_only_in_global_memory() {
    assert_eq!(combine(AtomicOp::Add, Type::F32, 3, 4, 0, false), 7);
    assert_eq!(combine(AtomicOp::Add, Type::F32, 3, 4, 0, true), 0);
    assert_eq!(combine(AtomicOp::Add, Type::F16x2, 0x3c00_0003, 0x4000_0004, 0, true), 0x4200_0007);
}

#[test]
fn atomics_ignore_bits_above_the_type() {
    assert_eq!(combine(AtomicOp::CompareExchange, Type::U16, 0x1_0005, 0x2_0005, 0x3_0009, true), 9);
    assert_eq!(combine(AtomicOp::Min, Type::S32, 1, 0x7_ffff_fffe, 0, true), 0xffff_fffe);
    assert_eq!(combine(AtomicOp::Increment, Type::U32, 5, 0x1_0000_0005, 0, true), 0);
}
