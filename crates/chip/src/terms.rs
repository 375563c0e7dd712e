//! What a maker calls the parts of its chips, where that is not NVIDIA's word.

use serde::{Deserialize, Serialize};

use crate::Chip;

/// Each is a singular noun in lower case, whose plural adds an `s`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub warp: String,
    pub sm: String,
    pub gpc: String,
}

impl Terms {
    pub(crate) fn are_plain_words(&self) -> bool {
        [&self.warp, &self.sm, &self.gpc]
            .iter()
            .all(|term| term.bytes().all(|it| it.is_ascii_lowercase() || it == b' '))
    }

    fn for_word(&self, word: &str) -> Option<String> {
        let (stem, ending) = word.strip_suffix('s').map_or((word, ""), |stem| (stem, "s"));
        let term = match stem {
            "warp" | "Warp" => &self.warp,
            "SM" => &self.sm,
            "GPC" => &self.gpc,
            _ => return None,
        };
        let (first, rest) = term.split_at_checked(1)?;
        Some(format!("{}{rest}{ending}", if stem == "Warp" { first.to_uppercase() } else { first.into() }))
    }
}

impl Chip {
    /// A text of ours with the maker's words for warps, SMs and GPCs. The names of files in it stay as they are.
    pub fn in_own_terms(&self, text: &str) -> String {
        let Some(terms) = &self.terms else { return text.into() };
        let mut said = String::new();
        for piece in text.split_inclusive(|it: char| !it.is_alphanumeric() && !"_./-".contains(it)) {
            let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric());
            let Some(term) = terms.for_word(word) else {
                said += piece;
                continue;
            };
            let before = said.trim_end_matches(' ').rsplit(|it: char| !it.is_alphabetic()).next().unwrap_or_default();
            if ["a", "an", "A", "An"].contains(&before) {
                said.truncate(said.trim_end_matches(' ').len() - before.len() + 1);
                said += if term.starts_with(['a', 'e', 'i', 'o']) { "n " } else { " " };
            }
            said = said + &term + &piece[word.len()..];
        }
        said
    }
}
