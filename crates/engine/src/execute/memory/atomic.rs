//! Atomics. Those on global memory are the host's own; a cluster's shared memory belongs to one host thread.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64};

use portable_atomic::AtomicU128;
use warploom_ir::Type;
use warploom_ir::op::{Access, AtomicOp};
use warploom_native::Updater;

use super::locate::{Place, Request};
use super::transfer::{read_whole, write_whole};
use crate::code::General;
use crate::execute::registers::{by_set, for_lanes};
use crate::execute::{Core, Outcome, Warp, each};
use crate::meaning::combine;
use crate::memory::Window;
use crate::vector::LANES;

impl Core<'_> {
    pub(super) fn atomic(
        &mut self,
        warp: &mut Warp,
        op: AtomicOp,
        access: Access,
        step: &General,
        lanes: u64,
    ) -> Outcome {
        for (set, mask) in by_set(lanes) {
            let addresses = self.addresses_of(&step.args[0], access, set);
            let (mut places, mut global) = ([std::ptr::null_mut(); LANES], 0);
            // Each lane first tries the window of the one before, in the addresses of the step's own space.
            let (mut window, mut in_global) = (Window::EMPTY, false);
            let size = access.ty.bytes();
            for lane in each(mask.into()) {
                let (index, address) = (lane as usize % LANES, addresses[lane as usize % LANES]);
                places[index] =
                    match window.translate(address, size.into()).filter(|_| address & u64::from(size - 1) == 0) {
                        Some(host) => host,
                        None => {
                            let request = Request::new(access.space, (set * LANES) as u32 + lane, address, size, true);
                            let host;
                            (host, in_global) = self.locate_atomic(request)?;
                            window = self.window_around(access.space, address, true).unwrap_or(Window::EMPTY);
                            host
                        }
                    };
                global |= u32::from(in_global) << lane;
            }
            let operands = self.registers.values(&step.args[1], set);
            let replacements = step.args.get(2).map_or([0; LANES], |new| self.registers.values(new, set));
            // SAFETY: each active lane's place was just located.
            let old = unsafe { update(op, access.ty, &Updates { places, operands, replacements, mask, global }) };
            if let [result] = &step.results[..] {
                self.registers.set_values(result, set, mask, &old);
                let first = mask.trailing_zeros() as usize % LANES;
                warp.pace.poll_atomically(addresses[first], old[first] ^ lanes.rotate_left(17));
            }
        }
        Ok(())
    }

    /// Also says whether it is global memory.
    fn locate_atomic(&mut self, request: Request) -> Outcome<(*mut u8, bool)> {
        match self.locate(request)? {
            Place::Global(host) => Ok((host, true)),
            Place::Shared(host) => Ok((host, false)),
            Place::Local(_) | Place::Param(_) => self.wrong_space(request, "an atomic"),
        }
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
            let (host, _) = self.locate_atomic(Request::new(access.space, lane, address, 16, true))?;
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
            warp.pace.poll_atomically(address, old as u64 ^ (old >> 64) as u64);
        }
        Ok(())
    }
}

/// One atomic for each lane of `mask`.
pub(super) struct Updates {
    pub places: [*mut u8; LANES],
    pub operands: [u64; LANES],
    /// What a compare-and-exchange writes.
    pub replacements: [u64; LANES],
    pub mask: u32,
    /// The lanes whose place is in global memory.
    pub global: u32,
}

/// Makes the updates in the order of their lanes, and returns the old values.
///
/// # Safety
/// Each place in use must be valid, writable and aligned for the type, which has 16 bits or more.
pub(super) unsafe fn update(op: AtomicOp, ty: Type, updates: &Updates) -> [u64; LANES] {
    // SAFETY: the caller's promise. The first arms only let the compiler specialise the commonest operations.
    unsafe {
        match (op, ty) {
            (AtomicOp::Add, Type::U32 | Type::S32) => update_as(AtomicOp::Add, Type::U32, updates),
            (AtomicOp::Add, Type::F32) => update_as(AtomicOp::Add, Type::F32, updates),
            _ => update_as(op, ty, updates),
        }
    }
}

