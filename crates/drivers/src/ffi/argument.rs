//! The arguments of entry points: what C passes, and the checked form that a body sees.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;

/// A pointer that is needed was null or misaligned.
#[derive(Debug)]
pub struct BadPointer;

pub trait Argument: Sized {
    /// The type in the C header.
    type Raw;

    /// # Safety
    /// A pointer is null, or valid for what its header says (as many items as the call names) until the call returns.
    unsafe fn from_raw(raw: Self::Raw) -> Result<Self, BadPointer>;
}

/// Declares types that an entry point's body sees as C passed them.
macro_rules! passed_by_value {
    ($($type:ty $(where $parameter:ident)?),* $(,)?) => {$(
        impl$(<$parameter>)? $crate::ffi::Argument for $type {
            type Raw = Self;

            unsafe fn from_raw(raw: Self) -> Result<Self, $crate::ffi::BadPointer> {
                Ok(raw)
            }
        }
    )*};
}

passed_by_value!(u8, u16, u32, u64, usize, i32, i64, f32, *const T where T, *mut T where T, super::Handle<T> where T);

/// `const T*` that may be null.
impl<T> Argument for Option<&T> {
    type Raw = *const T;

    unsafe fn from_raw(raw: *const T) -> Result<Self, BadPointer> {
        if !raw.is_aligned() {
            return Err(BadPointer);
        }
        // SAFETY: the caller vouches for a pointer that is not null.
        Ok(unsafe { raw.as_ref() })
    }
}

/// `const T*`.
impl<T> Argument for &T {
    type Raw = *const T;

    unsafe fn from_raw(raw: *const T) -> Result<Self, BadPointer> {
        // SAFETY: the contract is the same.
        unsafe { Option::<&T>::from_raw(raw) }?.ok_or(BadPointer)
    }
}

/// `const char*` that may be null.
impl Argument for Option<&CStr> {
    type Raw = *const c_char;

    unsafe fn from_raw(raw: *const c_char) -> Result<Self, BadPointer> {
        // SAFETY: the caller vouches for a pointer that is not null.
        Ok((!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }))
    }
}

/// `const char*`.
impl Argument for &CStr {
    type Raw = *const c_char;

    unsafe fn from_raw(raw: *const c_char) -> Result<Self, BadPointer> {
        // SAFETY: the contract is the same.
        unsafe { Option::<&CStr>::from_raw(raw) }?.ok_or(BadPointer)
    }
}

/// `T*` that receives a result.
pub struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    pub fn set(&self, value: T) {
        // SAFETY: the caller of `from_raw` vouched for the pointer.
        unsafe { self.0.write_unaligned(value) }
    }

    /// What the caller left there, for an argument that goes both ways.
    pub fn get(&self) -> T
    where
        T: Copy,
    {
        // SAFETY: the caller of `from_raw` vouched for the pointer.
        unsafe { self.0.read_unaligned() }
    }

    pub fn raw(&self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T> Argument for Out<T> {
    type Raw = *mut T;

    unsafe fn from_raw(raw: *mut T) -> Result<Self, BadPointer> {
        NonNull::new(raw).map(Self).ok_or(BadPointer)
    }
}

impl<T> Argument for Option<Out<T>> {
    type Raw = *mut T;

    unsafe fn from_raw(raw: *mut T) -> Result<Self, BadPointer> {
        Ok(NonNull::new(raw).map(Out))
    }
}

/// `const T*` whose length is given elsewhere.
pub struct List<T>(*const T);

impl<T> List<T> {
    pub const NULL: Self = Self(std::ptr::null());

    /// `count` is the length that the caller gave.
    pub fn items(&self, count: usize) -> Result<&[T], BadPointer> {
        if count == 0 {
            return Ok(&[]);
        }
        if self.0.is_null() || !self.0.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
            return Err(BadPointer);
        }
        // SAFETY: the caller of `from_raw` vouched for as many items as the call names.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn raw(&self) -> *const T {
        self.0
    }
}

impl<T> Argument for List<T> {
    type Raw = *const T;

    unsafe fn from_raw(raw: *const T) -> Result<Self, BadPointer> {
        Ok(Self(raw))
    }
}

/// `T*` that receives several results, or is null.
pub struct OutList<T>(*mut T);

impl<T> OutList<T> {
    /// Stores no more than `capacity` items, which is the room that the caller gave. A null list takes none.
    pub fn fill(&self, capacity: usize, items: impl IntoIterator<Item = T>) {
        if self.is_null() {
            return;
        }
        for (index, item) in items.into_iter().take(capacity).enumerate() {
            // SAFETY: the caller of `from_raw` vouched for as many items as the call names.
            unsafe { self.0.add(index).write_unaligned(item) }
        }
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn raw(&self) -> *mut T {
        self.0
    }
}

impl OutList<c_char> {
    /// Stores as much of a text as fits with its terminator, and returns that many bytes less the terminator.
    pub fn fill_text(&self, capacity: usize, text: &str) -> usize {
        let length = text.len().min(capacity.saturating_sub(1));
        self.fill(capacity, text.bytes().take(length).chain([0]).map(|byte| byte as c_char));
        length
    }
}

impl<T> Argument for OutList<T> {
    type Raw = *mut T;

    unsafe fn from_raw(raw: *mut T) -> Result<Self, BadPointer> {
        Ok(Self(raw))
    }
}

/// `void*` to a value whose type another argument decides.
pub struct Untyped(NonNull<c_void>);

impl Untyped {
    /// `T` is the type that the header gives for the case at hand.
    pub fn typed<T>(&self) -> Out<T> {
        Out(self.0.cast())
    }

    /// As [`Untyped::typed`], for several values.
    pub fn list<T>(&self) -> OutList<T> {
        OutList(self.0.as_ptr().cast())
    }
}

impl Argument for Untyped {
    type Raw = *mut c_void;

    unsafe fn from_raw(raw: *mut c_void) -> Result<Self, BadPointer> {
        NonNull::new(raw).map(Self).ok_or(BadPointer)
    }
}
