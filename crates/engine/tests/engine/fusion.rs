//! Which products fuse into sums. Each expectation is what `ptxas` 13.0 emits for sm_90.

use std::sync::Arc;

use crate::support::*;

/// Chosen so that each way of rounding the cases below gives other bits.
const INPUTS: [f32; 4] = [1.1, 1.3, 1.7, 0.841_176_4];

/// The values of `x` and `y` after code that starts from `a`, `b`, `c` and `d`.
fn results(code: &str) -> [f32; 2] {
    let body = format!(
        ".reg .f32 a, b, c, d, m, n, x, y; ld.global.v4.f32 {{a, b, c, d}}, [data]; {code} st.global.v2.f32 [data], {{x, y}};"
    );
    let mut data = INPUTS.map(f32::to_le_bytes).concat();
    run(&Arc::new(machine(32, 1)), kernel_of(&body), grid(1, 1), &mut data).unwrap();
    [0, 1].map(|index| f32::from_le_bytes(data.as_chunks().0[index]))
}

#[test]
fn a_product_fuses_into_all_its_uses_or_none() {
    let [a, b, c, d] = INPUTS;
    let (m, n) = (a * b, c * d);
    let (fused, separate) = (a.mul_add(b, -n), m - n);
    assert_ne!(fused, separate);
    for (code, expected) in [
        ("mul.f32 m, a, b; sub.f32 x, m, n; sub.f32 y, n, m;", [fused, -fused]),
        ("mul.f32 m, a, b; neg.f32 m, m; add.f32 x, m, n;", [-fused, 0.0]),
        ("mul.f32 m, a, b; sub.f32 x, m, n; mov.f32 y, m;", [separate, m]),
        ("mul.f32 m, a, b; sub.rn.f32 x, m, n;", [separate, 0.0]),
        ("mul.rn.f32 m, a, b; sub.f32 x, m, n;", [separate, 0.0]),
        ("mul.ftz.f32 m, a, b; sub.f32 x, m, n;", [separate, 0.0]),
        ("mul.f32 m, a, b; div.rn.f32 y, a, b; sub.f32 x, m, n;", [separate, a / b]),
        ("mul.f32 m, a, b; setp.gt.f32 p0, a, b; @p0 bra END; sub.f32 x, m, n; END:", [separate, 0.0]),
    ] {
        assert_eq!(results(&format!("mul.rn.f32 n, c, d; {code}")), expected, "{code}");
    }
}

#[test]
fn of_two_products_the_one_with_a_single_use_fuses_and_then_the_left() {
    let [a, b, c, d] = INPUTS;
    let (left, right) = (a.mul_add(b, -(c * d)), (-c).mul_add(d, a * b));
    assert_ne!(left, right);
    for (code, expected) in [
        ("sub.f32 x, m, n;", [left, 0.0]),
        ("sub.f32 x, n, m;", [-right, 0.0]),
        ("sub.f32 x, m, n; add.f32 y, m, a;", [right, a * b + a]),
        ("sub.f32 x, m, n; sub.f32 y, n, m;", [left, -left]),
    ] {
        assert_eq!(results(&format!("mul.f32 m, a, b; mul.f32 n, c, d; {code}")), expected, "{code}");
    }
}
