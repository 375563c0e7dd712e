//! How many passes through the banks a warp's addresses need.

use warploom_chip::timing::Shared;
use warploom_engine::stepping::Accesses;

use crate::program::{Access, Direction};
use crate::sm::scheduler::each;

const WORD_BYTES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Passes {
    pub all: u32,
    /// With no two lanes in one bank.
    pub fewest: u32,
}

/// Which lanes are served by the same reading of a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    /// None: each updates the word in turn.
    None,
    /// Those of a group that name it.
    Word,
    /// Also, two groups go together if each lane's neighbour wants the same as it does.
    Neighbours,
}

/// Of the lanes that go to shared memory.
#[inline]
pub(crate) fn bank_passes(accesses: &Accesses, access: Access, banks: &Shared) -> Passes {
    let sharing = match access.direction {
        Direction::Load | Direction::Copy => Sharing::Neighbours,
        Direction::Store => Sharing::Word,
        _ if access.merges => Sharing::Word,
        _ => Sharing::None,
    };
    passes(&accesses.addresses, accesses.shared & u64::MAX >> (64 - access.lanes), access.bytes, banks, sharing)
}

/// Lanes go in groups that could use each bank once: a warp for words, a quarter for 16 bytes.
#[inline]
pub(super) fn passes(addresses: &[u64; 64], lanes: u64, bytes: u8, banks: &Shared, sharing: Sharing) -> Passes {
    let (row_bytes, piece_bytes) = (banks.banks * banks.bank_bytes, WORD_BYTES.max(bytes.into()));
    let pieces = banks.banks.min(row_bytes >> piece_bytes.ilog2()).max(1);
    let pairs = |distance: usize| {
        each(lanes).all(|lane| lanes >> (lane ^ distance) & 1 == 0 || addresses[lane] == addresses[lane ^ distance])
    };
    let may_double = sharing == Sharing::Neighbours && banks.pairs_lanes && pieces < banks.banks;
    let doubled = may_double && (pairs(1) || pairs(2));
    let (group, mut left) = (pieces << u32::from(doubled), lanes);
    let (piece_shift, row_shift) = (piece_bytes.ilog2(), row_bytes.ilog2());
    let mut passes = Passes { all: 0, fewest: 0 };
    while left != 0 {
        let members = left & (u64::MAX >> (64 - group)) << (left.trailing_zeros() & !(group - 1));
        let place = |lane: usize| {
            let address = addresses[lane] as u32;
            ((address >> piece_shift & (pieces - 1)) as usize % 64, address >> row_shift)
        };
        passes.all += fullest_bank(members, place, sharing != Sharing::None);
        passes.fewest += 1;
        left &= !members;
    }
    passes
}

/// The most rows that one bank has to read. `place` gives a lane's bank and row.
#[inline]
fn fullest_bank(lanes: u64, place: impl Fn(usize) -> (usize, u32), shares: bool) -> u32 {
    let (mut asked, mut rows) = (0u64, [0u32; 64]);
    let is_simple = each(lanes).all(|lane| {
        let (bank, row) = place(lane);
        let is_first = asked >> bank & 1 == 0;
        asked |= 1 << bank;
        is_first | (shares & (std::mem::replace(&mut rows[bank], row) == row))
    });
    if is_simple {
        return 1;
    }
    // For each bank: the lanes that were first to ask it for a row, how many they are, and the highest of those rows.
    let (mut askers, mut counts, mut highest, mut most) = ([0u64; 64], [0u8; 64], [0u32; 64], 1);
    for lane in each(lanes) {
        let (bank, row) = place(lane);
        let is_read = askers[bank] != 0
            && shares
            && (row == highest[bank] || row < highest[bank] && each(askers[bank]).any(|other| place(other).1 == row));
        if !is_read {
            askers[bank] |= 1 << lane;
            highest[bank] = highest[bank].max(row);
            counts[bank] += 1;
            most = most.max(counts[bank].into());
        }
    }
    most
}

#[cfg(test)]
mod tests {
    use warploom_chip::Chip;

    use super::*;

    fn count(chip: &str, bytes: u8, sharing: Sharing, address: impl Fn(u64) -> u64) -> u32 {
        let addresses = std::array::from_fn(|lane| address(lane as u64));
        passes(&addresses, u32::MAX.into(), bytes, &Chip::preset(chip).unwrap().timing.shared, sharing).all
    }

    #[test]
    fn a_stride_conflicts_by_its_common_factor_with_the_banks() {
        for (stride, expected) in [(0, 1), (1, 1), (2, 2), (3, 1), (12, 4), (32, 32), (33, 1)] {
            assert_eq!(count("h100", 4, Sharing::Word, |lane| lane * stride * 4), expected, "stride {stride}");
        }
        assert_eq!(count("h100", 4, Sharing::Word, |lane| (63 - lane) % 4 * 128), 4);
    }

    #[test]
    fn wide_loads_go_by_halves_and_quarters_unless_neighbours_agree() {
        for (bytes, apart, alike) in [(8, 2, 1), (16, 4, 2)] {
            assert_eq!(count("h100", bytes, Sharing::Neighbours, |lane| lane * u64::from(bytes)), apart);
            assert_eq!(count("h100", bytes, Sharing::Neighbours, |_| 64), alike);
        }
    }

    #[test]
    fn older_chips_have_other_banks() {
        assert_eq!(count("g80", 4, Sharing::Word, |lane| lane * 4), 2);
        assert_eq!(count("g80", 4, Sharing::Word, |lane| lane * 64), 32);
        assert_eq!(count("gtx650ti", 8, Sharing::Word, |lane| lane * 8), 1);
        assert_eq!(count("gtx650ti", 4, Sharing::Word, |lane| lane * 8), 1);
    }

    #[test]
    fn updates_of_one_word_take_turns() {
        assert_eq!(count("h100", 4, Sharing::None, |lane| lane / 4 * 4), 4);
    }
}
