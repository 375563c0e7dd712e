//! Our part of the built-in functions.

use std::path::PathBuf;

use super::clang::Clang;
use super::{Outcome, store};

pub const SOURCE: &str = concat!(
    include_str!("library/common.h"),
    include_str!("library/work_items.cl"),
    include_str!("library/arithmetic.cl"),
    include_str!("library/rounding.cl"),
    include_str!("library/memory.cl"),
    include_str!("library/atomics.cl"),
    include_str!("library/sub_groups.cl"),
    include_str!("library/work_groups.cl"),
    include_str!("library/images.cl"),
);

/// It has no lines of its own, so what it does counts for the line that calls it.
pub fn bitcode(clang: &Clang, warp_width: u32) -> Outcome<PathBuf> {
    let words = format!(
        "-x cl -c -emit-llvm -O1 -cl-std=CL3.0 -cl-no-stdinc -Xclang -cl-ext=+all -DWIDTH={warp_width} \
         -D__opencl_c_atomic_scope_all_devices -D__opencl_c_atomic_order_seq_cst -D__opencl_c_subgroups"
    );
    store::made("library", (clang, &words, SOURCE), || {
        let mut log = String::new();
        let bitcode = clang.run(words.split(' '), SOURCE.as_bytes(), &mut log);
        bitcode.map_err(|problem| format!("the built-in functions do not compile: {log}{problem}"))
    })
}
