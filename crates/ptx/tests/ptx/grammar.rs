//! Corners of the grammar.

use warploom_ir::{RelocationTarget, Space};

use crate::support::*;

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let shape = |bytes: &[u8]| format!("{:?}", translate(&load_bytes(bytes).unwrap(), "sample").unwrap().blocks);
    let clean = shape(SAMPLE.as_bytes());
    assert_eq!(shape(format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")).as_bytes()), clean);
    assert_eq!(shape(&[b"/* caf\xe9 */", SAMPLE.as_bytes(), b"\0 whatever follows"].concat()), clean);
}

#[test]
fn constant_expressions_have_the_manuals_values() {
    for (text, value) in [
        ("0x1F + 017 + 0b11 + 2U", 51),
        ("1 + 2 * 3 << 1 | 1", 15),
        ("10 - 4 - 3", 3),
        ("-7 / 2", -3),
        ("-8 >> 1", -4),
        ("(.u64) -8 >> 61", 7),
        ("~0 >> 63", 1),
        ("-1 < 0", 1),
        ("-1 < 0U", 0),
        ("-1 % 10", 5),
        ("!5 || 1.5 * 2.0 == 3.0", 1),
        ("0 ? 1 : 0 ? 2 : WARP_SZ", 32),
        ("-9223372036854775807 - 1", i64::MIN),
    ] {
        assert_eq!(stored(&body(&format!("st.u64 [x0], {text};"))), [value as u64], "{text}");
    }
}

#[test]
fn float_literals_take_the_instructions_type() {
    let function =
        body("st.f32 [x0], .1; st.f32 [x0], 0d3FF8000000000000; st.f64 [x0], -25e-1; st.b32 [x0], 0f7FC00001;");
    assert_eq!(
        stored(&function),
        [0.1_f32.to_bits().into(), 1.5_f32.to_bits().into(), (-2.5_f64).to_bits(), 0x7fc0_0001]
    );
}

#[test]
fn inner_names_hide_outer_ones() {
    let function = body(
        "mov.b32 r1, 1; mov.b32 r3, 3;
         { .reg .b32 r<2>; mov.b32 r1, 10; { .reg .b64 r1; mov.b64 r1, 100; st.b64 [x0], r1; }
           st.b32 [x0], r1; st.b32 [x0], r3; bra L; st.b32 [x0], 0; L: }
         { bra L; st.b32 [x0], 0; L: } st.b32 [x0], r1;",
    );
    assert_eq!(stored(&function), [100, 10, 3, 1]);
}

#[test]
fn a_huge_register_range_costs_nothing() {
    let function = body(".reg .b32 %many<4000000000>; mov.b32 %many3999999999, 5; st.b32 [x0], %many3999999999;");
    assert_eq!(stored(&function), [5]);
}

#[test]
fn vector_registers_have_named_lanes() {
    let function = body(".reg .v4 .b32 v; mov.v4.b32 v, {1, 2, 3, 4}; mov.b32 v.g, v.w; st.v4.b32 [x0], v;");
    assert_eq!(stored(&function), [1, 4, 3, 4]);
}

#[test]
fn variables_get_their_sizes_and_values() {
    let linked = load_bytes(SAMPLE.as_bytes()).unwrap();
    let words = variable(&linked, "words");
    assert_eq!((words.managed, &words.initial), (true, &[1_u32, 2, 3, 16].map(u32::to_le_bytes).concat()));
    let weights = variable(&linked, "weights");
    assert_eq!((weights.space, weights.size), (Space::Constant, 12));
    assert_eq!(weights.initial, [0.5_f32, 1.0, -1e-3].map(f32::to_le_bytes).concat());
    let byte = variable(&linked, "link").relocations[1];
    assert_eq!((byte.offset, byte.bytes, byte.shift, byte.addend), (1, 1, 8, 4));
    assert!(
        matches!(byte.target, RelocationTarget::GenericVariable(id) if linked.module.variables[id.index()].name == "words")
    );
    assert!(variable(&linked, "dynamic").dynamic);
    assert_eq!((variable(&linked, "gate").space, variable(&linked, "gate").size), (Space::Shared, 8));
}

#[test]
fn kernel_parameters_are_aligned() {
    let text = ".entry k(.param .u8 a, .param .u32 .ptr .align 64 b, .param .align 16 .b8 c[3], .param .u16 d)
                .reqntid 8, 4 .maxnreg 40 .explicitcluster { ret; }";
    let kernel = load(&[text]).unwrap().module.functions[0].kernel.clone().unwrap();
    assert_eq!(kernel.parameters.iter().map(|parameter| parameter.offset).collect::<Vec<_>>(), [0, 4, 16, 20]);
    assert_eq!(
        (kernel.required_threads, kernel.max_registers, kernel.explicit_cluster),
        (Some([8, 4, 1]), Some(40), true)
    );
}

#[test]
fn positions_follow_inlining() {
    let text = kernel(
        ".loc 1 30 1\n.loc 2 20 2, function_name f, inlined_at 1 30 1\n.loc 2 10 3, function_name g + 4, inlined_at 2 20 2\nst.b32 [x0], 1;",
    );
    let function =
        translate(&load(&[&format!("{text}.file 1 \"\\303\\251.cu\"\n.file 2 \"b.h\"")]).unwrap(), "k").unwrap();
    let location = function.instructions().next().unwrap().location;
    let chain = std::iter::successors(location.source, |id| function.positions[id.index()].inlined_at);
    let chain: Vec<_> = chain.map(|id| &function.positions[id.index()]).map(|at| (&*at.file, at.line)).collect();
    assert_eq!((location.input_line, chain), (9, vec![("b.h", 10), ("b.h", 20), ("é.cu", 30)]));
}
