//! What no chip can be. Code that is given a `Chip` may rely on all of this.
//!
//! One `*` in a key stands for any text. A rule about a key that a chip does not have, in an optional table, holds.

use toml::Value;

use self::Rule::{AtMost, Holds, MultipleOf, PowerOfTwo};
use crate::{Chip, Terms};

const KIB: f64 = 1024.0;
const MIB: f64 = KIB * KIB;
const GIB: f64 = KIB * MIB;
/// The C APIs report most figures as an `int`.
const INT: f64 = i32::MAX as f64;
const MOST_TEXT_BYTES: usize = 200;

/// The least and the most of each number, and of each item of a list. The first key that matches decides.
const RANGES: &[(&str, f64, f64)] = &[
    ("capability.major", 1.0, 99.0),
    ("capability.minor", 0.0, 9.0),
    ("sm_count", 1.0, 1024.0),
    ("gpc_count", 1.0, 256.0),
    ("sms_per_tpc", 1.0, 16.0),
    ("warp_width", 32.0, 64.0),
    ("clocks.*", 1.0, 100_000.0),
    ("memory.global_bytes", 16.0 * MIB, 1024.0 * GIB),
    ("memory.bus_bits", 8.0, 65536.0),
    ("memory.controllers", 1.0, 256.0),
    ("memory.l2_bytes", 0.0, GIB),
    ("memory.persisting_l2_bytes", 0.0, GIB),
    ("memory.access_window_bytes", 0.0, INT),
    ("memory.max_pitch_bytes", 1.0, INT),
    ("memory.copy_engines", 0.0, 64.0),
    ("sm.fp64_cores", 0.0, 4096.0),
    ("sm.matrix_units", 0.0, 4096.0),
    ("sm.fp32_cores", 1.0, 4096.0),
    ("sm.partitions", 1.0, 16.0),
    ("sm.max_warps", 1.0, 256.0),
    ("sm.max_blocks", 1.0, 256.0),
    ("sm.barriers", 16.0, 4096.0),
    ("sm.registers", 1024.0, 4.0 * MIB),
    ("sm.register_allocation", 1.0, 4096.0),
    ("sm.shared_allocation_bytes", 1.0, 64.0 * KIB),
    ("sm.shared_carveouts_bytes", 0.0, 16.0 * MIB),
    ("sm.l1_and_shared_bytes", KIB, 16.0 * MIB),
    ("sm.shared_bytes", KIB, 16.0 * MIB),
    ("sm.*", 1.0, 4096.0),
    ("thread.max_registers", 16.0, 1024.0),
    ("thread.max_local_bytes", KIB, 512.0 * KIB),
    ("block.max_threads", 32.0, 1024.0),
    ("block.max_dim", 1.0, 1024.0),
    ("block.max_registers", 1024.0, 4.0 * MIB),
    ("block.reserved_shared_bytes", 0.0, 64.0 * KIB),
    ("block.*", 0.0, 8.0 * MIB),
    ("grid.max_dim", 1.0, INT),
    ("grid.max_parameter_bytes", 1.0, 64.0 * KIB),
    ("cluster.*", 1.0, 16.0),
    ("graphics.*", 0.0, 4096.0),
    ("*alignment_bytes", 1.0, 512.0),
    ("texture.*", 0.0, INT),
    ("surface.*", 0.0, INT),
    ("instruction_set.instruction_bytes", 1.0, 64.0),
    ("instruction_set.address_bits", 32.0, 64.0),
    ("timing.graphics.distributor.max_draws", 1.0, 256.0),
    ("timing.graphics.distributor.latency_cycles", 1.0, 1e6),
    ("timing.graphics.geometry.batches", 1.0, 256.0),
    ("timing.graphics.raster.pixels_per_cycle", 4.0, 4096.0),
    ("timing.graphics.raster.queued_packets", 0.0, 4096.0),
    ("timing.graphics.rop.cache_bytes", 256.0, MIB),
    ("timing.launch.max_kernels", 1.0, 1024.0),
    ("timing.control.barrier_cycles", 1.0, 1e6),
    ("timing.matrix.*_percent", 1.0, 100.0),
    ("timing.issue.interval_cycles", 1.0, 64.0),
    ("timing.issue.*", 1.0, 16.0),
    ("timing.instruction_cache.prefetch_bytes", 0.0, 64.0 * KIB),
    ("timing.instruction_cache.first_level_bytes", 128.0, 4.0 * MIB),
    ("timing.*_cache.size_bytes", 128.0, 4.0 * MIB),
    ("timing.shared.banks", 4.0, 32.0),
    ("timing.shared.bank_bytes", 4.0, 16.0),
    ("timing.*ways", 1.0, 256.0),
    ("timing.*.fill_bytes", 32.0, 128.0),
    ("timing.l1.merged_stores", 0.0, 256.0),
    ("timing.l1.parts", 1.0, 16.0),
    ("timing.l1.reserved_bytes", 0.0, 16.0 * MIB),
    ("timing.texture.cache_bytes", 0.0, 16.0 * MIB),
    ("timing.interconnect.interleave_bytes", 128.0, 64.0 * KIB),
    ("timing.l2.latency_cycles", 1.0, 1e6),
    ("timing.l2.slices", 1.0, 1024.0),
    ("timing.dram.channels", 1.0, 1024.0),
    ("timing.dram.banks", 1.0, 1024.0),
    ("timing.dram.row_bytes", 128.0, MIB),
    ("timing.dram.write_batch_bytes", 32.0, MIB),
    ("timing.dram.bus_percent", 1.0, 100.0),
    ("power.rated_watts", 1.0, 1e6),
    ("power.*", 0.0, 1e6),
    // For the keys that are not named above.
    ("*_cycles", 0.0, 1e6),
    ("*_ns", 0.0, 1e7),
    ("*_percent", 0.0, 100.0),
    ("*_bytes", 1.0, GIB),
    ("*", 0.001, 65536.0),
];

