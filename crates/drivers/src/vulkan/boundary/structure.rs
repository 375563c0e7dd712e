//! The structures that programs pass: their lists, their chains of extensions, and enumerations.
//!
//! All of this trusts a structure's pointers, so it is only for those that come from the program.

use std::ffi::{CStr, c_char, c_void};

use ash::vk::{self, TaggedStructure};

use super::error::{Result, Status, invalid};
use crate::ffi::{Argument, BadPointer, List, Out, OutList};

/// `VkAllocationCallbacks`, which a driver is free not to use.
pub type Allocator = *const c_void;

passed_by_value!(vk::Format, vk::ImageType, vk::ImageTiling, vk::ImageUsageFlags, vk::ImageCreateFlags, vk::Filter);
passed_by_value!(vk::PipelineBindPoint, vk::QueryResultFlags, vk::IndexType, vk::PrimitiveTopology, vk::CompareOp);
passed_by_value!(vk::CullModeFlags, vk::FrontFace, vk::StencilFaceFlags, vk::StencilOp);

/// `T*` to a structure that is filled in, but for its type and its chain.
impl<T: TaggedStructure> Argument for &mut T {
    type Raw = *mut T;

    unsafe fn from_raw(raw: *mut T) -> Result<Self, BadPointer> {
        // SAFETY: the caller vouches for a pointer that is not null.
        if raw.is_aligned() { unsafe { raw.as_mut() }.ok_or(BadPointer) } else { Err(BadPointer) }
    }
}

/// The items that a structure names with a pointer and a count.
macro_rules! list {
    ($owner:ident.$pointer:ident, $count:ident) => {
        // SAFETY: the program vouches for the lists in its structures.
        unsafe {
            $crate::vulkan::boundary::structure::items($owner.$pointer, $owner.$count as usize, stringify!($pointer))
        }
    };
}

/// The one item that a structure points to.
macro_rules! pointee {
    ($owner:ident.$pointer:ident) => {
        // SAFETY: the program vouches for the pointers in its structures.
        unsafe { $crate::vulkan::boundary::structure::items($owner.$pointer, 1, stringify!($pointer)) }
            .map(|one| &one[0])
    };
}

/// The same, where the pointer may be null.
macro_rules! optional {
    ($owner:ident.$pointer:ident) => {
        (!$owner.$pointer.is_null()).then(|| pointee!($owner.$pointer)).transpose()
    };
}

/// # Safety
/// The pointer is null, or valid for so many items while they are used.
pub unsafe fn items<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    // SAFETY: the contract is the same.
    let list = unsafe { List::from_raw(pointer) }?;
    let checked = list.items(count).map_err(|_| invalid(format!("`{name}` is null or misaligned")))?;
    // SAFETY: these are the caller's items, which outlive `list`.
    Ok(unsafe { &*std::ptr::from_ref(checked) })
}

/// A string in a structure. A null one is empty.
pub fn text(pointer: *const c_char) -> String {
    // SAFETY: the program vouches for the strings in its structures.
    let text = unsafe { Option::<&CStr>::from_raw(pointer) };
    text.ok().flatten().map_or_else(String::new, |text| text.to_string_lossy().into_owned())
}

pub trait Extensible: TaggedStructure + Sized {
    /// The structure of that type in its chain.
    fn extension<T: TaggedStructure>(&self) -> Option<&T> {
        // SAFETY: the program vouches for the chain, in which a tag says what a structure is.
        unsafe { find::<T>(std::ptr::from_ref(self).cast()).as_ref() }
    }

    /// Fills in the structure of that type in its chain, if there is one.
    fn answer<T: TaggedStructure>(&mut self, answer: T) {
        // SAFETY: as above, and a chain of outputs may be written.
        if let Some(place) = unsafe { find::<T>(std::ptr::from_ref(self).cast()).as_mut() } {
            place.replace(answer);
        }
    }

    /// Takes another's contents, and keeps its own chain.
    fn replace(&mut self, contents: Self) {
        let header = |this: &mut Self| std::ptr::from_mut(this).cast::<vk::BaseOutStructure>();
        // SAFETY: every tagged structure starts with that header.
        unsafe {
            let chain = (*header(self)).p_next;
            *self = contents;
            (*header(self)).p_next = chain;
        }
    }
}

impl<T: TaggedStructure> Extensible for T {}

/// Null if it is not in the chain after `first`.
unsafe fn find<T: TaggedStructure>(first: *const vk::BaseOutStructure) -> *mut T {
    // SAFETY: the caller vouches for each link.
    unsafe {
        let mut link = (*first).p_next;
        while !link.is_null() && (*link).s_type != T::STRUCTURE_TYPE {
            link = (*link).p_next;
        }
        link.cast()
    }
}

/// Answers with the number of items if there is no list, and else with as many as fit.
pub fn enumerate<T>(count: Out<u32>, list: OutList<T>, items: Vec<T>) -> Result {
    let (all, room) = (items.len() as u32, if list.is_null() { u32::MAX } else { count.get() });
    count.set(all.min(room));
    list.fill(room as usize, items);
    if room < all { Err(Status::INCOMPLETE.into()) } else { Ok(()) }
}

/// The same for structures that bring their own chains.
pub fn enumerate_into<T: Extensible + Copy>(count: Out<u32>, list: OutList<T>, mut items: Vec<T>) -> Result {
    let room = if list.is_null() { 0 } else { count.get() as usize };
    for (index, item) in items.iter_mut().enumerate().take(room) {
        // SAFETY: the program gave that many structures.
        let mut given = unsafe { list.raw().add(index).read_unaligned() };
        given.replace(*item);
        *item = given;
    }
    enumerate(count, list, items)
}

pub fn for_each<T>(list: List<T>, count: u32, each: impl FnMut(&T) -> Result) -> Result {
    list.items(count as usize)?.iter().try_for_each(each)
}

/// What a value of an enumeration that counts from 0 stands for.
pub fn choose<T: Copy>(choices: &[T], value: i32, what: &str) -> Result<T> {
    choices.get(value as usize).copied().ok_or_else(|| invalid(format!("{value} is not a {what} that is supported")))
}
