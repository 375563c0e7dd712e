//! The chip file: TOML in which each figure is `{ value, unit, source }`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::{Chip, Error};

const FORMAT: i64 = 1;

/// The units that a key may be written in, by the key's suffix, each with its size in the first of them.
const UNITS: &[(&str, &[(&str, i64)])] = &[
    ("_bytes", &[("B", 1), ("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30)]),
    ("_bits", &[("bit", 1)]),
    ("_mhz", &[("MHz", 1)]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Published,
    Measured,
    Estimated,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Provenance {
    /// The unit of the `Chip` field, whichever multiple of it the file used.
    pub unit: String,
    pub source: Source,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Figure {
    value: Value,
    unit: String,
    source: Source,
}

impl Chip {
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        let mut table: Table = text.parse()?;
        if table.remove("format") != Some(Value::Integer(FORMAT)) {
            return Err(key_error("format", format!("must be {FORMAT}")));
        }
        let mut provenance = BTreeMap::new();
        unwrap_figures(&mut table, "", &mut provenance)?;
        Ok(Self { provenance, ..table.try_into()? })
    }
}

/// Replaces each figure by its plain value, and notes where it came from.
fn unwrap_figures(table: &mut Table, prefix: &str, notes: &mut BTreeMap<String, Provenance>) -> Result<(), Error> {
    for (name, entry) in table.iter_mut() {
        let key = format!("{prefix}{name}");
        let Value::Table(inner) = entry else { continue };
        if !inner.contains_key("value") {
            unwrap_figures(inner, &format!("{key}."), notes)?;
            continue;
        }
        let Figure { mut value, unit, source } =
            std::mem::take(inner).try_into().map_err(|error| key_error(&key, format!("is no figure: {error}")))?;
        let (unit, factor) = base_unit(&key, unit)?;
        scale(&mut value, factor).ok_or_else(|| key_error(&key, "is too large".into()))?;
        *entry = value;
        notes.insert(key, Provenance { unit, source });
    }
    Ok(())
}

fn base_unit(key: &str, unit: String) -> Result<(String, i64), Error> {
    let Some((_, allowed)) = UNITS.iter().find(|(suffix, _)| key.ends_with(suffix)) else { return Ok((unit, 1)) };
    match allowed.iter().find(|(name, _)| *name == unit) {
        Some(&(_, factor)) => Ok((allowed[0].0.into(), factor)),
        None => {
            let names: Vec<_> = allowed.iter().map(|(name, _)| *name).collect();
            Err(key_error(key, format!("is in `{unit}`, but takes {}", names.join(", "))))
        }
    }
}

fn scale(value: &mut Value, factor: i64) -> Option<()> {
    match value {
        Value::Integer(number) => *number = number.checked_mul(factor)?,
        Value::Array(items) => items.iter_mut().try_for_each(|item| scale(item, factor))?,
        _ => {}
    }
    Some(())
}

fn key_error(key: &str, problem: String) -> Error {
    Error::Key { key: key.into(), problem }
}
