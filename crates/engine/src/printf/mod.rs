//! Formats the output of `printf` in kernels. As on a GPU, the host's C library does each conversion.

mod described;

use std::ffi::{CString, c_int};

pub use described::format_described;

/// CUDA's limit. Further conversions are printed as they stand.
const MAX_ARGUMENTS: u32 = 32;
/// Strings are cut off at this many bytes, and so are widths and precisions.
const MAX_FIELD: usize = 1 << 20;

type Read<'a, E> = dyn FnMut(u64, &mut [u8]) -> Result<(), E> + 'a;

/// The text, and what the device's `printf` returns: the number of arguments used, or -1 for a null format.
pub fn format<E>(format_address: u64, arguments_address: u64, read: &mut Read<E>) -> Result<(Vec<u8>, u32), E> {
    if format_address == 0 {
        return Ok((Vec::new(), u32::MAX));
    }
    let format = string(format_address, MAX_FIELD, read)?;
    let mut arguments = Arguments { start: arguments_address, offset: 0, count: 0, read };
    let (mut text, mut rest) = (Vec::new(), &format[..]);
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        match if byte == b'%' { Conversion::parse(after, false) } else { None } {
            Some((conversion, after)) if conversion.letter == b'%' || arguments.count < MAX_ARGUMENTS => {
                text.extend(conversion.apply(&mut arguments)?);
                rest = after;
            }
            _ => text.push(byte),
        }
    }
    Ok((text, arguments.count))
}

fn string<E>(address: u64, limit: usize, read: &mut Read<E>) -> Result<Vec<u8>, E> {
    let mut bytes = Vec::new();
    while bytes.len() < limit {
        let mut byte = [0];
        read(address.wrapping_add(bytes.len() as u64), &mut byte)?;
        if byte == [0] {
            break;
        }
        bytes.extend(byte);
    }
    Ok(bytes)
}

/// The packed arguments, each aligned to its size.
struct Arguments<'a, 'b, E> {
    start: u64,
    offset: u64,
    count: u32,
    read: &'a mut Read<'b, E>,
}

impl<E> Arguments<'_, '_, E> {
    fn take(&mut self, size: u64) -> Result<u64, E> {
        let (mut bytes, offset) = ([0; 8], self.offset.next_multiple_of(size));
        (self.read)(self.start.wrapping_add(offset), &mut bytes[..size as usize])?;
        (self.offset, self.count) = (offset + size, self.count + 1);
        Ok(u64::from_le_bytes(bytes))
    }

    /// A width or precision, from its digits or from an argument.
    fn amount(&mut self, written: &[u8]) -> Result<c_int, E> {
        let limit = MAX_FIELD as c_int;
        Ok(match written {
            b"*" => (self.take(4)? as c_int).clamp(-limit, limit),
            digits => digits.iter().fold(0, |value, digit| (value * 10 + c_int::from(digit - b'0')).min(limit)),
        })
    }
}

struct Conversion<'a> {
    flags: &'a [u8],
    width: &'a [u8],
    precision: Option<&'a [u8]>,
    size: &'a [u8],
    letter: u8,
}

impl<'a> Conversion<'a> {
    /// Reads what follows a `%`, and gives the text after it too.
    fn parse(text: &'a [u8], has_vectors: bool) -> Option<(Self, &'a [u8])> {
        let span = |text: &'a [u8], of: &[u8]| text.split_at(text.iter().take_while(|byte| of.contains(byte)).count());
        let amount = |text: &'a [u8]| if text.starts_with(b"*") { text.split_at(1) } else { span(text, b"0123456789") };
        let (flags, text) = span(text, b"#0-+ ");
        let (width, text) = amount(text);
        let (precision, text) = text.strip_prefix(b".").map(amount).map_or((None, text), |(it, rest)| (Some(it), rest));
        // The argument itself says how long a vector is.
        let text = text.strip_prefix(b"v").filter(|_| has_vectors).map_or(text, |length| amount(length).1);
        let (size, text) = span(text, b"hlLjzt");
        let (&letter, text) = text.split_first().filter(|(letter, _)| b"%cdiouxXpeEfFgGaAsn".contains(letter))?;
        Some((Self { flags, width, precision, size, letter }, text))
    }

    fn apply<E>(&self, arguments: &mut Arguments<E>) -> Result<Vec<u8>, E> {
        if self.letter == b'%' {
            return Ok(b"%".into());
        }
        let width = arguments.amount(self.width)?;
        let precision = self.precision.map_or(Ok(-1), |written| arguments.amount(written))?;
        let value = match (self.letter, self.size) {
            (b'n', _) => return arguments.take(8).map(|_| Vec::new()),
            (b's', _) => Value::Text(match arguments.take(8)? {
                0 => b"(null)".into(),
                address => string(address, usize::try_from(precision).unwrap_or(MAX_FIELD), arguments.read)?,
            }),
            _ if self.takes_float() => Value::Float(f64::from_bits(arguments.take(8)?)),
            (b'p', _) => Value::Long(arguments.take(8)?),
            (b'c', _) | (_, b"" | b"h" | b"hh") => Value::Int(arguments.take(4)? as c_int),
            _ => Value::Long(arguments.take(8)?),
        };
        Ok(self.show(width, precision, value))
    }

