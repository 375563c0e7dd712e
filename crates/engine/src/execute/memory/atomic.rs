//! Atomics. Those on global memory are the host's own; a cluster's shared memory belongs to one host thread.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64};

use portable_atomic::AtomicU128;
use warploom_ir::Type;
use warploom_ir::op::{Access, AtomicOp};

use super::locate::{Place, Request};
use super::transfer::{read_whole, write_whole};
use crate::code::General;
use crate::execute::{Core, Outcome, Warp, each};
use crate::meaning::combine;

impl Core<'_> {
    pub(super) fn atomic(
        &mut self,
        warp: &mut Warp,
        op: AtomicOp,
        access: Access,
        step: &General,
        lanes: u64,
    ) -> Outcome {
        for lane in each(lanes) {
            let address = self.address_of(step.args[0], access, lane);
            let [_, operand, new] = self.args(step, lane);
            let request = Request::new(access.space, lane, address, access.ty.bytes(), true);
            let old = match self.locate(request)? {
                // SAFETY: it was just located.
                Place::Global(host) => unsafe { update_global(host, op, access.ty, operand, new) },
                // SAFETY: as above.
                Place::Shared(host) => unsafe { update_shared(host, op, access.ty, operand, new) },
                Place::Local(_) | Place::Param(_) => return self.wrong_space(request, "an atomic"),
            };
            if let [result] = step.results[..] {
                self.registers.set(result, lane, old);
                warp.pace.poll(address, old);
            }
        }
        Ok(())
    }

    pub(super) fn atomic128(
        &mut self,
        warp: &mut Warp,
        op: AtomicOp,
        access: Access,
        step: &General,
        lanes: u64,
    ) -> Outcome {
        for lane in each(lanes) {
            let address = self.address_of(step.args[0], access, lane);
            let request = Request::new(access.space, lane, address, 16, true);
            let (Place::Global(host) | Place::Shared(host)) = self.locate(request)? else {
                return self.wrong_space(request, "an atomic");
            };
            // SAFETY: it was just located.
            let cell = unsafe { AtomicU128::from_ptr(host.cast()) };
            let [_, a, b, c, d] = self.args::<5>(step, lane).map(u128::from);
            let old = match op {
                AtomicOp::CompareExchange => {
                    cell.compare_exchange(a | b << 64, c | d << 64, SeqCst, SeqCst).unwrap_or_else(|old| old)
                }
                _ => cell.swap(a | b << 64, SeqCst),
            };
            self.give(step, lane, &[old as u64, (old >> 64) as u64]);
            warp.pace.poll(address, old as u64 ^ (old >> 64) as u64);
        }
        Ok(())
    }
}

/// Returns the old value.
///
/// # Safety
/// `host` must be valid, writable and aligned for the type, which has 16 bits or more.
#[inline(always)]
pub(super) unsafe fn update_global(host: *mut u8, op: AtomicOp, ty: Type, operand: u64, new: u64) -> u64 {
    macro_rules! update {
        ($atomic:ty) => {{
            // SAFETY: the caller's promise.
            let cell = unsafe { <$atomic>::from_ptr(host.cast()) };
            if op == AtomicOp::Add && !ty.is_float() {
                return cell.fetch_add(operand as _, SeqCst).into();
            }
            let changed = |old| Some(combine(op, ty, u64::from(old), operand, new, true) as _);
            cell.fetch_update(SeqCst, SeqCst, changed).unwrap_or_else(|old| old).into()
        }};
    }
    match ty.bytes() {
        8 => update!(AtomicU64),
        4 => update!(AtomicU32),
        _ => update!(AtomicU16),
    }
}

/// # Safety
/// As for [`update_global`], and no other host thread may access it.
#[inline(always)]
pub(super) unsafe fn update_shared(host: *mut u8, op: AtomicOp, ty: Type, operand: u64, new: u64) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        let old = read_whole(host, ty.bytes()) as u64;
        write_whole(host, ty.bytes(), combine(op, ty, old, operand, new, false).into());
        old
    }
}
