//! How the loader finds commands.

use std::ffi::{CStr, c_char};

use super::entry::Commands;
use super::unsupported;
use crate::ffi::Argument;
use crate::vulkan::physical::extensions::{self, Extension};
use crate::vulkan::prelude::*;
use crate::vulkan::{
    annotations, command, descriptor, device, instance, pass, physical, pipeline, present, queue, resource,
};

/// From this version on, a driver takes whichever version of the API a program asks for.
const INTERFACE_VERSION: u32 = 5;

const OF_DEVICES: &[&[Commands]] = &[
    &[device::COMMANDS, annotations::COMMANDS, unsupported::COMMANDS, unsupported::RECORDED],
    &[&[("vkGetDeviceProcAddr", vkGetDeviceProcAddr as *const ())]],
    command::ALL,
    descriptor::ALL,
    pass::ALL,
    pipeline::ALL,
    present::OF_DEVICES,
    queue::ALL,
    resource::ALL,
];

/// Null if there is no such command, or it belongs to none of those extensions. An extension's command that was
/// promoted is found under its later name.
fn find<'a>(
    name: *const c_char,
    among: &[&[Commands]],
    extensions: impl IntoIterator<Item = &'a Extension>,
) -> *const () {
    // SAFETY: the loader passes on a string.
    let Some(name) = unsafe { <&CStr>::from_raw(name) }.ok().and_then(|name| name.to_str().ok()) else {
        return std::ptr::null();
    };
    let core = name.trim_end_matches("KHR").trim_end_matches("EXT");
    // The loader itself provides VK_EXT_debug_utils, and passes its commands on.
    let is_offered = core == name || name.contains("DebugUtils") || extensions.into_iter().any(|it| it.has(name));
    let mut commands = among.iter().copied().flatten().copied().flatten();
    commands.find(|(own, _)| is_offered && (*own == name || *own == core)).map_or(std::ptr::null(), |found| found.1)
}

/// # Safety
/// The arguments are as the loader's interface describes them.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> Status {
    // SAFETY: the loader passes its own variable.
    let Some(version) = (unsafe { version.as_mut() }) else { return Status::ERROR_INCOMPATIBLE_DRIVER };
    *version = INTERFACE_VERSION.min(*version);
    Status::SUCCESS
}

/// # Safety
/// As above.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vk_icdGetInstanceProcAddr(_: vk::Instance, name: *const c_char) -> *const () {
    let own: Commands = &[("vkGetInstanceProcAddr", vk_icdGetInstanceProcAddr as *const ())];
    find(
        name,
        &[&[&[own, instance::COMMANDS], physical::ALL, present::OF_INSTANCES, present::OF_CARDS], OF_DEVICES].concat(),
        extensions::all(),
    )
}

/// For the commands of extensions that are newer than the loader.
///
/// # Safety
/// As above.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vk_icdGetPhysicalDeviceProcAddr(_: vk::Instance, name: *const c_char) -> *const () {
    find(name, &[physical::ALL, present::OF_CARDS], extensions::all())
}

unsafe extern "system" fn vkGetDeviceProcAddr(device: vk::Device, name: *const c_char) -> *const () {
    device.get().map_or(std::ptr::null(), |device| find(name, OF_DEVICES, device.extensions.iter().copied()))
}
