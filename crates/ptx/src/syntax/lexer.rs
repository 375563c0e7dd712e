//! Splits text into tokens.

use memchr::{memchr, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Name(&'a str),
    /// A directive or a modifier, without its dot.
    Dot(&'a str),
    Number(&'a str),
    /// What stands between the quotes.
    String(&'a str),
    Mark(&'a str),
    /// Describes text that is no token.
    Bad(&'static str),
    End,
}

const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

const WORD_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = is_word_byte(byte as u8);
        byte += 1;
    }
    table
};

/// The first token at or after `from`, with its start and end.
pub fn token(text: &str, from: usize) -> (Token<'_>, usize, usize) {
    let bytes = text.as_bytes();
    let start = skip_blanks(bytes, from);
    let word_at = |at: usize| bytes.get(at).copied().is_some_and(is_word_byte);
    let spanning = |make: fn(_) -> _, end: usize| (make(&text[start..end]), start, end);
    let bad = |what| (Token::Bad(what), start, bytes.len());
    match bytes[start..] {
        [] => (Token::End, start, start),
        [b'0'..=b'9', ..] => spanning(Token::Number, number_end(bytes, start)),
        [first, ..] if is_word_byte(first) || first == b'%' && word_at(start + 1) => {
            spanning(Token::Name, word_end(bytes, start + 1))
        }
        [b'.', second, ..] if is_word_byte(second) => {
            // `.5` is a number, and `.2d` a modifier.
            let end = if second.is_ascii_digit() { number_end(bytes, start) } else { start };
            if end > start && text[start..end].parse::<f64>().is_ok() {
                return spanning(Token::Number, end);
            }
            let mut end = word_end(bytes, start + 1);
            while bytes[end..].starts_with(b"::") && word_at(end + 2) {
                end = word_end(bytes, end + 2);
            }
            (Token::Dot(&text[start + 1..end]), start, end)
        }
        [b'"', ..] => match string_end(bytes, start + 1) {
            Some(end) if bytes[end] == b'"' => (Token::String(&text[start + 1..end]), start, end + 1),
            _ => bad("a string with no closing quote"),
        },
        [b'/', b'*', ..] => bad("a comment with no end"),
        [b'#', ..] => bad("a preprocessor line; run the text through `cpp` first"),
        [b'<', b'<' | b'=', ..]
        | [b'>', b'>' | b'=', ..]
        | [b'=' | b'!', b'=', ..]
        | [b'&', b'&', ..]
        | [b'|', b'|', ..] => spanning(Token::Mark, start + 2),
        [first, ..] if first.is_ascii_punctuation() => spanning(Token::Mark, start + 1),
        _ => bad("a character that PTX does not use"),
    }
}

/// Stops at a comment that has no end.
fn skip_blanks(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match &bytes[at..] {
            [b' ' | b'\t'..=b'\r', ..] => at += 1,
            [b'/', b'/', rest @ ..] => at += 2 + memchr(b'\n', rest).unwrap_or(rest.len()),
            // The line markers that a preprocessor leaves.
            rest @ ([b'#', b' ', b'0'..=b'9', ..] | [b'#', b'l', b'i', b'n', b'e', ..]) => {
                at += memchr(b'\n', rest).unwrap_or(rest.len());
            }
            [b'/', b'*', rest @ ..] => match memmem::find(rest, b"*/") {
                Some(length) => at += length + 4,
                None => return at,
            },
            _ => return at,
        }
    }
}

fn word_end(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() && WORD_BYTES[usize::from(bytes[at])] {
        at += 1;
    }
    at
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let mut end = word_end(bytes, start);
    if let [b'0', b'x' | b'X' | b'f' | b'F' | b'd' | b'D', ..] = bytes[start..] {
        return end;
    }
    if bytes.get(end) == Some(&b'.') && bytes[start..end].iter().all(u8::is_ascii_digit) {
        end = word_end(bytes, end + 1);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end - 1..] {
        end = word_end(bytes, end + 1);
    }
    end
}

/// The first line break, or quote that is not escaped.
fn string_end(bytes: &[u8], from: usize) -> Option<usize> {
    let is_escaped = |at: usize| bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    let mut ends = memchr::memchr2_iter(b'"', b'\n', &bytes[from..]).map(|length| from + length);
    ends.find(|&end| bytes[end] == b'\n' || !is_escaped(end))
}