const RELATIONS: &[Rule] = &[
    PowerOfTwo("warp_width"),
    PowerOfTwo("*alignment_bytes"),
    PowerOfTwo("instruction_set.address_bits"),
    PowerOfTwo("timing.shared.bank*"),
    PowerOfTwo("timing.*.fill_bytes"),
    PowerOfTwo("timing.interconnect.interleave_bytes"),
    PowerOfTwo("timing.dram.row_bytes"),
    AtMost("timing.l1.parts", "timing.issue.schedulers"),
    Holds(&["timing.dram.refresh_ns", "timing.dram.refresh_interval_ns"], "must leave a bank half its time", |chip| {
        2.0 * chip.timing.dram.refresh_ns <= chip.timing.dram.refresh_interval_ns
    }),
    Holds(&["memory.l2_bytes", "timing.l2.slices"], "must give each slice 128 bytes, unless there is no L2", |chip| {
        chip.memory.l2_bytes == 0 || chip.memory.l2_bytes >= 128 * chip.timing.l2.slices
    }),
    Holds(&["timing.l2.slices", "timing.l2.partitions"], "must give each partition as many slices", |chip| {
        chip.timing.l2.slices.is_multiple_of(chip.timing.l2.partitions)
    }),
    Holds(&["sm.max_warps", "timing.issue.schedulers"], "must give a scheduler at most 64 warps", |chip| {
        chip.sm.max_warps <= 64 * chip.timing.issue.schedulers
    }),
    Holds(&["terms.warp", "terms.sm", "terms.gpc"], "must have only small letters and blanks", |chip| {
        chip.terms.as_ref().is_none_or(Terms::are_plain_words)
    }),
    MultipleOf("memory.bus_bits", 8),
    MultipleOf("timing.graphics.raster.pixels_per_cycle", 4),
    MultipleOf("block.reserved_shared_bytes", 128),
    AtMost("warp_width", "block.max_threads"),
    AtMost("sm.partitions", "sm.max_warps"),
    AtMost("sm.shared_bytes", "sm.l1_and_shared_bytes"),
    AtMost("block.shared_bytes", "block.shared_opt_in_bytes"),
    AtMost("cluster.portable_blocks", "cluster.max_blocks"),
    Holds(&["sm.shared_carveouts_bytes"], "must list at least one size, in ascending order", |chip| {
        !chip.sm.shared_carveouts_bytes.is_empty() && chip.sm.shared_carveouts_bytes.is_sorted()
    }),
    Holds(&["grid.max_dim"], "cannot be above 65535 along y and z", |chip| {
        chip.grid.max_dim[1..].iter().all(|&blocks| blocks <= 65535)
    }),
    Holds(
        &["sm.registers", "block.max_registers", "sm.partitions", "sm.register_allocation"],
        "must let an SM and a block hold a warp of 16 registers a thread in each partition",
        |chip| chip.max_block_threads(16) > 0,
    ),
];