/// Neighbours that share a place, as they do with a counter, go through in one atomic of the host's.
#[inline(always)]
unsafe fn update_as(op: AtomicOp, ty: Type, updates: &Updates) -> [u64; LANES] {
    let (mut old, mut left) = ([0; LANES], u64::from(updates.mask));
    while left != 0 {
        let first = left.trailing_zeros() as usize % LANES;
        let (place, global) = (updates.places[first], updates.global >> first & 1 != 0);
        // SAFETY: the caller's promise.
        let before = unsafe { read_whole(place, ty.bytes()) } as u64;
        let (mut value, mut rest) = (before, left);
        while rest != 0 && updates.places[rest.trailing_zeros() as usize % LANES] == place {
            let lane = rest.trailing_zeros() as usize % LANES;
            old[lane] = value;
            value = combine(op, ty, value, updates.operands[lane], updates.replacements[lane], global);
            rest &= rest - 1;
        }
        if !global {
            // SAFETY: the caller's promise.
            unsafe { write_whole(place, ty.bytes(), value.into()) };
        }
        // SAFETY: the caller's promise.
        if !global || unsafe { replace(place, ty.bytes(), before, value) } {
            left = rest;
        }
    }
    old
}

/// Writes `new` if the place still holds `old`, and says whether it did.
#[inline(always)]
unsafe fn replace(host: *mut u8, bytes: u32, old: u64, new: u64) -> bool {
    // SAFETY: the caller vouches for the place.
    unsafe {
        match bytes {
            8 => AtomicU64::from_ptr(host.cast()).compare_exchange_weak(old, new, SeqCst, SeqCst).is_ok(),
            4 => AtomicU32::from_ptr(host.cast()).compare_exchange_weak(old as u32, new as u32, SeqCst, SeqCst).is_ok(),
            _ => AtomicU16::from_ptr(host.cast()).compare_exchange_weak(old as u16, new as u16, SeqCst, SeqCst).is_ok(),
        }
    }
}

/// What compiled code calls for an atomic whose result is not used.
pub(crate) fn updater(op: AtomicOp, ty: Type, in_global: bool) -> Option<Updater> {
    macro_rules! listed {
        ($($op:ident $ty:ident $(| $twin:ident)? as $operand:ty),*) => {
            match (op, ty, in_global) {
                $((AtomicOp::$op, Type::$ty $(| Type::$twin)?, false) => Some(listed!(@one $op $ty $operand, false)),
                (AtomicOp::$op, Type::$ty $(| Type::$twin)?, true) => Some(listed!(@one $op $ty $operand, true)),)*
                _ => None,
            }
        };
        (@one $op:ident $ty:ident $operand:ty, $in_global:literal) => {{
            unsafe extern "C" fn update(base: *mut u8, offsets: &[u32; LANES], operands: *const u8, lanes: u32) {
                // SAFETY: compiled code has checked the places, and staged a row of the type's class.
                unsafe {
                    let operands = &*operands.cast::<[$operand; LANES]>();
                    update_listed(AtomicOp::$op, Type::$ty, $in_global, base, offsets, |lane| operands[lane].into(), lanes)
                }
            }
            update as Updater
        }};
    }
    listed!(
        Add U32 | S32 as u32, Add U64 as u64, Add F32 as u32, Add F64 as u64, Min U32 as u32, Min S32 as u32,
        Max U32 as u32, Max S32 as u32, And U32 as u32, Or U32 as u32, Xor U32 as u32
    )
}

/// # Safety
/// As for [`update`].
#[inline(always)]
unsafe fn update_listed(
    op: AtomicOp,
    ty: Type,
    in_global: bool,
    base: *mut u8,
    offsets: &[u32; LANES],
    operand: impl Fn(usize) -> u64,
    lanes: u32,
) {
    let place = |lane: usize| base.wrapping_add(offsets[lane] as usize);
    // SAFETY: the caller's promise.
    unsafe {
        if in_global {
            let (places, operands) = (std::array::from_fn(place), std::array::from_fn(operand));
            update_as(op, ty, &Updates { places, operands, replacements: [0; LANES], mask: lanes, global: lanes });
        } else {
            for_lanes(
                lanes,
                #[inline(always)]
                |lane| {
                    let new = combine(op, ty, read_whole(place(lane), ty.bytes()) as u64, operand(lane), 0, false);
                    write_whole(place(lane), ty.bytes(), new.into());
                },
            );
        }
    }
}
