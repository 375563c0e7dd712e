//! Asynchronous copies. They finish as they are issued, which no correct program can tell.

use warploom_ir::op::{AtomicOp, MbarrierAction, MbarrierOp};
use warploom_ir::{Space, Type};

use super::atomic::{Updates, update};
use super::locate::Request;
use super::transfer::read_whole;
use crate::FaultKind;
use crate::code::General;
use crate::execute::{Core, Outcome, Warp, each, first_lanes, trouble};
use crate::vector::LANES;

const BULK_UNIT: u64 = 16;
const WHAT: &str = "an asynchronous copy's end";

impl Core<'_> {
    pub(super) fn async_copy(&mut self, bytes: u8, step: &General, lanes: u64) -> Outcome {
        for lane in each(lanes) {
            let [to, from, filled] = self.args(step, lane);
            let filled = filled.min(bytes.into());
            let target =
                self.locate_in(Space::Shared, Request::new(Space::Shared, lane, to, bytes.into(), true), WHAT)?;
            let mut data = [0; u8::MAX as usize];
            // With nothing to read, the source may be anywhere.
            if filled > 0 {
                let request = Request { size: filled, ..Request::new(Space::Global, lane, from, bytes.into(), false) };
                let source = self.locate_in(Space::Global, request, WHAT)?;
                // SAFETY: it was just located.
                unsafe { source.copy_to_nonoverlapping(data.as_mut_ptr(), filled as usize) };
            }
            // SAFETY: located above.
            unsafe { target.copy_from_nonoverlapping(data.as_ptr(), bytes.into()) };
        }
        Ok(())
    }

    pub(super) fn bulk_copy(
        &mut self,
        warp: &mut Warp,
        [to_space, from_space]: [Space; 2],
        reduce: Option<(AtomicOp, Type)>,
        signals: bool,
        step: &General,
        lanes: u64,
    ) -> Outcome {
        for lane in each(lanes) {
            let [to, from, size, mbarrier] = self.args(step, lane);
            if !size.is_multiple_of(BULK_UNIT) {
                return trouble(
                    FaultKind::IllegalInstruction,
                    lane,
                    format!("a bulk copy of {size} bytes, which is not a multiple of {BULK_UNIT}"),
                );
            }
            let mut locate = |space, address, write| {
                self.locate_in(space, Request { space, lane, address, size, align: BULK_UNIT, write }, WHAT)
            };
            let (target, source) = (locate(to_space, to, true)?, locate(from_space, from, false)?);
            match reduce {
                // SAFETY: both ranges were just located.
                None => unsafe { target.copy_from(source, size as usize) },
                // SAFETY: as above, and the unit is a multiple of every element's size.
                Some((op, ty)) => unsafe {
                    reduce_into(target, source, size as usize, op, ty, to_space == Space::Global)
                },
            }
            if signals {
                self.mbarrier(
                    warp,
                    MbarrierOp { action: MbarrierAction::CompleteBytes, space: to_space },
                    lane,
                    mbarrier,
                    size,
                )?;
            }
        }
        Ok(())
    }
}

/// # Safety
/// Both ranges must be valid and aligned for the type, and the target writable.
unsafe fn reduce_into(target: *mut u8, source: *mut u8, size: usize, op: AtomicOp, ty: Type, global: bool) {
    let bytes = ty.bytes() as usize;
    for start in (0..size).step_by(bytes * LANES) {
        let count = ((size - start) / bytes).min(LANES);
        let offset = |lane: usize| start + lane.min(count - 1) * bytes;
        let mask = first_lanes(count as u32) as u32;
        // SAFETY: the caller's promise.
        unsafe {
            let places = std::array::from_fn(|lane| target.add(offset(lane)));
            let operands = std::array::from_fn(|lane| read_whole(source.add(offset(lane)), ty.bytes()) as u64);
            update(
                op,
                ty,
                &Updates { places, operands, replacements: [0; LANES], mask, global: if global { mask } else { 0 } },
            );
        }
    }
}
