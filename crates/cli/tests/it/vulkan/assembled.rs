//! Instructions that Debian's glslang cannot make.

#[path = "../../../../spirv/tests/spirv/assemble.rs"]
mod assemble;

use std::path::PathBuf;

use half::f16;
use warploom_ir::op::Element;
use warploom_spirv::{MATRIX_SHAPES, MatrixShape};

use super::harness::Dispatch;
use crate::support::cached;

const SIDE: usize = 32;

fn saved(declarations: &str, code: &str) -> PathBuf {
    let bytes = Vec::from_iter(assemble::shader(declarations, code).into_iter().flat_map(u32::to_le_bytes));
    cached(&bytes, "assembled.spv", |file| std::fs::write(file, &bytes).unwrap())
}

/// So many subgroups double a corner of binding 2, and so often add binding 0 times binding 1. `by_columns` is each one's layout.
fn product(shape: MatrixShape, by_columns: [u32; 3], trips: u32) -> PathBuf {
    let MatrixShape { m, n, k, factors, sums } = shape;
    let spelled = |element: Element| match element.is_float() {
        true => format!("TypeFloat {}", element.bits()),
        false => format!("TypeInt {} 1", element.bits()),
    };
    let ([a, b, c], [narrow, wide]) = (by_columns, [factors, sums].map(|element| SIDE * element.bits() / 32));
    let (add, signs) = (if sums.is_float() { "FAdd" } else { "IAdd" }, if factors == Element::S8 { 15 } else { 0 });
    let declarations = format!(
        "%factor = {}; %sum = {}; %m = Constant %uint {m}; %n = Constant %uint {n}; %k = Constant %uint {k}
        %narrow = Constant %uint {narrow}; %wide = Constant %uint {wide}; %trips = Constant %uint {trips}
        %A = TypeCooperativeMatrixKHR %factor %3 %m %k %0; %B = TypeCooperativeMatrixKHR %factor %3 %k %n %1
        %C = TypeCooperativeMatrixKHR %sum %3 %m %n %2
        %to_input = TypePointer 1 %uint; %subgroup = Variable %to_input 1; Decorate %subgroup 11 40",
        spelled(factors),
        spelled(sums),
    );
    let code = format!(
        "%own = Load %uint %subgroup; %works = ULessThan %bool %own %trips
        %a = CooperativeMatrixLoadKHR %A %p0 %{a} %narrow; %b = CooperativeMatrixLoadKHR %B %p1 %{b} %narrow
        BranchConditional %works %work %end; %work = Label
        %c = CooperativeMatrixLoadKHR %C %p2 %{c} %wide; %twice = {add} %C %c %c; Branch %again; %again = Label
        %so_far = Phi %C %twice %work %d %again; %trip = Phi %uint %1 %work %next %again
        %d = CooperativeMatrixMulAddKHR %C %a %b %so_far {signs}; %next = IAdd %uint %trip %1
        %goes_on = ULessThan %bool %trip %trips; BranchConditional %goes_on %again %done; %done = Label
        CooperativeMatrixStoreKHR %p2 %d %{c} %wide; Branch %end; %end = Label"
    );
    saved(&declarations, &code)
}

