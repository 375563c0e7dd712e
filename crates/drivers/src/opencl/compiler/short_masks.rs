//! LLVM cannot select the instruction that it makes of a comparison of vectors of shorts.

use std::collections::BTreeSet;

/// Such a comparison's result is widened by a function that it cannot see through.
pub fn with_opaque_masks(object: &str) -> String {
    let mut lengths = BTreeSet::new();
    let rewritten = |line: &str| {
        let widening = line.split_once(" = sext <").and_then(|(result, rest)| {
            let (length, rest) = rest.split_once(" x i1> ")?;
            let (operand, rest) = rest.split_once(&format!(" to <{length} x i16>"))?;
            lengths.insert(length.parse::<u32>().ok()?);
            Some(format!("{result} = call <{length} x i16> @short.mask{length}(<{length} x i1> {operand}){rest}"))
        });
        widening.unwrap_or_else(|| line.into()) + "\n"
    };
    let text: String = object.lines().map(rewritten).collect();
    text + &String::from_iter(lengths.into_iter().map(definition))
}

fn definition(length: u32) -> String {
    let (mask, step) = (format!("<{length} x i16>"), |place| format!("%so_far{place}"));
    let element = |place: u32| {
        let before = if place == 0 { "poison".into() } else { step(place) };
        format!(
            "%holds{place} = extractelement <{length} x i1> %all, i32 {place}\n\
             %bits{place} = call i16 asm \"selp.b16 $0, -1, 0, $1;\", \"=h,b\"(i1 %holds{place}) nounwind memory(none)\n\
             {} = insertelement {mask} {before}, i16 %bits{place}, i32 {place}\n",
            step(place + 1)
        )
    };
    let body = String::from_iter((0..length).map(element));
    format!(
        "define internal {mask} @short.mask{length}(<{length} x i1> %all) alwaysinline {{\n{body}ret {mask} {}\n}}\n",
        step(length)
    )
}
