//! OpenCL C and its built-in functions.

use std::fs;

use super::kernels;
use crate::support::{Finish, scratch};

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn the_language_works_with_and_without_optimising() {
    for options in ["", "-cl-opt-disable"] {
        kernels("run", "language.cl", options).finish().prints("9 ran\nok\n");
    }
    kernels("run", "language.cl", "").env("WARPLOOM_TIER", "compiler").finish().prints("9 ran\nok\n");
    kernels("check", "language.cl", "").finish().exits(0).says("warploom: no findings\n");
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn sub_groups_are_as_wide_as_the_chips_warps() {
    for (chip, width) in [("h100", 32), ("mi100", 64)] {
        for verb in ["run", "profile", "check"] {
            let mut command =
                kernels(&format!("{verb} --gpu {chip}"), "features.cl", &format!("-cl-std=CL3.0 -DWIDTH={width}"));
            assert_eq!(command.env("WARPLOOM_TIER", "compiler").finish().success(), "6 ran\nok\n", "{verb} on {chip}");
        }
    }
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn a_chip_offers_only_what_it_has() {
    let log = kernels("run --gpu fermi", "features.cl", "-cl-std=CL3.0 -DWIDTH=32").finish().exits(1).stdout;
    assert!(log.contains("undeclared identifier 'get_sub_group_local_id'"), "{log}");
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn subnormal_floats_are_kept_unless_the_build_says_otherwise() {
    let folder = scratch();
    let file = folder.path().join("tiny.cl");
    let text = r#"kernel void k(global float *x) { if (get_global_id(0) == 0) printf("%d\n", as_int(x[1] + x[2])); }"#;
    fs::write(&file, text).unwrap();
    kernels("run", &file, "").finish().prints("3\n1 ran\nok\n");
    kernels("run", &file, "-cl-denorms-are-zero").finish().prints("0\n1 ran\nok\n");
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn printf_takes_vectors() {
    let lines =
        "-1  2.50 text x 1099511627776 0xff 100%\n1.000000,2.000000,3.000000,4.000000|-1,-1,-1|a,ff|-5,6|0.5,1e+20";
    kernels("run", "printing.cl", "").finish().prints(&format!("{lines}\nplain\n0\n1 ran\nok\n"));
}

/// Expressions in `ulong`, with their values.
struct Expressions(u64);

impl Expressions {
    const INPUTS: [u64; 3] = [0x1234_5678_9abc_def1, 0xffff_ffff_8000_0003, 0x7fff_fffd];

    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % limit
    }

    fn next(&mut self, depth: u32) -> (String, u64) {
        if depth == 0 {
            let input = self.below(3) as usize;
            return (format!("inputs[{input}]"), Self::INPUTS[input]);
        }
        let ((a, x), (b, y), by) =
            (self.next(depth - 1), self.next(depth / 2), [2, 8, 30, 32, 33, 40][self.below(6) as usize]);
        match self.below(11) {
            0 => (format!("({a} + {b})"), x.wrapping_add(y)),
            1 => (format!("({a} - {b})"), x.wrapping_sub(y)),
            2 => (format!("({a} * {b})"), x.wrapping_mul(y)),
            3 => (format!("({a} ^ {b})"), x ^ y),
            4 => (format!("({a} << {by})"), x << by),
            5 => (format!("({a} >> {by})"), x >> by),
            6 => (format!("(ulong)((long){a} >> {by})"), (x as i64 >> by) as u64),
            7 => (format!("(ulong)(int)({a} + {by})"), x.wrapping_add(by) as i32 as u64),
            8 => (format!("(ulong)(uint){a}"), x as u32 as u64),
            9 => (format!("(ulong)(short){a}"), x as i16 as u64),
            _ => (format!("({a} * {by})"), x.wrapping_mul(by)),
        }
    }
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn computing_in_32_bits_changes_no_value() {
    let ([a, b, c], mut expressions) = (Expressions::INPUTS, Expressions(1));
    let mut text = format!("kernel void k(void) {{ volatile ulong inputs[] = {{{a}UL, {b}UL, {c}UL}}, found;\n");
    for _ in 0..300 {
        let (expression, value) = expressions.next(4);
        text += &format!("found = {expression}; if (found != {value}UL) printf(\"line %d\\n\", __LINE__);\n");
    }
    let folder = scratch();
    let file = folder.path().join("expressions.cl");
    fs::write(&file, text + "}").unwrap();
    kernels("run", file, "").finish().prints("1 ran\nok\n");
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn the_compilers_own_faults_are_avoided() {
    for options in ["", "-cl-opt-disable", "-cl-std=CL3.0"] {
        kernels("run", "corners.cl", options).finish().prints("3 ran\nok\n");
    }
}
