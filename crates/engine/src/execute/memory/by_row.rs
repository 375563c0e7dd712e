//! Loads and stores of a whole row whose addresses lie in one window, on the host's vector unit.

use warploom_ir::{Class, Type};

use crate::code::Transfer;

use crate::execute::registers::{Registers, for_lanes};
use crate::memory::Window;
use crate::vector::{HALF, LANES, Path, Unit, per_path};

/// Makes the transfer for the lanes of `mask`, which has some, and says so. If one of their addresses is misaligned
/// or outside the window, it does nothing.
///
/// # Safety
/// The function must have been chosen for this transfer, and the window must be valid for it.
pub(crate) type TransferFn =
    unsafe fn(transfer: &Transfer, registers: &Registers, set: usize, window: &Window, mask: u32) -> bool;

pub(super) fn function(store: bool, address: Class, ty: Type, count: usize, path: Path) -> Option<TransferFn> {
    let choose = match (ty.bytes(), count) {
        (1, 1) if ty == Type::S8 && !store => for_shape::<[i8; 1]>,
        (2, 1) if ty == Type::S16 && !store => for_shape::<[i16; 1]>,
        (1 | 2, 2..) if ty.is_signed_integer() && !store => return None,
        (1, 1) => for_shape::<[u8; 1]>,
        (1, 4) => for_shape::<[u8; 4]>,
        (2, 1) => for_shape::<[u16; 1]>,
        (2, 2) => for_shape::<[u16; 2]>,
        (4, 1) => for_shape::<[u32; 1]>,
        (4, 2) => for_shape::<[u32; 2]>,
        (4, 4) => for_shape::<[u32; 4]>,
        (8, 1) => for_shape::<[u64; 1]>,
        (8, 2) => for_shape::<[u64; 2]>,
        _ => return None,
    };
    Some(choose(store, address, path))
}

fn for_shape<S: Shape>(store: bool, address: Class, path: Path) -> TransferFn {
    macro_rules! instance {
        ($function:ident) => {{
            fn on_path<A: Address, S: Shape>(path: Path) -> TransferFn {
                per_path!(path, $function<A: Address, S: Shape>(
                    transfer: &Transfer, registers: &Registers, set: usize, window: &Window, mask: u32
                ) -> bool)
            }
            if address == Class::Wide { on_path::<u64, S>(path) } else { on_path::<u32, S>(path) }
        }};
    }
    if store { instance!(store_row) } else { instance!(load_row) }
}

/// What one lane moves: an array of elements.
trait Shape: Copy {
    type Register: Copy + Default;
    const COUNT: usize;
    const ZERO: Self;

    fn get(&self, index: usize) -> Self::Register;
    fn set(&mut self, index: usize, value: Self::Register);
}

macro_rules! shapes {
    ($($element:ty => $register:ty),*) => {$(
        impl<const N: usize> Shape for [$element; N] {
            type Register = $register;
            const COUNT: usize = N;
            const ZERO: Self = [0; N];

            #[inline(always)]
            fn get(&self, index: usize) -> $register {
                self[index] as $register
            }

            #[inline(always)]
            fn set(&mut self, index: usize, value: $register) {
                self[index] = value as $element;
            }
        }
    )*};
}
shapes!(i8 => u32, u8 => u32, i16 => u32, u16 => u32, u32 => u32, u64 => u64);

/// An address, whose arithmetic wraps at its width.
trait Address: Copy + Ord {
    fn cut(bits: u64) -> Self;
    fn bits(self) -> u64;
    unsafe fn in_step<U: Unit>(row: &[Self; LANES], starts: [Self; 2], step: Self) -> u32;

    #[inline(always)]
    fn plus(self, other: u64) -> Self {
        Self::cut(self.bits().wrapping_add(other))
    }
}

macro_rules! addresses {
    ($($ty:ty: $in_step:ident),*) => {$(
        impl Address for $ty {
            #[inline(always)]
            fn cut(bits: u64) -> Self {
                bits as $ty
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            unsafe fn in_step<U: Unit>(row: &[Self; LANES], starts: [Self; 2], step: Self) -> u32 {
                // SAFETY: the caller vouches for the unit.
                unsafe { U::$in_step(row, starts, step) }
            }
        }
    )*};
}
addresses!(u32: words_in_step, u64: wides_in_step);

/// A row's addresses as offsets into a window.
struct Offsets<'a, A> {
    addresses: &'a [A; LANES],
    shift: u64,
    window: Window,
    mask: u32,
}