fn stored(element: Element, by_columns: u32, at: impl Fn(usize, usize) -> i32) -> Vec<u32> {
    let bytes = (0..SIDE * SIDE).flat_map(|place| {
        let value = if by_columns == 1 { at(place % SIDE, place / SIDE) } else { at(place / SIDE, place % SIDE) };
        let bits = match element {
            Element::F16 => f16::from_f32(value as f32).to_bits().into(),
            Element::F32 => (value as f32).to_bits(),
            _ => value as u32,
        };
        bits.to_le_bytes().into_iter().take(element.bits() / 8)
    });
    Vec::from_iter(bytes).as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[test]
#[ignore = "needs Vulkan's loader"]
fn each_shape_of_cooperative_matrix_multiplies_at_both_widths() {
    for (&shape, &layouts) in MATRIX_SHAPES.iter().zip([[0, 1, 0], [1, 0, 1], [0, 0, 0]].iter().cycle()) {
        let lowest = if shape.factors == Element::U8 { 130 } else { -5 };
        let [a, b, c] = [3, 5, 7]
            .map(|step| move |row: usize, column: usize| lowest + ((step * row + column * column) % 11) as i32);
        let expected =
            stored(shape.sums, layouts[2], |row, column| match row < shape.m as usize && column < shape.n as usize {
                true => (0..shape.k as usize).map(|at| a(row, at) * b(at, column)).sum::<i32>() + 2 * c(row, column),
                false => c(row, column),
            });
        for way in ["run", "check --gpu mi100"] {
            let dispatch = Dispatch::of(&product(shape, layouts, 1)).buffer(stored(shape.factors, layouts[0], a));
            let dispatch =
                dispatch.buffer(stored(shape.factors, layouts[1], b)).buffer(stored(shape.sums, layouts[2], c));
            dispatch.finish(way).exits(0);
            assert_eq!(dispatch.words(2), expected, "{shape:?} under {way}");
        }
    }
}

#[test]
#[ignore = "needs Vulkan's loader"]
fn products_run_on_the_matrix_units_at_the_chips_rate() {
    let shape = MATRIX_SHAPES.iter().find(|it| (it.n, it.k, it.sums) == (16, 16, Element::F32)).unwrap();
    for chip in ["a100", "mi100"] {
        let dispatch =
            Dispatch::of(&product(*shape, [0, 1, 0], 200)).buffer([0; 512]).buffer([0; 512]).buffer([0; 1024]);
        let said = dispatch
            .options("--groups 32,1,1")
            .finish(&format!("profile --gpu {chip} --set sm_count=1 --set gpc_count=1 --set sms_per_tpc=1"))
            .exits(0)
            .stderr;
        let (_, rates) = said.split_once("; tensor ").unwrap_or_else(|| panic!("{said}"));
        let [reached, peak] = [0, 2].map(|place| rates.split(' ').nth(place).unwrap().parse::<f64>().unwrap());
        assert!((0.8..=1.0).contains(&(reached / peak)), "{said}");
        assert!(said.contains("SPIR-V line 61  %45 = OpCooperativeMatrixMulAddKHR") && !said.contains("PTX"), "{said}");
    }
}

#[test]
#[ignore = "needs Vulkan's loader"]
fn variable_pointers_keep_their_bounds_and_bytes_have_dot_products() {
    let code = "%key = Load %uint %p0; %is_low = ULessThan %bool %key %2; %far = AccessChain %to_word %b1 %0 %3
        %chosen = Select %to_word %is_low %far %p0; %outside = Load %uint %chosen
        %other = Select %to_word %is_low %p1 %p0; %packed = Load %uint %other
        %signed = SDot %uint %packed %packed 0; %mixed = SUDot %uint %packed %packed 0; %full = UDotAccSat %uint %packed %packed %most 0
        Store %p2 %outside; %q1 = AccessChain %to_word %b2 %0 %1; Store %q1 %signed
        %q2 = PtrAccessChain %to_word %q1 %1; Store %q2 %mixed; %q3 = PtrAccessChain %to_word %p2 %3; Store %q3 %full";
    let dispatch = Dispatch::of(&saved("%most = Constant %uint 4294967290", code)).options("--robust");
    let dispatch = dispatch.buffer([1]).buffer([0xFF_03_02_01, 7, 7]).buffer([9; 4]);
    dispatch.finish("run").exits(0);
    assert_eq!(dispatch.words(2), [0, 15, (14 - 255) as u32, u32::MAX]);
}

#[test]
#[ignore = "needs Vulkan's loader"]
fn a_stride_without_a_layout_does_not_make_elements_overlap() {
    let types = "%triple = TypeVector %float 3; %record = TypeStruct %float %triple; %matrix = TypeMatrix %triple 2
        %x = Constant %float 7; %column = ConstantComposite %triple %x %x %x";
    for (element, stride, first) in [("%record", 16, "%x"), ("%matrix", 24, "%column")] {
        let declarations = format!(
            "{types}; %list = TypeArray {element} %2; Decorate %list 6 {stride}; %to_list = TypePointer 6 %list
            %full = ConstantComposite {element} {first} %column; %empty = ConstantNull {element}
            %both = ConstantComposite %list %full %empty; %own = Variable %to_list 6 %both; %to_float = TypePointer 6 %float"
        );
        let code = "%i = Load %uint %p0; %at = AccessChain %to_float %own %i %1 %2; %last = Load %float %at
            %bits = Bitcast %uint %last; Store %p1 %bits";
        for (index, expected) in [(0, 7), (1, 0)] {
            let dispatch = Dispatch::of(&saved(&declarations, code)).buffer([index]).buffer([9]).buffer([0]);
            dispatch.finish("run").exits(0);
            assert_eq!(dispatch.words(1), [expected], "{element}");
        }
    }
}

#[test]
#[ignore = "needs Vulkan's loader"]
fn an_index_outside_a_threads_own_array_is_forgiven_unless_it_is_checked() {
    let declarations = "%list = TypeArray %uint %2; %to_list = TypePointer 6 %list; %to_own = TypePointer 6 %uint
        %own = Variable %to_list 6";
    let code = "%i = Load %uint %p0; %second = AccessChain %to_own %own %1; Store %second %i
        %at = AccessChain %to_own %own %i; %read = Load %uint %at; Store %p1 %read";
    let dispatch = Dispatch::of(&saved(declarations, code)).buffer([u32::MAX]).buffer([9]).buffer([0]);
    dispatch.finish("run").exits(0);
    assert_eq!(dispatch.words(1), [u32::MAX]);
    dispatch.finish("check").exits(1).says("oob-local");
}
