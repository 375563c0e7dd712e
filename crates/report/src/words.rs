//! Figures and users' text, as they are shown.

/// A library's kernels have names of thousands of characters, which only files give in full.
pub const LONGEST_NAME: usize = 60;

/// Like `32x32x1`.
pub fn size([x, y, z]: [u32; 3]) -> String {
    format!("{x}x{y}x{z}")
}

/// A user's text, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

pub fn shortened(name: &str, longest: usize) -> String {
    let name = printable(name);
    match name.char_indices().nth(longest) {
        Some((end, _)) => format!("{}...", &name[..end]),
        None => name,
    }
}

pub fn duration(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms")];
    let (size, unit) = units.into_iter().find(|&(size, _)| nanoseconds >= size).unwrap_or((1e3, "us"));
    format!("{:.2} {unit}", nanoseconds / size)
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// With three digits, or as a whole number.
pub fn figure(value: f64) -> String {
    // What would be rounded up to the next power of ten counts as that.
    let decimals = if value == 0.0 { 0.0 } else { (2.0 - (1.0005 * value.abs()).log10().floor()).clamp(0.0, 4.0) };
    format!("{value:.*}", decimals as usize)
}

pub fn energy(joules: f64) -> String {
    let units = [(1.0, "J"), (1e-3, "mJ")];
    let (size, unit) = units.into_iter().find(|&(size, _)| joules >= size).unwrap_or((1e-6, "uJ"));
    format!("{} {unit}", figure(joules / size))
}

pub fn bytes(count: f64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    units
        .into_iter()
        .find(|&(size, _)| count >= size)
        .map_or(format!("{count:.0} B"), |(size, unit)| format!("{} {unit}", figure(count / size)))
}

/// Like `1 block` and `2 launches`.
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    let ending = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}

/// A ratio of nothing is 0.
pub fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}
