//! From a sample's counts to the grid's.

use enum_map::EnumMap;

use super::pace::Stretch;
use crate::profile::{Count, State, Tally};

/// These depend on what the L2 holds, so the first waves have others than the rest.
const SETTLING: [Count; 7] = {
    use Count::*;
    [L2Requests, L2Sectors, L2SectorHits, FarSectors, DramReadBytes, DramActivations, AtomicWaitCycles]
};

/// The grid has `factor` times the clusters of `sample`. What has not been timed is so many times the steady stretch.
pub(super) fn scale(tallies: &mut [Tally], factor: f64, sample: Stretch, (steady, times): (Stretch, f64)) {
    let settled = |in_steady: f64, in_sample: f64| 1.0 + times * in_steady / in_sample.max(1.0);
    let factors = EnumMap::from_fn(|count| {
        if SETTLING.contains(&count) { settled(steady.count(count), sample.count(count)) } else { factor }
    });
    let state_factors = EnumMap::from_fn(|state| {
        if state == State::Selected { factor } else { settled(steady.state(state), sample.state(state)) }
    });
    // What a cache has written back so far says little, but what has become dirty in it does.
    let (room, new_lines) = (sample.1.turnover.dirty_room as f64, sample.new_lines() + times * steady.new_lines());
    let written = factor * sample.dirtied_bytes() * (1.0 - room / new_lines.max(1.0)).max(0.0);
    for Tally { counts, states } in tallies {
        let share_of_writes =
            counts[Count::CrossbarWriteSectors] as f64 / sample.count(Count::CrossbarWriteSectors).max(1.0);
        counts.iter_mut().for_each(|(count, value)| *value = (*value as f64 * factors[count]).round() as u64);
        states.iter_mut().for_each(|(state, value)| *value = (*value as f64 * state_factors[state]).round() as u64);
        counts[Count::L2SectorHits] = counts[Count::L2SectorHits].min(counts[Count::L2Sectors]);
        if room > 0.0 {
            counts[Count::DramWriteBytes] = (share_of_writes * written) as u64;
        }
    }
}
