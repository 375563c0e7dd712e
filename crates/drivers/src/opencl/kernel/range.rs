//! An NDRange as a grid of blocks.

use std::cmp::Reverse;

use crate::opencl::prelude::*;

/// The size that a work-group is given, at most, when the program leaves it open.
const USUAL_WORK_GROUP: u32 = 256;

/// On the axes that it lacks, sizes are 1 and the offset is 0.
pub struct Range {
    pub dimensions: u32,
    pub offset: [u32; 3],
    pub global: [u32; 3],
    local: Option<[u64; 3]>,
}

/// What a kernel allows of its work-groups.
pub struct Bounds {
    pub items: u32,
    pub axes: [u32; 3],
    pub required: Option<[u32; 3]>,
    pub warp_width: u32,
}

impl Range {
    pub const ONE_ITEM: Self = Self { dimensions: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) };

    pub fn new(dimensions: u32, offset: List<u64>, global: List<u64>, local: List<u64>) -> Result<Self> {
        CL_INVALID_WORK_DIMENSION.unless((1..=3).contains(&dimensions))?;
        let read = |list: List<u64>, rest: u64| {
            let given = list.items(dimensions as usize).ok()?;
            Some([0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(rest)))
        };
        let (offset, global) = (read(offset, 0).unwrap_or_default(), read(global, 1).unwrap_or_default());
        for (offset, size) in offset.into_iter().zip(global) {
            let limit = || {
                format!("{size} work-items from {offset} on are too many: along an axis, ids end at {}", u32::MAX - 1)
            };
            if offset.saturating_add(size) > u32::MAX.into() {
                return Err(if size > u32::MAX.into() {
                    CL_INVALID_GLOBAL_WORK_SIZE
                } else {
                    CL_INVALID_GLOBAL_OFFSET
                }
                .because(limit()));
            }
        }
        let [offset, global] = [offset, global].map(|values| values.map(|value| value as u32));
        Ok(Self { dimensions, offset, global, local: read(local, 1) })
    }

    /// The size of a work-group.
    pub fn block(&self, bounds: &Bounds) -> Result<[u32; 3]> {
        let required = bounds.required.map(|size| size.map(u64::from));
        let Some(local) = self.local.or(required) else { return Ok(self.chosen_block(bounds)) };
        let shown = |sizes: [u64; 3]| {
            sizes[..self.dimensions as usize].iter().map(u64::to_string).collect::<Vec<_>>().join(" x ")
        };
        let refusal =
            |code: cl_int, problem: String| Err(code.because(format!("a work-group of {} {problem}", shown(local))));
        let global = self.global.map(u64::from);
        if let Some(required) = required.filter(|&required| required != local) {
            refusal(CL_INVALID_WORK_GROUP_SIZE, format!("is not the {required:?} that the kernel requires"))
        } else if local.into_iter().fold(1, u64::saturating_mul) > bounds.items.into() {
            refusal(CL_INVALID_WORK_GROUP_SIZE, format!("is over the limit of {} work-items", bounds.items))
        } else if local.iter().zip(bounds.axes).any(|(&size, limit)| size > limit.into()) {
            refusal(CL_INVALID_WORK_ITEM_SIZE, format!("is over the limits of {:?}", bounds.axes))
        } else if local.iter().zip(global).any(|(&size, whole)| !whole.is_multiple_of(size)) {
            refusal(CL_INVALID_WORK_GROUP_SIZE, format!("does not divide the range of {}", shown(global)))
        } else {
            Ok(local.map(|size| size as u32))
        }
    }

    /// Along each axis in turn, the largest divisor that there is room for; one that makes whole warps comes first.
    fn chosen_block(&self, bounds: &Bounds) -> [u32; 3] {
        let mut items = 1;
        [0, 1, 2].map(|axis| {
            let room = (USUAL_WORK_GROUP.min(bounds.items) / items).min(bounds.axes[axis]);
            let divisors = (1..=room).filter(|&size| self.global[axis].is_multiple_of(size));
            let size = divisors
                .min_by_key(|&size| (!(items * size).is_multiple_of(bounds.warp_width), Reverse(size)))
                .unwrap_or(1);
            items *= size;
            size
        })
    }
}
