//! What is asked of a simulator beyond cycles and counts, and how much of that a long run gets.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use warploom_chip::cpu::Cpu;

use super::launch::{Launch, Wanted};
use crate::profile::{Profile, volume};

const BLOCKS_OF_A_LAUNCH: usize = 20_000;
const BLOCKS_IN_ALL: usize = 400_000;
const WATCHED_OF_A_KERNEL: u32 = 4;
const WATCHED_IN_ALL: u32 = 48;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Wishes {
    /// A launch that has the chip to itself finds no trace of earlier ones.
    pub cold_caches: bool,
    /// When each block ran where, and what one SM's warps did.
    pub timelines: bool,
    /// Each launch is simulated again without each of its flaws.
    pub what_if: bool,
    /// Only a part of a large grid, or of a launch's repetitions, is timed. Launches that are studied are timed whole.
    pub sample: bool,
    /// Each launch is also timed on this.
    pub cpu: Option<Cpu>,
}

impl Wishes {
    pub(super) fn repeats_launches(&self) -> bool {
        self.what_if || self.cpu.is_some()
    }

    /// Gives the reason in place of each result that needs the launch repeated.
    pub(super) fn refuse(&self, profile: &mut Profile, reason: &str) {
        profile.what_if = self.what_if.then(|| Err(reason.into()));
        profile.cpu = self.cpu.as_ref().map(|_| Err(reason.into()));
    }
}

/// What has gone into timelines so far.
#[derive(Default)]
pub(super) struct Spent {
    blocks: usize,
    /// By the kernel's symbol.
    watched: HashMap<String, u32>,
}

impl Spent {
    pub fn grant(&mut self, launch: &Launch) -> Wanted {
        let blocks =
            (volume(launch.inputs.launch.grid) as usize).min(BLOCKS_OF_A_LAUNCH).min(BLOCKS_IN_ALL - self.blocks);
        self.blocks += blocks;
        let has_room = self.watched.values().sum::<u32>() < WATCHED_IN_ALL;
        let watched = self.watched.entry(launch.program.kernel.name.clone()).or_default();
        let warps = has_room && *watched < WATCHED_OF_A_KERNEL;
        *watched += u32::from(warps);
        Wanted { blocks, warps, journal: false }
    }
}
