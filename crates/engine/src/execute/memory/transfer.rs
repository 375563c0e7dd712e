//! Loads and stores.

use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering, fence};

use portable_atomic::AtomicU128;
use warploom_ir::op::{Access, Order};
use warploom_ir::{Class, Space, Type};

use super::locate::{Place, Request};
use super::{Windows, by_row};
use crate::address;
use crate::code::{Operand, Transfer};
use crate::execute::registers::by_set;
use crate::execute::{Core, Outcome, Warp, each};
use crate::memory::Window;
use crate::vector::{LANES, Path};

impl Transfer {
    pub fn new(mut access: Access, store: bool, address: Operand, elements: &[Operand], site: u32, path: Path) -> Self {
        access.order = access.order_in_effect();
        let global = matches!(access.space, Space::Generic | Space::Global);
        // A row does not promise that.
        let contended = access.must_be_whole(elements.len());
        let read_only = store && matches!(access.space, Space::Param | Space::Constant);
        let by_row = by_row::function(store, address.class, access.ty, elements.len(), path);
        Self {
            access,
            store,
            writes_global: store && global,
            address,
            elements: std::array::from_fn(|index| elements[index % elements.len()]),
            count: elements.len() as u8,
            by_row: by_row
                .filter(|_| !contended && !read_only && access.space != Space::Local)
                .unwrap_or(|_, _, _, _, _| false),
            window: Windows::index_for(access.space, site),
        }
    }

    pub(in crate::execute) fn elements(&self) -> &[Operand] {
        &self.elements[..self.count.into()]
    }

    pub(super) fn bytes(&self) -> u32 {
        self.access.ty.bytes() * u32::from(self.count)
    }
}

impl Core<'_> {
    /// Makes a plain transfer of a 32-wide warp if it hits its window, and says whether it did.
    #[inline(always)]
    pub(in crate::execute) fn try_transfer(&self, transfer: &Transfer, mask: u32) -> bool {
        transfer.access.order == Order::Weak && self.transfer_row(transfer, self.windows.get(transfer.window), 0, mask)
    }

    pub(in crate::execute) fn transfer(&mut self, warp: &mut Warp, transfer: &Transfer, lanes: u64) -> Outcome {
        warp.pace.note_effect(transfer.writes_global);
        let ordered = transfer.access.order != Order::Weak;
        if ordered {
            fence(Ordering::Release);
        }
        by_set(lanes).try_for_each(|(set, mask)| self.transfer_set(warp, transfer, set, mask))?;
        if ordered && !transfer.store {
            fence(Ordering::Acquire);
            // One lane's reading is enough to tell work from waiting.
            let lane = lanes.trailing_zeros();
            let read = transfer
                .elements()
                .iter()
                .fold(lanes, |all, &element| all.rotate_left(17) ^ self.registers.get(element, lane));
            warp.pace.poll(self.address_of(transfer.address, transfer.access, lane), read);
        }
        Ok(())
    }

    #[inline(always)]
    fn transfer_row(&self, transfer: &Transfer, window: &Window, set: usize, mask: u32) -> bool {
        // SAFETY: the function was chosen for these operands, and windows hold only valid memory.
        unsafe { (transfer.by_row)(transfer, &self.registers, set, window, mask) }
    }

    /// Tries the step's window unless the hot loop has, then the memory that the first lane names, and failing that goes lane by lane.
    fn transfer_set(&mut self, warp: &mut Warp, transfer: &Transfer, set: usize, mask: u32) -> Outcome {
        let tried = transfer.access.order == Order::Weak && self.run.row_sets == 1;
        if !tried && self.transfer_row(transfer, self.windows.get(transfer.window), set, mask) {
            return Ok(());
        }
        let (space, lanes) = (transfer.access.space, u64::from(mask) << (set * LANES));
        let first = self.address_of(transfer.address, transfer.access, lanes.trailing_zeros());
        let done = match address::resolve(space, first, &self.run.machine.memory) {
            (Space::Local, offset) => self.transfer_local(warp, transfer, set, mask, first - offset),
            (found, _) => self.window_around(space, first, transfer.store).is_some_and(|window| {
                // A store may share the step's window, and must not get past a journal.
                if found == Space::Global && self.stepping.journal.is_none() {
                    self.windows.set(transfer.window, window);
                }
                self.transfer_row(transfer, &window, set, mask)
            }),
        };
        if done {
            return Ok(());
        }
        each(lanes).try_for_each(|lane| self.transfer_lane(warp, transfer, lane))
    }

    /// The plain definition of a load or store.
    #[inline(always)]
    fn transfer_lane(&mut self, warp: &mut Warp, transfer: &Transfer, lane: u32) -> Outcome {
        let (Access { space, ty, .. }, bytes) = (transfer.access, transfer.access.ty.bytes());
        let address = self.address_of(transfer.address, transfer.access, lane);
        let elements = transfer.elements().iter().copied().zip((0..).step_by(bytes as usize));
        match self.locate(Request::new(space, lane, address, transfer.bytes(), transfer.store))? {
            Place::Local(start) if transfer.store => {
                elements.for_each(|(element, at)| {
                    warp.stack.write(self.run, lane, start + at, bytes, self.registers.get(element, lane))
                });
            }
            Place::Local(start) => {
                elements.for_each(|(element, at)| {
                    self.registers.set(element, lane, extend(ty, warp.stack.read(self.run, lane, start + at, bytes)))
                });
            }
            Place::Global(host) | Place::Shared(host) | Place::Param(host) => {
                let (piece, mut bits) = (transfer.bytes().min(16), 0);
                for (element, at) in elements {
                    let (host, shift) = (host.wrapping_add((at / piece * piece) as usize), at % piece * 8);
                    if transfer.store {
                        bits |= u128::from(self.registers.get(element, lane) & u64::MAX >> (64 - 8 * bytes)) << shift;
                        if (at + bytes).is_multiple_of(piece) {
                            // SAFETY: located above, as writable and aligned.
                            unsafe { write_whole(host, piece, std::mem::take(&mut bits)) };
                        }
                    } else {
                        if shift == 0 {
                            // SAFETY: located above, as aligned.
                            bits = unsafe { read_whole(host, piece) };
                        }
                        self.registers.set(element, lane, extend(ty, (bits >> shift) as u64));
                    }
                }
            }
        }
        Ok(())
    }

    /// The addresses of a whole row, whether its lanes are active or not.
    #[inline(always)]
    pub(super) fn addresses_of(&self, base: &Operand, access: Access, set: usize) -> [u64; LANES] {
        let width = if base.class == Class::Wide { u64::MAX } else { u32::MAX.into() };
        self.registers.values(base, set).map(|address| address.wrapping_add_signed(access.offset.into()) & width)
    }

    #[inline(always)]
    pub(in crate::execute) fn address_of(&self, base: Operand, access: Access, lane: u32) -> u64 {
        let address = self.registers.get(base, lane).wrapping_add_signed(access.offset.into());
        if base.class == Class::Wide { address } else { address & u64::from(u32::MAX) }
    }
}

