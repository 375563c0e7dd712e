//! How a level divides one side of a patch.

use warploom_ir::stage::Spacing;

use crate::LARGEST_LEVEL;

/// Coordinates are multiples of one part in so many, so that `1 - x` is exact and neighbours meet.
const STEPS: f64 = 65536.0;

pub(super) fn rounded(coordinate: f64) -> f32 {
    ((coordinate * STEPS).round() / STEPS) as f32
}

#[derive(Clone, Copy)]
pub(super) struct Division {
    pub segments: usize,
    /// How far the two newest segments have grown, from 0 to 1.
    growth: f64,
}

impl Division {
    pub fn new(level: f32, spacing: Spacing) -> Self {
        let (least, most) = match spacing {
            Spacing::Equal => (1, LARGEST_LEVEL),
            Spacing::FractionalEven => (2, LARGEST_LEVEL),
            Spacing::FractionalOdd => (1, LARGEST_LEVEL - 1),
        };
        let level = f64::from(level).max(least.into()).min(most.into());
        let segments = match spacing {
            Spacing::Equal => return Self { segments: level.ceil() as usize, growth: 1.0 },
            Spacing::FractionalEven => 2.0 * (level / 2.0).ceil(),
            Spacing::FractionalOdd => 2.0 * ((level + 1.0) / 2.0).ceil() - 1.0,
        };
        Self { segments: segments as usize, growth: 1.0 - (segments - level) / 2.0 }
    }

    /// An inner level of 1 counts as a little more, if the patch is divided at all.
    pub fn inner(level: f32, spacing: Spacing) -> Self {
        Self::new(level.max(1.0 + 2.0 / STEPS as f32), spacing)
    }

    /// Where a point lies, from 0 to 1. The second half mirrors the first.
    pub fn place(self, point: usize) -> f32 {
        if 2 * point > self.segments {
            return 1.0 - self.place(self.segments - point);
        }
        let grown = point as f64 / self.segments as f64;
        if self.growth == 1.0 || 2 * point == self.segments {
            return rounded(grown);
        }
        let earlier = point - usize::from(point > newest(self.segments / 2));
        rounded(grown * self.growth + earlier as f64 / (self.segments - 2) as f64 * (1.0 - self.growth))
    }
}

/// Which of the segments in half a side came last. As the level rises, segments split in two in turn from the corner,
/// and then their halves do.
pub(super) fn newest(segments: usize) -> usize {
    match segments - 1 {
        0 => 0,
        older => 2 * (older - (1 << older.ilog2())) + 1,
    }
}

/// The order in which half a side has its segments, by when each came. The first is the one at the corner.
pub(super) fn ages() -> Vec<usize> {
    (1..=LARGEST_LEVEL as usize / 2).fold(Vec::new(), |mut ages, segments| {
        ages.insert(newest(segments), segments - 1);
        ages
    })
}
