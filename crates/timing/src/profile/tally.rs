//! What is counted for each instruction.

use enum_map::{Enum, EnumMap};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Each cycle of each resident warp is in exactly one of these, so their sum is the warp-cycles.
    #[serde(with = "super::sparse")]
    pub states: EnumMap<State, u64>,
    #[serde(with = "super::sparse")]
    pub counts: EnumMap<Count, u64>,
}

impl Tally {
    pub fn add(&mut self, other: &Tally) {
        self.states.values_mut().zip(other.states.values()).for_each(|(own, other)| *own = own.saturating_add(*other));
        self.counts.values_mut().zip(other.counts.values()).for_each(|(own, other)| *own = own.saturating_add(*other));
    }

    pub(crate) fn sum_of(tallies: &[Tally]) -> Self {
        let mut sum = Self::default();
        tallies.iter().for_each(|tally| sum.add(tally));
        sum
    }

    pub fn warp_cycles(&self) -> u64 {
        self.states.values().copied().fold(0, u64::saturating_add)
    }

    /// Whether its doubles mostly end as floats after a few operations, as they do when a literal lacks its `f`.
    pub fn narrows_doubles(&self) -> bool {
        const MOST_OPERATIONS: u64 = 64;
        let (narrowed, doubles) = (self.counts[Count::NarrowedLanes], self.counts[Count::Fp64Lanes]);
        doubles > 0 && narrowed.saturating_mul(MOST_OPERATIONS) >= doubles
    }

    /// The sum of several counts.
    pub fn sum(&self, counts: &[Count]) -> u64 {
        counts.iter().map(|&count| self.counts[count]).fold(0, u64::saturating_add)
    }
}

/// What a warp does in a cycle. It is charged to the instruction that the warp issues next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It issues.
    Selected,
    /// It could issue, and its scheduler took another warp.
    NotSelected,
    /// For a result of fixed latency.
    Wait,
    /// For shared memory, a constant, a shuffle or a special function.
    ShortScoreboard,
    /// For global or local memory, or a texture.
    LongScoreboard,
    MathPipeThrottle,
    /// The queue to shared memory and shuffles is full.
    MioThrottle,
    /// The queue to global and local memory is full.
    LgThrottle,
    TexThrottle,
    /// Its scheduler is still handing out the instruction before.
    DispatchStall,
    Barrier,
    Membar,
    BranchResolving,
    /// For the instruction cache.
    NoInstruction,
    /// For an operand that the constant cache lacks.
    ImcMiss,
    Sleeping,
    /// It has exited, and accesses of its own are still under way.
    Drain,
    /// For a service, such as `printf`.
    Misc,
}

/// A request is one warp's instruction. A sector is 32 bytes. A wavefront is one pass through the banks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    Instructions,
    /// The lanes that were on the instruction's path, whether its guard held for them or not.
    ThreadInstructions,
    /// Those for which it held.
    EnabledThreadInstructions,
    /// Lanes that sat instructions out, counted for the branch or the guard that parted them from the others.
    IdleLanes,
    /// Enabled lanes by the kind of their arithmetic. Half precision counts as FP32, conversions as special functions.
    Fp32Lanes,
    Fp64Lanes,
    IntegerLanes,
    SpecialLanes,
    /// Of conversions from double to float.
    NarrowedLanes,
    /// A multiply-add is two.
    Fp32Flops,
    Fp64Flops,
    /// The sectors of global loads and stores beyond those that their bytes would fill.
    GlobalExcessSectors,
    /// For how long atomics waited for the L2's atomic units.
    AtomicWaitCycles,
    GlobalLoadRequests,
    GlobalLoadSectors,
    GlobalStoreRequests,
    GlobalStoreSectors,
    /// Atomics whose result is used.
    GlobalAtomicRequests,
    GlobalAtomicSectors,
    GlobalReductionRequests,
    GlobalReductionSectors,
    LocalLoadRequests,
    LocalLoadSectors,
    LocalStoreRequests,
    LocalStoreSectors,
    TextureRequests,
    TextureSectors,
    SharedLoadRequests,
    SharedLoadWavefronts,
    /// The wavefronts beyond the fewest that accesses of that width need.
    SharedLoadConflicts,
    SharedStoreRequests,
    SharedStoreWavefronts,
    SharedStoreConflicts,
    SharedAtomicRequests,
    SharedAtomicWavefronts,
    SharedAtomicConflicts,
    /// Of all the global, local and texture sectors above.
    L1SectorHits,
    /// What crossed the interconnect, to and from the SMs.
    CrossbarRequests,
    CrossbarReadSectors,
    CrossbarWriteSectors,
    /// Those of them that went on over PCIe.
    HostSectors,
    /// What one partition of the L2 fetched from another.
    FarSectors,
    L2Requests,
    /// All that the L2's slices looked up, for the SMs and for each other.
    L2Sectors,
    L2SectorHits,
    /// What the SMs' data paths asked of the L2.
    L2ReadSectors,
    L2WriteSectors,
    DramReadBytes,
    DramWriteBytes,
    DramActivations,
    /// With those by the zeros of a sparse matrix.
    MatrixFlops,
    /// As many of dense 16-bit floats as would take that long at the peak rate.
    MatrixHalfFlops,
    /// Of global memory, by the copy unit.
    BulkRequests,
    BulkSectors,
    /// The rest are counted only for draws. What the texture units filter, each from up to four texels in memory.
    FilteredTexels,
    /// What goes from the GPCs to the ROPs.
    ExportedSectors,
    /// Bytes of tiles that are still dirty in the L2 when their pass ends.
    DramOwedBytes,
    /// Those of `DramWriteBytes` that an earlier pass owed.
    DramPaidBytes,
    /// What the tiles that were moved or are owed would have taken beyond that, if they were not compressed.
    DramSavedBytes,
}
