//! The chips that are built in.

use crate::{Chip, Error};

const PRESETS: &[(&str, &str)] = &[("h100", include_str!("../presets/h100.toml"))];

impl Chip {
    /// The preset that is used when none is named.
    pub const DEFAULT: &str = "h100";

    /// The built-in chip of this name, in any letter case.
    pub fn preset(name: &str) -> Result<Self, Error> {
        let found = PRESETS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        Self::from_toml(found.ok_or_else(|| Error::UnknownPreset { name: name.into() })?.1)
    }

    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|(name, _)| *name)
    }
}
