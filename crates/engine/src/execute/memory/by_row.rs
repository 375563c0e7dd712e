//! Loads and stores of a whole row whose addresses lie in one window, on the host's vector unit.

use warploom_ir::{Class, Type};

use crate::code::Transfer;
use crate::execute::each;
use crate::execute::registers::Registers;
use crate::memory::Window;
use crate::vector::{LANES, Path, Unit, per_path};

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

    #[inline(always)]
    fn plus(self, other: u64) -> Self {
        Self::cut(self.bits().wrapping_add(other))
    }
}

macro_rules! addresses {
    ($($ty:ty),*) => {$(
        impl Address for $ty {
            #[inline(always)]
            fn cut(bits: u64) -> Self {
                bits as $ty
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                self as u64
            }
        }
    )*};
}
addresses!(u32, u64);

/// The lanes for which `test` holds.
#[inline(always)]
unsafe fn lanes_where<U: Unit>(test: impl Fn(usize) -> bool) -> u32 {
    let mut results = [0; LANES];
    for (lane, result) in results.iter_mut().enumerate() {
        *result = u32::from(test(lane)).wrapping_neg();
    }
    // SAFETY: the caller vouches for the unit.
    unsafe { U::pack(&results) }
}

/// A row's addresses as offsets into a window.
struct Offsets<'a, A> {
    addresses: &'a [A; LANES],
    shift: u64,
    window: &'a Window,
    mask: u32,
}

impl<'a, A: Address> Offsets<'a, A> {
    #[inline(always)]
    unsafe fn new(transfer: &Transfer, registers: &Registers, set: usize, window: &'a Window, mask: u32) -> Self {
        // SAFETY: the address is a row of `A`, and no result shares it.
        let addresses = unsafe { &*registers.row(transfer.address, set).cast() };
        Self { addresses, shift: (i64::from(transfer.access.offset) as u64).wrapping_sub(window.start), window, mask }
    }

    #[inline(always)]
    fn of(&self, lane: usize) -> A {
        self.addresses[lane].plus(self.shift)
    }

    /// Where lane 0's `S` lies, if the lanes' follow each other at `STEP` of them and the window holds them all.
    #[inline(always)]
    unsafe fn in_steps<U: Unit, S, const STEP: usize>(&self) -> Option<*mut S> {
        let (size, first) = (size_of::<S>() as u64, self.mask.trailing_zeros() as usize % LANES);
        let step = STEP as u64 * size;
        let start = self.addresses[first].plus((first as u64 * step).wrapping_neg());
        // SAFETY: the caller vouches for the unit.
        let following = unsafe { lanes_where::<U>(|lane| self.addresses[lane] == start.plus(lane as u64 * step)) };
        let (offset, span) = (start.plus(self.shift).bits(), (LANES as u64 - 1) * step + size);
        let fits = offset.is_multiple_of(size) && span <= self.window.size && offset <= self.window.size - span;
        (self.mask & !following == 0 && fits).then(|| self.window.host.wrapping_add(offset as usize).cast())
    }

    #[inline(always)]
    unsafe fn all_valid<U: Unit, S>(&self) -> bool {
        let size = size_of::<S>() as u64;
        let Some(last) = self.window.size.checked_sub(size).map(A::cut) else { return false };
        // SAFETY: the caller vouches for the unit.
        let valid =
            unsafe { lanes_where::<U>(|lane| (self.of(lane) <= last) & self.of(lane).bits().is_multiple_of(size)) };
        self.mask & !valid == 0
    }

    #[inline(always)]
    fn pointer<S>(&self, lane: usize) -> *mut S {
        self.window.host.wrapping_add(self.of(lane % LANES).bits() as usize).cast()
    }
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
        let target = |index: usize| {
            &mut *registers.row(*transfer.elements.get_unchecked(index), set).cast::<[S::Register; LANES]>()
        };
        if let Some(start) = offsets.in_steps::<U, S, 1>() {
            for index in 0..S::COUNT {
                let mut values = [S::Register::default(); LANES];
                for (lane, value) in values.iter_mut().enumerate() {
                    *value = (*start.add(lane)).get(index);
                }
                U::merge(target(index), &values, mask);
            }
        } else if let Some(only) = offsets.in_steps::<U, S, 0>() {
            let value = only.read();
            for index in 0..S::COUNT {
                U::merge(target(index), &[value.get(index); LANES], mask);
            }
        } else if !offsets.all_valid::<U, S>() {
            return false;
        } else if mask == u32::MAX {
            for index in 0..S::COUNT {
                let mut values = [S::Register::default(); LANES];
                for (lane, value) in values.iter_mut().enumerate() {
                    *value = (*offsets.pointer::<S>(lane)).get(index);
                }
                *target(index) = values;
            }
        } else {
            for index in 0..S::COUNT {
                let row = target(index);
                each(mask.into())
                    .for_each(|lane| row[lane as usize % LANES] = (*offsets.pointer::<S>(lane as usize)).get(index));
            }
        }
    }
    true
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
        let mut values = [S::ZERO; LANES];
        for index in 0..S::COUNT {
            let row = &*registers.row(*transfer.elements.get_unchecked(index), set).cast::<[S::Register; LANES]>();
            values.iter_mut().zip(row).for_each(|(value, &element)| value.set(index, element));
        }
        if let Some(start) = offsets.in_steps::<U, S, 1>().filter(|_| mask == u32::MAX) {
            start.cast::<[S; LANES]>().write(values);
        } else if offsets.all_valid::<U, S>() {
            each(mask.into()).for_each(|lane| offsets.pointer::<S>(lane as usize).write(values[lane as usize % LANES]));
        } else {
            return false;
        }
    }
    true
}
