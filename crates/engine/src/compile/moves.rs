//! Orders the copies of an edge, which all take place at once.

use rustc_hash::FxHashMap;
use warploom_ir::Class;

use crate::code::{Move, Operand};

/// Returns copies that have the same effect one after another. A cycle goes through the row that `spare` gives.
pub(super) fn sequence(parallel: &[Move], mut spare: impl FnMut(Class) -> Operand) -> Vec<Move> {
    let real = || parallel.iter().copied().filter(|(to, from)| to != from);
    let mut source: FxHashMap<Operand, Operand> = real().collect();
    let mut readers = FxHashMap::<Operand, u32>::default();
    real().for_each(|(_, from)| *readers.entry(from).or_default() += 1);

    let mut ordered = Vec::new();
    for (mut to, _) in real() {
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = source.remove(&to)
        {
            ordered.push((to, from));
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    // Only cycles are left.
    for (first, _) in real() {
        if source.contains_key(&first) {
            let saved = spare(first.class);
            ordered.push((saved, first));
            let mut to = first;
            while let Some(from) = source.remove(&to) {
                ordered.push((to, if from == first { saved } else { from }));
                to = from;
            }
        }
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::Bank;

    #[test]
    fn every_mapping_of_four_rows_keeps_its_meaning() {
        let row = |offset| Operand { bank: Bank::Frame, class: Class::Word, offset };
        for choice in 0..256 {
            let sources = [0, 1, 2, 3].map(|to| choice >> (2 * to) & 3);
            let parallel = [0, 1, 2, 3].map(|to| (row(to), row(sources[to as usize])));
            let mut rows = [0, 1, 2, 3, 4];
            for (to, from) in sequence(&parallel, |_| row(4)) {
                rows[to.offset as usize] = rows[from.offset as usize];
            }
            assert_eq!(rows[..4], sources);
        }
    }
}
