//! The bytes that a `clGet…Info` call gives.

use super::prelude::*;

pub struct Answer(Vec<u8>);

/// A value as C lays it out.
pub trait Laid {
    fn bytes(&self) -> impl IntoIterator<Item = u8>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Laid for $type {
            fn bytes(&self) -> impl IntoIterator<Item = u8> {
                self.to_ne_bytes()
            }
        }
    )*};
}

numbers!(u8, i32, u32, u64, isize, usize);

impl Laid for bool {
    fn bytes(&self) -> impl IntoIterator<Item = u8> {
        cl_bool::from(*self).to_ne_bytes()
    }
}

impl<T> Laid for Handle<T> {
    fn bytes(&self) -> impl IntoIterator<Item = u8> {
        self.bits().to_ne_bytes()
    }
}

/// A `cl_name_version`.
impl Laid for (&str, cl_version) {
    fn bytes(&self) -> impl IntoIterator<Item = u8> {
        let name = self.0.bytes().chain(std::iter::repeat(0)).take(CL_NAME_VERSION_MAX_NAME_SIZE);
        self.1.to_ne_bytes().into_iter().chain(name)
    }
}

pub const fn version(major: u32, minor: u32) -> cl_version {
    major << (CL_VERSION_MINOR_BITS + CL_VERSION_PATCH_BITS) | minor << CL_VERSION_PATCH_BITS
}

impl Answer {
    pub const EMPTY: Self = Self(Vec::new());

    pub fn of(value: impl Laid) -> Self {
        Self::list([value])
    }

    /// A `size_t`.
    pub fn size(value: impl Into<u64>) -> Self {
        Self::of(value.into() as usize)
    }

    pub fn list(values: impl IntoIterator<Item = impl Laid>) -> Self {
        let mut bytes = Vec::new();
        values.into_iter().for_each(|value| bytes.extend(value.bytes()));
        Self(bytes)
    }

    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self([text.as_ref(), b"\0"].concat())
    }

    /// Takes the three arguments with which every such call ends.
    pub fn give(self, room: usize, value: OutList<u8>, size: Option<Out<usize>>) -> Result {
        CL_INVALID_VALUE.unless(value.is_null() || room >= self.0.len())?;
        size.inspect(|size| size.set(self.0.len()));
        value.fill(room, self.0);
        Ok(())
    }
}

/// For the calls that list objects, and must be asked for the list or for its length.
pub fn give_list<T>(items: Vec<T>, room: u32, list: OutList<T>, count: Option<Out<u32>>) -> Result {
    CL_INVALID_VALUE.unless(if list.is_null() { count.is_some() } else { room > 0 })?;
    count.inspect(|count| count.set(items.len() as u32));
    list.fill(room as usize, items);
    Ok(())
}
