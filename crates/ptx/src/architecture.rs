//! Which chips a piece of code is for.

use std::fmt;

use crate::Target;

/// An architecture as compilers name it: `sm_90a` is number 90 with `Reach::Exact`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Architecture {
    pub number: u32,
    pub reach: Reach,
}

/// Ordered so that the most specific code is preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    AllLater,
    Family,
    Exact,
}

impl Architecture {
    pub fn parse(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("sm_").or_else(|| name.strip_prefix("compute_"))?;
        let (digits, reach) = match (rest.strip_suffix('a'), rest.strip_suffix('f')) {
            (Some(digits), _) => (digits, Reach::Exact),
            (_, Some(digits)) => (digits, Reach::Family),
            _ => (rest, Reach::AllLater),
        };
        Some(Self { number: digits.parse().ok().filter(|&number| number >= 10)?, reach })
    }

    pub fn target(self) -> Target {
        Target { major: self.number / 10, minor: self.number % 10 }
    }

    pub fn runs_on(self, chip: Target) -> bool {
        let own = self.target();
        match self.reach {
            Reach::AllLater => own <= chip,
            Reach::Family => own <= chip && own.major == chip.major,
            Reach::Exact => own == chip,
        }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.reach {
            Reach::AllLater => "",
            Reach::Family => "f",
            Reach::Exact => "a",
        };
        write!(f, "sm_{}{suffix}", self.number)
    }
}
