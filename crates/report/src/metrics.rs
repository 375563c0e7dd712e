//! Nsight Compute's metrics, in its base units: cycles, nanoseconds, hertz, bytes and percent.

use warploom_chip::BlockNeeds;
use warploom_timing::profile::Count::{self, *};
use warploom_timing::profile::{State, Tally};

use crate::Launch;
use crate::words::ratio;

type Metric = (&'static str, fn(&Launch) -> f64);

const METRICS: &[Metric] = &[
    ("gpc__cycles_elapsed.max", |l| l.profile.cycles as f64),
    ("sm__cycles_active.avg", |l| l.active_cycles() / f64::from(l.chip.sm_count)),
    ("gpu__time_duration.sum", |l| l.nanoseconds()),
    ("gpc__cycles_elapsed.avg.per_second", |l| f64::from(l.chip.clocks.core_mhz) * 1e6),
    ("launch__registers_per_thread", |l| l.profile.resources.registers_per_thread.into()),
    ("launch__shared_mem_per_block_static", |l| l.profile.resources.static_shared_bytes.into()),
    ("launch__shared_mem_per_block_dynamic", |l| l.profile.resources.dynamic_shared_bytes.into()),
    ("launch__shared_mem_per_block_driver", |l| l.chip.block.reserved_shared_bytes.into()),
    ("launch__shared_mem_config_size", |l| l.profile.resources.carveout_bytes.into()),
    ("launch__occupancy_limit_blocks", |l| l.chip.sm.max_blocks.into()),
    ("launch__occupancy_limit_registers", |l| {
        l.limit(l.chip.blocks_by_registers(l.warps_per_block(), l.profile.resources.registers_per_thread))
    }),
    ("launch__occupancy_limit_shared_mem", |l| l.limit(l.blocks_by_shared_memory())),
    ("launch__occupancy_limit_warps", |l| (l.chip.sm.max_warps / l.warps_per_block()).into()),
    ("launch__occupancy_limit_barriers", |l| l.limit(l.chip.blocks_by_barriers(l.profile.resources.barriers))),
    ("launch__waves_per_multiprocessor", |l| l.waves()),
    ("sm__maximum_warps_per_active_cycle_pct", |l| 100.0 * l.occupancy()),
    ("sm__warps_active.avg.pct_of_peak_sustained_active", |l| l.percent_of_peak(l.warp_cycles(), l.chip.sm.max_warps)),
    ("smsp__issue_active.avg.pct_of_peak_sustained_active", |l| {
        l.percent_of_peak(l.cycles_in(State::Selected), l.chip.sm.partitions)
    }),
    ("smsp__inst_executed.sum", |l| l.count(Instructions)),
    ("smsp__thread_inst_executed.sum", |l| l.count(ThreadInstructions)),
    ("smsp__thread_inst_executed_pred_on.sum", |l| l.count(EnabledThreadInstructions)),
    ("l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", |l| l.count(GlobalLoadRequests)),
    ("l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", |l| l.count(GlobalStoreRequests)),
    ("l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum", |l| l.count(GlobalAtomicRequests)),
    ("l1tex__t_requests_pipe_lsu_mem_global_op_red.sum", |l| l.count(GlobalReductionRequests)),
    ("l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum", |l| l.count(LocalLoadRequests)),
    ("l1tex__t_requests_pipe_lsu_mem_local_op_st.sum", |l| l.count(LocalStoreRequests)),
    ("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", |l| l.count(GlobalLoadSectors)),
    ("l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", |l| l.count(GlobalStoreSectors)),
    ("l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum", |l| l.count(GlobalAtomicSectors)),
    ("l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum", |l| l.count(GlobalReductionSectors)),
    ("l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", |l| l.count(LocalLoadSectors)),
    ("l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", |l| l.count(LocalStoreSectors)),
    ("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", |l| l.count(SharedLoadWavefronts)),
    ("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", |l| l.count(SharedLoadConflicts)),
    ("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", |l| l.count(SharedStoreWavefronts)),
    ("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum", |l| l.count(SharedStoreConflicts)),
    ("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum", |l| l.count(SharedAtomicWavefronts)),
    ("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_atom.sum", |l| l.count(SharedAtomicConflicts)),
    ("smsp__inst_executed_op_shared_ld.sum", |l| l.count(SharedLoadRequests)),
    ("smsp__inst_executed_op_shared_st.sum", |l| l.count(SharedStoreRequests)),
    ("l1tex__t_sector_hit_rate.pct", |l| 100.0 * ratio(l.count(L1SectorHits), l.l1_sectors())),
    ("lts__t_sector_hit_rate.pct", |l| 100.0 * ratio(l.count(L2SectorHits), l.count(L2Sectors))),
    ("lts__t_sectors.sum", |l| l.count(L2Sectors)),
    ("lts__t_sectors_srcunit_tex_op_read.sum", |l| l.count(L2ReadSectors)),
    ("lts__t_sectors_srcunit_tex_op_write.sum", |l| l.count(L2WriteSectors)),
    ("dram__bytes_read.sum", |l| l.count(DramReadBytes)),
    ("dram__bytes_write.sum", |l| l.dram_written()),
    ("smsp__average_warp_latency_per_inst_issued.ratio", |l| ratio(l.warp_cycles(), l.count(Instructions))),
];

/// These follow the stalls, since a column keeps its place.
const LATER_METRICS: &[Metric] = &[("sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active", |l| {
    100.0
        * ratio(
            l.count(MatrixHalfFlops) * f64::from(l.chip.clocks.core_mhz * l.chip.sm_count) / 1e3,
            l.active_cycles() * l.chip.peak_matrix_gflops(),
        )
})];

const L1_SECTORS: [Count; 7] = [
    GlobalLoadSectors,
    GlobalStoreSectors,
    GlobalAtomicSectors,
    GlobalReductionSectors,
    LocalLoadSectors,
    LocalStoreSectors,
    TextureSectors,
];

/// Each gives the warps in that state for each cycle in which a scheduler issues.
const STALLS: [(&str, State); 18] = [
    ("barrier", State::Barrier),
    ("branch_resolving", State::BranchResolving),
    ("dispatch_stall", State::DispatchStall),
    ("drain", State::Drain),
    ("imc_miss", State::ImcMiss),
    ("lg_throttle", State::LgThrottle),
    ("long_scoreboard", State::LongScoreboard),
    ("math_pipe_throttle", State::MathPipeThrottle),
    ("membar", State::Membar),
    ("mio_throttle", State::MioThrottle),
    ("misc", State::Misc),
    ("no_instruction", State::NoInstruction),
    ("not_selected", State::NotSelected),
    ("selected", State::Selected),
    ("short_scoreboard", State::ShortScoreboard),
    ("tex_throttle", State::TexThrottle),
    ("wait", State::Wait),
    ("sleeping", State::Sleeping),
];

pub fn metric_names() -> impl Iterator<Item = String> {
    let stalls = STALLS.map(|(reason, _)| format!("smsp__average_warps_issue_stalled_{reason}_per_issue_active.ratio"));
    METRICS.iter().map(|&(name, _)| name.into()).chain(stalls).chain(LATER_METRICS.iter().map(|&(name, _)| name.into()))
}

impl Launch<'_> {
    /// In the order of [`metric_names`].
    pub fn metrics(&self) -> impl Iterator<Item = f64> {
        let stalls = STALLS.map(|(_, state)| ratio(self.cycles_in(state), self.cycles_in(State::Selected)));
        METRICS
            .iter()
            .map(|(_, value)| value(self))
            .chain(stalls)
            .chain(LATER_METRICS.iter().map(|(_, value)| value(self)))
    }

    pub fn nanoseconds(&self) -> f64 {
        self.profile.cycles as f64 * 1e3 / f64::from(self.chip.clocks.core_mhz)
    }

    /// The grid's blocks over those that the chip holds at once.
    pub(crate) fn waves(&self) -> f64 {
        ratio(self.profile.block_count() as f64, self.profile.wave(self.chip) as f64)
    }

    /// The share of an SM's warps that it can have.
    pub(crate) fn occupancy(&self) -> f64 {
        let warps = f64::from(self.profile.resources.blocks_per_sm) * f64::from(self.warps_per_block());
        warps / f64::from(self.chip.sm.max_warps)
    }

    pub(crate) fn l1_sectors(&self) -> f64 {
        self.sum(&L1_SECTORS)
    }

    /// With the tiles that a draw leaves dirty in the L2, and without those that are written back for earlier draws.
    pub(crate) fn dram_written(&self) -> f64 {
        (self.sum(&[DramWriteBytes, DramOwedBytes]) - self.count(DramPaidBytes)).max(0.0)
    }

    pub(crate) fn sum(&self, counts: &[Count]) -> f64 {
        counts.iter().map(|&count| self.count(count)).sum()
    }

    pub(crate) fn active_cycles(&self) -> f64 {
        self.profile.active_cycles.iter().map(|&cycles| cycles as f64).sum()
    }

    pub(crate) fn count(&self, count: Count) -> f64 {
        self.profile.total.counts[count] as f64
    }

    pub(crate) fn cycles_in(&self, state: State) -> f64 {
        self.profile.total.states[state] as f64
    }

    pub(crate) fn warp_cycles(&self) -> f64 {
        self.profile.total.warp_cycles() as f64
    }

    /// The cycles by which lines are ranked. The SMs are mostly full of a shader's warps, of which the youngest wait their
    /// turn at whatever line comes first, so that wait is left out.
    pub(crate) fn heat(&self, tally: &Tally) -> f64 {
        let queued = if self.profile.draw.is_some() { tally.states[State::NotSelected] } else { 0 };
        (tally.warp_cycles() - queued) as f64
    }

    pub(crate) fn percent_of_peak(&self, total: f64, most_per_sm_cycle: u32) -> f64 {
        100.0 * ratio(total, self.active_cycles() * f64::from(most_per_sm_cycle))
    }

    pub(crate) fn warps_per_block(&self) -> u32 {
        self.profile.block.iter().product::<u32>().div_ceil(self.chip.warp_width)
    }

    /// In the carve-out that the launch was given, not in the largest.
    fn blocks_by_shared_memory(&self) -> u32 {
        let resources = &self.profile.resources;
        let shared_bytes = u64::from(resources.static_shared_bytes) + u64::from(resources.dynamic_shared_bytes);
        let allocated = self.chip.allocated_shared_bytes(&BlockNeeds { shared_bytes, ..BlockNeeds::default() });
        resources.carveout_bytes.checked_div(allocated as u32).unwrap_or(u32::MAX)
    }

    /// A resource that is not used at all allows as many blocks as an SM can have.
    fn limit(&self, blocks: u32) -> f64 {
        if blocks == u32::MAX { self.chip.sm.max_blocks } else { blocks }.into()
    }
}
