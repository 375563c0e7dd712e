//! The values in a case's rows.

/// A register that a case declares.
pub struct Register<'a> {
    pub ty: &'a str,
    pub name: &'a str,
}

impl Register<'_> {
    /// A predicate travels as a word.
    pub fn width(&self) -> u32 {
        self.ty[1..].parse().unwrap_or(32)
    }
}

pub struct Value<'a> {
    pub text: &'a str,
    pub bits: u64,
    mask: u64,
}

impl<'a> Value<'a> {
    pub fn parse(text: &'a str, register: &Register) -> Option<Self> {
        let number = text.trim_start_matches('~');
        let bits = match (number.strip_prefix("0x"), register.ty) {
            (Some(digits), _) => u64::from_str_radix(&digits.replace('_', ""), 16).ok()?,
            (None, "f32") => number.parse::<f32>().ok()?.to_bits().into(),
            (None, "f64") => number.parse::<f64>().ok()?.to_bits(),
            (None, _) => number.parse::<i128>().ok()? as u64,
        };
        let mask = u64::MAX >> (64 - register.width());
        Some(Self { text, bits: bits & mask, mask })
    }

    /// The register's part of a slot, unless that is this value.
    pub fn mismatch(&self, slot: u64) -> Option<u64> {
        let real =
            |bits: u64| if self.mask == u64::MAX { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
        let got = slot & self.mask;
        let close = self.text.starts_with('~') && (real(got) / real(self.bits) - 1.0).abs() <= 2f64.powi(-19);
        (got != self.bits && !close).then_some(got)
    }
}
