//! LLVM writes a vector of three into a variable's first value without its padding, which shifts all that follows.

const TRIPLE: &str = "<3 x ";

/// Declares the variables with vectors of four. Code keeps its own types, so each structure gets a padded twin.
pub fn with_padded_variables(object: &str) -> String {
    let is_structure = |line: &str| line.starts_with('%') && line.contains(" = type ");
    if !object.lines().any(|line| (line.starts_with('@') || is_structure(line)) && line.contains(TRIPLE)) {
        return object.into();
    }
    let rewritten = |line: &str| {
        // Every other part is the text of a string.
        let parts =
            line.split('"').enumerate().map(|(place, part)| if place % 2 == 0 { padded(part) } else { part.into() });
        match line {
            _ if is_structure(line) && !line.starts_with("%\"") => {
                format!("{line}\n{}\n", Vec::from_iter(parts).join("\""))
            }
            _ if line.starts_with('@') => Vec::from_iter(parts).join("\"") + "\n",
            _ => format!("{line}\n"),
        }
    };
    object.lines().map(rewritten).collect()
}

fn padded(text: &str) -> String {
    let mut pieces = text.split(TRIPLE);
    let mut widened = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        widened += "<4 x ";
        match piece
            .split_once('>')
            .and_then(|(element, rest)| Some((element, rest.strip_prefix(" <")?.split_once('>')?)))
        {
            Some((element, (values, rest))) => {
                widened += &format!("{element}> <{values}, {element} zeroinitializer>{rest}")
            }
            None => widened += piece,
        }
    }
    let mut names = widened.split('%');
    let start = String::from(names.next().unwrap_or_default());
    names.fold(start, |text, name| text + if name.is_empty() { "%" } else { "%padded." } + name)
}