    fn takes_float(&self) -> bool {
        b"eEfFgGaA".contains(&self.letter)
    }

    /// A value of another kind than the letter's prints nothing.
    fn show(&self, width: c_int, precision: c_int, value: Value) -> Vec<u8> {
        macro_rules! print {
            ($size:expr, $value:expr) => {{
                let (format, value) = (terminated([b"%", self.flags, b"*.*", $size, &[self.letter]].concat()), $value);
                // SAFETY: the format is our own, and takes two `int`s and one value of the type that its size and
                // letter name. `snprintf` writes at most `length` bytes.
                printed(|buffer, length| unsafe {
                    libc::snprintf(buffer, length, format.as_ptr(), width, precision, value)
                })
            }};
        }
        let is_integer = b"diouxX".contains(&self.letter);
        match (self.letter, value) {
            (b's', Value::Text(text)) => {
                let text = terminated(text);
                print!(b"", text.as_ptr())
            }
            (b'p', Value::Long(address)) => print!(b"", address as *const u8),
            (b'c', Value::Int(character)) => print!(b"", character),
            (_, Value::Float(number)) if self.takes_float() => print!(b"", number),
            (_, Value::Int(number)) if is_integer && matches!(self.size, b"h" | b"hh") => print!(self.size, number),
            (_, Value::Int(number)) if is_integer => print!(b"", number),
            (_, Value::Long(number)) if is_integer => print!(b"ll", number),
            _ => Vec::new(),
        }
    }
}

enum Value {
    Int(c_int),
    Long(u64),
    Float(f64),
    Text(Vec<u8>),
}

fn terminated(bytes: Vec<u8>) -> CString {
    CString::new(bytes).expect("the bytes come from a C string")
}

/// Asks `snprintf` for the length, and then for the text.
fn printed(snprintf: impl Fn(*mut libc::c_char, usize) -> c_int) -> Vec<u8> {
    let length = usize::try_from(snprintf(std::ptr::null_mut(), 0)).unwrap_or(0);
    let mut text = vec![0u8; length + 1];
    snprintf(text.as_mut_ptr().cast(), text.len());
    text.truncate(length);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: u64 = 0x1000;
    const HELLO: u64 = 0x2000;
    const ARGUMENTS: u64 = 0x3000;

    /// The error is the address that could not be read.
    fn printf(text: &str, words: &[u32]) -> Result<(String, u32), u64> {
        let text = [text.as_bytes(), b"\0"].concat();
        let arguments: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let mut read = |address: u64, into: &mut [u8]| {
            let regions = [(FORMAT, &text[..]), (HELLO, b"hello\0"), (ARGUMENTS, &arguments)];
            let bytes = regions
                .iter()
                .find_map(|(start, bytes)| bytes.get(address.checked_sub(*start)? as usize..)?.get(..into.len()));
            bytes.map(|bytes| into.copy_from_slice(bytes)).ok_or(address)
        };
        format(FORMAT, ARGUMENTS, &mut read).map(|(text, count)| (String::from_utf8(text).unwrap(), count))
    }

    #[test]
    fn arguments_are_aligned_to_their_size() {
        let words = [-7i32 as u32, 0xdead, 0, 0x3ff8_0000, 65, 0xdead, 1, 1, HELLO as u32, 0, 0x1_8000];
        let expected = "-007|1.50|A|4294967297|hel   |-32768|100%";
        assert_eq!(printf("%04d|%.2f|%c|%zu|%-6.3s|%hd|100%%", &words), Ok((expected.into(), 6)));
    }

    #[test]
    fn stars_take_arguments() {
        assert_eq!(printf("%*.*x|", &[-6i32 as u32, 4, 0xab]), Ok(("00ab  |".into(), 3)));
    }

    #[test]
    fn null_pointers_are_not_followed() {
        assert_eq!(printf("%s", &[0, 0]), Ok(("(null)".into(), 1)));
        assert_eq!(format(0, 0, &mut |address, _| Err(address)), Ok((Vec::new(), u32::MAX)));
    }

    #[test]
    fn strange_formats_do_no_harm() {
        assert_eq!(printf("%y %1$d %n%", &[HELLO as u32, 0]), Ok(("%y %1$d %".into(), 1)));
        assert_eq!(printf("%99999999999999d", &[1]).unwrap().0.len(), MAX_FIELD);
        assert_eq!(printf("%s", &[0x9000, 0]), Err(0x9000));
        assert_eq!(printf(&"%d".repeat(33), &[1; 32]), Ok(("1".repeat(32) + "%d", 32)));
    }
}
