//! Lists of names and values that end with a zero.

use super::prelude::*;

/// As the program gave them, with the zero; or empty if it gave none.
#[derive(Default)]
pub struct Properties(Vec<u64>);

impl Properties {
    /// `refusal` is the code for a name that is not among the `known` or that comes twice.
    pub fn read(list: &List<u64>, known: &[u64], refusal: cl_int) -> Result<Self> {
        let mut read = Self::default();
        while !list.is_null() {
            let name = list.items(read.0.len() + 1)?[read.0.len()];
            if name == 0 {
                read.0.push(0);
                break;
            }
            refusal.unless(known.contains(&name) && read.get(name).is_none())?;
            read.0 = list.items(read.0.len() + 2)?.to_vec();
        }
        Ok(read)
    }

    pub fn get(&self, name: impl Into<u64>) -> Option<u64> {
        let name = name.into();
        self.0.chunks_exact(2).find(|pair| pair[0] == name).map(|pair| pair[1])
    }

    pub fn answer(&self) -> Answer {
        Answer::list(self.0.iter().copied())
    }
}
