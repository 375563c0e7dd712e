//! Changes to LLVM's text that clang has no option for.

use warploom_ir::op::PrintedValue;

use super::kernels::KERNEL_MARK;

const PRINTF: &str = "@printf(";
/// The PTX front end provides it.
const OUR_PRINTF: &str = "@__warploom_printf(";

pub fn is_optimised(object: &str) -> bool {
    !object.lines().any(|line| line.starts_with('!') && line.contains("isOptimized: false"))
}

/// With `hides_functions`, only kernels stay visible, so that the rest can go once it is inlined.
pub fn for_code_generation(object: &str, hides_functions: bool) -> String {
    let rewritten = |line: &str| match line.split(' ').next() {
        Some("define") if !line.contains(KERNEL_MARK) => {
            // C99 leaves the body of an `inline` function to another file, which programs never have.
            let line = line.replacen("define available_externally ", "define linkonce_odr ", 1);
            if hides_functions { line.replacen("define dso_local ", "define internal ", 1) } else { line }
        }
        // Only kernels have this attribute. One may call another, which PTX does not allow.
        Some("attributes") if line.contains("\"uniform-work-group-size\"") => {
            line.replacen(" noinline", " alwaysinline", 1)
        }
        Some("declare") => line.replacen(PRINTF, OUR_PRINTF, 1),
        Some("") => described_printf(line).unwrap_or_else(|| line.into()),
        // LLVM crashes when it describes the calls of PTX.
        _ if line.starts_with('!') => {
            line.replacen(" | DIFlagAllCallsDescribed", "", 1).replacen(" flags: DIFlagAllCallsDescribed,", "", 1)
        }
        _ => line.into(),
    };
    object.lines().map(|line| rewritten(line) + "\n").collect()
}

/// Puts before each argument of a call of `printf` the word that describes it, and a zero after the last.
fn described_printf(line: &str) -> Option<String> {
    let (before, rest) = line.split_once(PRINTF)?;
    let (arguments, after) = split_list(rest)?;
    let described = arguments[1..]
        .iter()
        .map(|argument| format!(", i32 {}, {argument}", printed(argument).map_or(0, PrintedValue::to_word)));
    Some(format!("{before}{OUR_PRINTF}{}{}, i32 0){after}", arguments[0], described.collect::<String>()))
}

/// The items up to the parenthesis that closes their list, and what follows it.
pub fn split_list(text: &str) -> Option<(Vec<&str>, &str)> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, character) in text.char_indices() {
        match character {
            ',' | ')' if depth == 0 => {
                items.push(text[start..index].trim());
                start = index + 1;
                if character == ')' {
                    return Some((items, &text[start..]));
                }
            }
            '(' | '<' | '[' | '{' => depth += 1,
            ')' | '>' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// What an argument is, such as `<4 x float> noundef %7`.
fn printed(argument: &str) -> Option<PrintedValue> {
    let (elements, rest) = match argument.strip_prefix('<').and_then(|vector| vector.split_once(" x ")) {
        Some((count, rest)) => (count.parse().ok()?, rest),
        None => (1, argument),
    };
    let (element_bytes, is_float) = match rest.split([' ', '>']).next()? {
        "float" => (4, true),
        "double" => (8, true),
        "ptr" => (8, false),
        integer => (integer.strip_prefix('i')?.parse::<u8>().ok()? / 8, false),
    };
    Some(PrintedValue { element_bytes, elements, is_float })
}