impl<A: Address> Offsets<'_, A> {
    #[inline(always)]
    unsafe fn new(transfer: &Transfer, registers: &Registers, set: usize, window: &Window, mask: u32) -> Self {
        // SAFETY: the address is a row of `A`, and no result shares it.
        let addresses = unsafe { &*registers.row(&transfer.address, set).cast() };
        Self {
            addresses,
            shift: (i64::from(transfer.access.offset) as u64).wrapping_sub(window.start),
            window: *window,
            mask,
        }
    }

    #[inline(always)]
    fn of(&self, lane: usize) -> A {
        self.addresses[lane % LANES].plus(self.shift)
    }

    /// Where each half of the row starts, if within each the lanes' `S`s follow each other at `STEP` of them, and the
    /// window holds them all. Going by halves takes in blocks that are 16 threads wide.
    #[inline(always)]
    unsafe fn in_steps<U: Unit, S, const STEP: usize>(&self) -> Option<[*mut S; 2]> {
        let size = size_of::<S>() as u64;
        let step = STEP as u64 * size;
        // The first and the last active lane. If a half has none, it takes the other's start.
        let starts = [self.mask.trailing_zeros(), self.mask.leading_zeros() ^ 31].map(|lane| {
            self.addresses[lane as usize % LANES].plus((u64::from(lane) % HALF as u64 * step).wrapping_neg())
        });
        // SAFETY: the caller vouches for the unit.
        if self.mask & !unsafe { A::in_step::<U>(self.addresses, starts, A::cut(step)) } != 0 {
            return None;
        }
        let [low, high] = starts.map(|start| start.plus(self.shift).bits());
        let last = self.window.size.checked_sub((HALF as u64 - 1) * step + size)?;
        ((low | high).is_multiple_of(size) && low.max(high) <= last)
            .then(|| [low, high].map(|offset| self.window.host.wrapping_add(offset as usize).cast()))
    }

    #[inline(always)]
    unsafe fn all_valid<U: Unit, S>(&self) -> bool {
        let size = size_of::<S>() as u64;
        let Some(last) = self.window.size.checked_sub(size).map(A::cut) else { return false };
        // SAFETY: the caller vouches for the unit.
        self.mask
            & !unsafe { U::lanes_where(|lane| (self.of(lane) <= last) & self.of(lane).bits().is_multiple_of(size)) }
            == 0
    }

    /// Calls `access` for each active lane, with its place in the window.
    #[inline(always)]
    fn scattered<S>(&self, mut access: impl FnMut(usize, *mut S)) {
        for_lanes(self.mask, |lane| access(lane, self.window.host.wrapping_add(self.of(lane).bits() as usize).cast()));
    }
}

#[inline(always)]
fn element_rows<S: Shape>(transfer: &Transfer, registers: &Registers, set: usize) -> [*mut [S::Register; LANES]; 4] {
    std::array::from_fn(|index| registers.row(&transfer.elements[index % S::COUNT], set).cast())
}

#[inline(always)]
unsafe fn load_row<U: Unit, A: Address, S: Shape>(
    transfer: &Transfer,
    registers: &Registers,
    set: usize,
    window: &Window,
    mask: u32,
) -> bool {
    // SAFETY: see `TransferFn`. Each pointer that is read was checked against the window.
    unsafe {
        let offsets = Offsets::<A>::new(transfer, registers, set, window, mask);
        let rows = &element_rows::<S>(transfer, registers, set)[..S::COUNT];
        if let Some(starts) = offsets.in_steps::<U, S, 1>() {
            load_halves::<U, S, 1>(rows, starts, mask);
        } else if let Some(starts) = offsets.in_steps::<U, S, 0>() {
            load_halves::<U, S, 0>(rows, starts, mask);
        } else if offsets.all_valid::<U, S>() {
            offsets.scattered(|lane, source: *mut S| {
                // Volatile keeps the compiler from using gather instructions, which microcode has made slow on many hosts.
                let value = if S::COUNT == 1 { source.read_volatile() } else { source.read() };
                rows.iter().enumerate().for_each(|(index, &row)| (*row)[lane] = value.get(index));
            });
        } else {
            return false;
        }
    }
    true
}

#[inline(always)]
unsafe fn load_halves<U: Unit, S: Shape, const STEP: usize>(
    rows: &[*mut [S::Register; LANES]],
    starts: [*mut S; 2],
    mask: u32,
) {
    for (index, &row) in rows.iter().enumerate() {
        let mut values = [S::Register::default(); LANES];
        // SAFETY: the caller has checked both halves, and vouches for the rows and the unit.
        unsafe {
            for (lane, value) in values.iter_mut().enumerate() {
                *value = (*starts[lane / HALF].add(lane % HALF * STEP)).get(index);
            }
            U::merge(&mut *row, &values, mask);
        }
    }
}

/// Lanes outside the mask write nothing, not even what was there: another host thread may own those bytes.
#[inline(always)]
unsafe fn store_row<U: Unit, A: Address, S: Shape>(
    transfer: &Transfer,
    registers: &Registers,
    set: usize,
    window: &Window,
    mask: u32,
) -> bool {
    // SAFETY: see `TransferFn`. Each pointer that is written was checked against the window.
    unsafe {
        let offsets = Offsets::<A>::new(transfer, registers, set, window, mask);
        let rows = &element_rows::<S>(transfer, registers, set)[..S::COUNT];
        let value = |lane: usize| {
            let mut value = S::ZERO;
            rows.iter().enumerate().for_each(|(index, &row)| value.set(index, (*row)[lane]));
            value
        };
        if mask == u32::MAX
            && let Some(starts) = offsets.in_steps::<U, S, 1>()
        {
            for (half, start) in starts.into_iter().enumerate() {
                let mut values = [S::ZERO; HALF];
                values.iter_mut().enumerate().for_each(|(lane, slot)| *slot = value(half * HALF + lane));
                start.cast::<[S; HALF]>().write(values);
            }
        } else if offsets.all_valid::<U, S>() {
            offsets.scattered(|lane, target: *mut S| target.write_volatile(value(lane)));
        } else {
            return false;
        }
    }
    true
}
