//! Every row function, on every path that the host has, against the meaning of its operation.

use std::collections::HashSet;

use warploom_ir::Class;
use warploom_ir::op::Alu;

use super::row::Aligned;
use super::{LANES, Path, RowFn, specialised};
use crate::evaluate;
use crate::samples::{Operands, operations};

/// Room for a row of any class.
struct Storage(Aligned<u64>);

impl Storage {
    fn random(class: Class, operands: &mut Operands) -> Self {
        let mut word = || match class {
            Class::Pred => operands.any(),
            Class::Word => operands.of(class) << 32 | operands.of(class),
            Class::Wide => operands.of(class),
        };
        Self(Aligned(std::array::from_fn(|_| word())))
    }

    /// All of the storage, cut into values of the class.
    fn values(&self, class: Class) -> Vec<u64> {
        let (width, words) = match class {
            Class::Pred => (1, &self.0.0[..1]),
            Class::Word => (32, &self.0.0[..]),
            Class::Wide => (64, &self.0.0[..]),
        };
        words
            .iter()
            .flat_map(|word| (0..64).step_by(width).map(move |at| word << (64 - width - at) >> (64 - width)))
            .collect()
    }
}

fn check(op: Alu, function: RowFn, path: Path, round: usize, operands: &mut Operands) {
    let (classes, result) = op.signature();
    let mut rows: Vec<_> = classes.iter().chain([&result]).map(|&class| Storage::random(class, operands)).collect();
    // The result goes to its own row, and in turn to that of each operand that could share one with it.
    let out = Some(round % 4).filter(|&index| classes.get(index) == Some(&result)).unwrap_or(classes.len());
    let mask = [u32::MAX, u32::MAX, operands.any() as u32, 1 << (round % LANES), 0][round % 5];

    let inputs: Vec<_> = rows.iter().zip(&classes).map(|(row, &class)| row.values(class)).collect();
    let args = |lane: usize| std::array::from_fn(|index| inputs.get(index).map_or(0, |values| values[lane]));
    let mut expected = rows[out].values(result);
    for lane in (0..LANES).filter(|lane| mask >> lane & 1 != 0) {
        expected[lane] = evaluate(op, args(lane));
    }

    let pointers: Vec<*mut u8> = rows.iter_mut().map(|row| (&raw mut row.0).cast()).collect();
    let [a, b, c] = [0, 1, 2].map(|index| if index < classes.len() { pointers[index] } else { std::ptr::null_mut() });
    // SAFETY: the path is available, and the rows are of the operation's classes.
    unsafe { function(pointers[out], a, b, c, mask) };
    for (lane, (got, expected)) in rows[out].values(result).into_iter().zip(expected).enumerate() {
        assert_eq!(got, expected, "{op:?} on {path:?}, lane {lane} of {mask:#x}, of {:x?}", args(lane % LANES));
    }
}

#[test]
fn rows_match_the_meaning_of_each_lane() {
    let mut operands = Operands::new();
    let common: Vec<_> = operations().into_iter().filter(|&op| specialised(op, Path::Portable).is_some()).collect();
    assert!(common.len() > 300);
    let mut seen = HashSet::new();
    for path in Path::available() {
        for &op in &common {
            let function = specialised(op, path).expect("every path has the same operations");
            // Many spellings share a function, and need only show that it is the right one.
            for round in 0..if seen.insert(function as usize) { 60 } else { 1 } {
                check(op, function, path, round, &mut operands);
            }
        }
    }
}
