//! What a thread can ask about itself and its launch.

/// A `u8` is an axis: 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    ThreadId(u8),
    BlockSize(u8),
    BlockId(u8),
    GridSize(u8),
    ClusterId(u8),
    /// The grid's size in clusters.
    ClusterCount(u8),
    BlockInCluster(u8),
    ClusterSize(u8),
    BlockRankInCluster,
    BlocksInCluster,
    /// 1 or 0.
    IsExplicitCluster,
    LaneId,
    LanesEqual,
    LanesBelow,
    LanesBelowOrEqual,
    LanesAbove,
    LanesAboveOrEqual,
    /// The lanes that execute this instruction together.
    ActiveLanes,
    WarpWidth,
    WarpId,
    WarpsPerSm,
    SmId,
    SmCount,
    /// Counts launches.
    GridId,
    Clock,
    Nanoseconds,
    DynamicSharedBytes,
    TotalSharedBytes,
    /// The size of the part at the start of a block's shared memory that is set aside for the toolkit's libraries.
    ReservedSharedBytes,
    /// One of 32 words that the driver gives a launch.
    Environment(u8),
}
