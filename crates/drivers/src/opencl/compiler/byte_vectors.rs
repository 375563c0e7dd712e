//! Ways round the mistakes that LLVM 19 makes in PTX for vectors of bytes.

use super::kernels::KERNEL_MARK;
use super::rewrite::split_list;

const PAIR: &str = "<2 x i8>";
const SIXTEEN: &str = "<16 x i8>";

/// It reads a parameter of two bytes as if each had 16 bits. So a kernel takes one as an integer, and any other
/// function that takes or gives one is inlined.
pub fn without_pair_parameters(text: &str) -> String {
    let mut unpacking = String::new();
    let rewritten = |line: &str| {
        if !line.starts_with("define ") {
            // The line after a function's head is its first label.
            return format!("{line}\n{}", std::mem::take(&mut unpacking));
        }
        let changed = match line.contains(KERNEL_MARK) {
            _ if !line.contains(PAIR) => None,
            true => kernel_head(line, &mut unpacking),
            false => inlined_head(line),
        };
        changed.unwrap_or_else(|| line.into()) + "\n"
    };
    text.lines().map(rewritten).collect()
}

fn kernel_head(line: &str, unpacking: &mut String) -> Option<String> {
    let (before, rest) = line.split_once('(')?;
    let (parameters, after) = split_list(rest)?;
    let as_integer = |(index, parameter): (usize, &str)| match parameter.rsplit_once(' ') {
        Some((_, name)) if parameter.starts_with(PAIR) => {
            *unpacking += &format!("  {name} = bitcast i16 %pair.{index} to {PAIR}\n");
            format!("i16 %pair.{index}")
        }
        _ => parameter.into(),
    };
    Some(format!("{before}({}){after}", Vec::from_iter(parameters.into_iter().enumerate().map(as_integer)).join(", ")))
}

/// Its group of attributes goes, since that may forbid inlining.
fn inlined_head(line: &str) -> Option<String> {
    let (before, rest) = line.rsplit_once(" #")?;
    Some(format!("{before} alwaysinline convergent nounwind {}", rest.split_once(' ')?.1))
}

pub fn has_sixteen(text: &str) -> bool {
    text.contains(SIXTEEN)
}

/// It loads 16 bytes in one piece however they are aligned, though not four words. The optimiser would undo this.
pub fn with_word_loads(optimised: &str) -> String {
    let as_words = |(number, line): (usize, &str)| {
        let (result, rest) = line.split_once(" = load ")?;
        let (manner, rest) = rest.split_once(SIXTEEN).filter(|(manner, _)| ["", "volatile "].contains(manner))?;
        let place =
            rest.split(", ").find(|part| part.starts_with("!dbg ")).map_or(String::new(), |it| format!(", {it}"));
        let words = format!("%words.{number}");
        (!rest.contains(", align 16")).then(|| {
            format!(
                "  {words} = load {manner}<4 x i32>{rest}\n{result} = bitcast <4 x i32> {words} to {SIXTEEN}{place}"
            )
        })
    };
    optimised
        .lines()
        .enumerate()
        .map(|numbered| as_words(numbered).unwrap_or_else(|| numbered.1.into()) + "\n")
        .collect()
}