/// An element as its register holds it, given bits that end in it.
#[inline(always)]
pub(super) fn extend(ty: Type, bits: u64) -> u64 {
    let unused = 64 - ty.bits();
    if matches!(ty, Type::S8 | Type::S16) {
        ((bits << unused) as i64 >> unused) as u64
    } else {
        bits << unused >> unused
    }
}

/// Reads 1, 2, 4, 8 or 16 bytes so that no other thread's write can split them.
///
/// # Safety
/// They must be valid and aligned to their size.
#[inline(always)]
pub(super) unsafe fn read_whole(host: *mut u8, bytes: u32) -> u128 {
    // SAFETY: the caller's promise.
    unsafe {
        match bytes {
            1 => AtomicU8::from_ptr(host).load(Ordering::Relaxed).into(),
            2 => AtomicU16::from_ptr(host.cast()).load(Ordering::Relaxed).into(),
            4 => AtomicU32::from_ptr(host.cast()).load(Ordering::Relaxed).into(),
            8 => AtomicU64::from_ptr(host.cast()).load(Ordering::Relaxed).into(),
            _ => AtomicU128::from_ptr(host.cast()).load(Ordering::Relaxed),
        }
    }
}

/// # Safety
/// As for [`read_whole`], and the bytes must be writable.
#[inline(always)]
pub(super) unsafe fn write_whole(host: *mut u8, bytes: u32, bits: u128) {
    // SAFETY: the caller's promise.
    unsafe {
        match bytes {
            1 => AtomicU8::from_ptr(host).store(bits as u8, Ordering::Relaxed),
            2 => AtomicU16::from_ptr(host.cast()).store(bits as u16, Ordering::Relaxed),
            4 => AtomicU32::from_ptr(host.cast()).store(bits as u32, Ordering::Relaxed),
            8 => AtomicU64::from_ptr(host.cast()).store(bits as u64, Ordering::Relaxed),
            _ => AtomicU128::from_ptr(host.cast()).store(bits, Ordering::Relaxed),
        }
    }
}