enum Rule {
    PowerOfTwo(&'static str),
    MultipleOf(&'static str, u64),
    AtMost(&'static str, &'static str),
    /// The keys that it is about, what they must be, and the test. It is asked only once all above it hold.
    Holds(&'static [&'static str], &'static str, fn(&Chip) -> bool),
}

/// The keys that are to blame, and a sentence that says why.
type Broken = (Vec<String>, String);

pub(crate) fn first_broken(chip: &Chip) -> Option<Broken> {
    let values = chip.values();
    let alone = values.iter().find_map(|(key, value)| blame(key, out_of_range(key, value)?));
    alone.or_else(|| RELATIONS.iter().find_map(|rule| rule.broken(chip, &values)))
}

fn blame(key: &str, problem: String) -> Option<Broken> {
    Some((vec![key.into()], format!("`{key}` {problem}")))
}

fn out_of_range(key: &str, value: &Value) -> Option<String> {
    match value {
        Value::Array(items) => items.iter().find_map(|item| out_of_range(key, item)),
        Value::String(text) => (text.is_empty() || text.len() > MOST_TEXT_BYTES || text.contains(char::is_control))
            .then(|| format!("must be 1 to {MOST_TEXT_BYTES} bytes of printable text")),
        _ => {
            let (number, &(_, least, most)) = (number(value)?, RANGES.iter().find(|range| matches(range.0, key))?);
            (!(least..=most).contains(&number)).then(|| format!("is {number}, but must be from {least} to {most}"))
        }
    }
}

impl Rule {
    fn broken(&self, chip: &Chip, values: &[(String, Value)]) -> Option<Broken> {
        let numbers = |pattern| {
            let named = values.iter().filter(move |(key, _)| matches(pattern, key));
            named.filter_map(|(key, value)| Some((key, number(value)?)))
        };
        match *self {
            PowerOfTwo(pattern) => {
                let (key, found) = numbers(pattern).find(|&(_, n)| !(n as u64).is_power_of_two())?;
                blame(key, format!("is {found}, but must be a power of two"))
            }
            MultipleOf(pattern, step) => {
                let (key, found) = numbers(pattern).find(|&(_, n)| !(n as u64).is_multiple_of(step))?;
                blame(key, format!("is {found}, but must be a multiple of {step}"))
            }
            AtMost(pattern, bound) => {
                let (_, most) = numbers(bound).next()?;
                let (key, found) = numbers(pattern).find(|&(_, n)| n > most)?;
                let problem = format!("`{key}` is {found}, but cannot be above `{bound}`, which is {most}");
                Some((vec![key.clone(), bound.into()], problem))
            }
            Holds(keys, requirement, holds) => (!holds(chip)).then(|| {
                (keys.iter().map(|&key| key.into()).collect(), format!("`{}` {requirement}", keys.join("`, `")))
            }),
        }
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|number| number as f64))
}

fn matches(pattern: &str, key: &str) -> bool {
    pattern.split_once('*').map_or(pattern == key, |(start, end)| key.starts_with(start) && key.ends_with(end))
}
