//! For how long a launch keeps each part of the chip busy.

use enum_map::{EnumMap, enum_map};
use warploom_chip::Chip;

use crate::Program;
use crate::address::SECTOR_BYTES;
use crate::memory::Updates;
use crate::profile::{Count, Part, Profile, State, Tally};
use crate::program::{Action, UNITS, Unit};
use crate::server::Busy;

/// The lines that atomics update are told apart by a hash of so many bits.
const LINE_HASH_BITS: u32 = 12;

/// What depends on addresses, and so cannot be worked out from the counts.
#[derive(Default)]
pub(crate) struct Load {
    accesses: [Busy; UNITS.len()],
    /// In cycles. Empty until there is an atomic.
    updates_by_line: Vec<f64>,
}

impl Load {
    #[inline]
    pub fn note_access(&mut self, unit: Unit, busy: Busy) {
        self.accesses[unit as usize] = self.accesses[unit as usize].plus(busy);
    }

    pub fn add_accesses(&mut self, other: &Self) {
        self.accesses.iter_mut().zip(other.accesses).for_each(|(own, other)| *own = own.plus(other));
    }

    pub fn scale(&mut self, factor: f64) {
        self.accesses = self.accesses.map(|busy| Busy::of(busy.exact_cycles() * factor));
        self.updates_by_line.iter_mut().for_each(|cycles| *cycles *= factor);
    }

    pub fn note_atomic(&mut self, chip: &Chip, line: u64, Updates { repeats, float }: Updates) {
        let atomics = &chip.timing.atomics;
        self.updates_by_line.resize(1 << LINE_HASH_BITS, 0.0);
        self.updates_by_line[(line.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - LINE_HASH_BITS)) as usize] +=
            f64::from(repeats) * if float { atomics.float_repeat_cycles } else { atomics.repeat_cycles };
    }

    /// `profile` has its total.
    pub fn by_part(&self, chip: &Chip, program: &Program, tallies: &[Tally], profile: &Profile) -> EnumMap<Part, u64> {
        let (timing, sms) = (&chip.timing, f64::from(chip.sm_count));
        let mut units = self.accesses;
        for (instruction, tally) in program.instructions.iter().zip(tallies) {
            if matches!(
                instruction.action,
                Action::Compute | Action::Barrier | Action::Product(_) | Action::Attribute(_)
            ) {
                let unit = &mut units[instruction.cost.unit as usize];
                *unit = unit.plus(instruction.cost.busy.times(tally.counts[Count::Instructions]));
            }
        }
        let unit = |unit: Unit| {
            let in_each_sm = if unit.is_pooled(chip) { 1 } else { timing.issue.schedulers };
            units[unit as usize].exact_cycles() / f64::from(in_each_sm) / sms
        };
        let (mut shared, mut l1) = (unit(Unit::Shared), unit(Unit::Global));
        if timing.l1.uses_shared_banks {
            (shared, l1) = if shared > l1 { (shared + l1, l1) } else { (shared, shared + l1) };
        }

        let turns = profile.total.states[State::Selected] as f64;
        let cycles = enum_map! {
            Part::Issue => turns * f64::from(timing.issue.interval_cycles) / f64::from(timing.issue.schedulers) / sms,
            Part::Fp32 => unit(Unit::Fp32),
            Part::Fp64 => unit(Unit::Fp64),
            Part::Integer => most([Unit::Logic, Unit::Multiply, Unit::Uniform].map(unit)),
            Part::Special => unit(Unit::Special),
            Part::Matrix => unit(Unit::Matrix),
            Part::Attributes => most([Unit::Import, Unit::Export].map(unit)),
            Part::Barriers => unit(Unit::Barrier),
            Part::SharedMemory => shared,
            Part::L1 => l1,
            Part::Texture => unit(Unit::Texture),
            Part::Constants => unit(Unit::Constant),
            Part::Atomics => most(self.updates_by_line.iter().copied()),
            Part::Crossbar | Part::L2 | Part::Dram | Part::Pcie => 0.0,
            Part::BlockScheduler => chip.cycles_in(profile.block_count() as f64 * timing.launch.block_interval_ns),
        };
        let mut cycles = cycles.map(|_, cycles: f64| cycles.round() as u64);
        cycles.extend(memory_load(chip, &profile.total));
        cycles
    }
}

/// For the parts beyond the SMs.
pub(crate) fn memory_load(chip: &Chip, total: &Tally) -> [(Part, u64); 4] {
    let (timing, sms) = (&chip.timing, f64::from(chip.sm_count));
    let count = |count| total.counts[count] as f64;
    let bytes = |sectors| count(sectors) * SECTOR_BYTES as f64;
    let (links, l2, dram) = (&timing.interconnect, &timing.l2, &timing.dram);
    let (read, written) = (bytes(Count::CrossbarReadSectors), bytes(Count::CrossbarWriteSectors));
    let crossbar = most([
        count(Count::CrossbarRequests) * links.request_cycles / sms,
        read / links.sm_read_per_cycle / sms,
        written / links.sm_write_per_cycle / sms,
        read.max(written + bytes(Count::ExportedSectors)) / links.gpc_per_cycle / f64::from(chip.gpc_count),
    ]);
    let l2 = most([
        count(Count::L2Requests) * l2.request_cycles / f64::from(l2.slices),
        bytes(Count::L2Sectors) / l2.slice_per_cycle / f64::from(l2.slices),
        bytes(Count::FarSectors) / l2.far_per_cycle / f64::from(l2.partitions),
    ]);
    let dram = chip.cycles_in(most([
        (count(Count::DramReadBytes) + count(Count::DramWriteBytes)) / chip.peak_gigabytes_per_second(),
        count(Count::DramActivations) * dram.activate_ns / f64::from(dram.channels),
    ]));
    let pcie = chip.cycles_in(bytes(Count::HostSectors) / timing.host.pcie_gbps);
    [(Part::Crossbar, crossbar), (Part::L2, l2), (Part::Dram, dram), (Part::Pcie, pcie)]
        .map(|(part, cycles)| (part, cycles.round() as u64))
}

fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}
