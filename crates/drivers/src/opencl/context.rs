//! Contexts.

use warploom_check::Words;

use super::callbacks::{Destructors, Notify};
use super::platform;
use super::prelude::*;
use super::properties::Properties;
use super::queue::Backlog;
use crate::checking;

/// For the advice of findings to name what an OpenCL program can do.
const WORDS: Words = Words {
    barrier: "barrier()",
    warp_barrier: "sub_group_barrier()",
    fence: "mem_fence()",
    fill: "clEnqueueFillBuffer",
    launch_status: "the call's status",
    unordered: "that nothing orders it with",
    order_commands: "put both in one in-order queue, or let one wait for the other's event",
    reach_host_data: "give the kernel a copy in device memory",
};

pub struct Context {
    pub devices: Vec<Ref<Device>>,
    /// One for each device. The first has all memory objects, which the others reach as its peers.
    pub parts: Vec<warploom_device::Context>,
    pub backlog: Backlog,
    properties: Properties,
    destructors: Destructors<Self>,
}

impl Kind for Context {
    const INVALID: cl_int = CL_INVALID_CONTEXT;

    fn end(&mut self, handle: Handle<Self>) {
        self.destructors.run(handle);
    }
}

impl Context {
    /// Errors go to standard error, so the program's function for them is never called.
    fn create(
        properties: &List<u64>,
        devices: impl FnOnce() -> Result<Vec<Ref<Device>>>,
        notify: *const c_void,
        data: *mut c_void,
    ) -> Result<Handle<Self>> {
        let known = [CL_CONTEXT_PLATFORM as u64, CL_CONTEXT_INTEROP_USER_SYNC as u64];
        let properties = Properties::read(properties, &known, CL_INVALID_PROPERTY)?;
        CL_INVALID_PLATFORM.unless(properties.get(known[0]).is_none_or(|it| it == platform::handle().bits() as u64))?;
        CL_INVALID_PROPERTY.unless(properties.get(known[1]).is_none_or(|flag| flag <= 1))?;
        CL_INVALID_VALUE.unless(!notify.is_null() || data.is_null())?;
        let devices = devices()?;
        checking::use_words(&WORDS);
        let parts = devices.iter().map(|device| warploom_device::Context::new(&device.card)).collect();
        let context = Self { devices, parts, backlog: Backlog::default(), properties, destructors: Destructors::new() };
        Ok(Object::create(context).handle())
    }

    /// A device's place among the context's.
    pub fn place_of(&self, device: Handle<Device>) -> Result<usize> {
        self.devices.iter().position(|own| own.handle() == device).ok_or(CL_INVALID_DEVICE.into())
    }

    /// The first device. All are the same chip.
    pub fn card(&self) -> &warploom_device::Device {
        &self.devices[0].card
    }
}

counted!(Context, clRetainContext, clReleaseContext);

calls! {
    fn clCreateContext(
        properties: List<u64>,
        count: u32,
        devices: List<Handle<Device>>,
        notify: *const c_void,
        data: *mut c_void,
    ) -> Handle<Context> {
        Context::create(&properties, || Device::listed(count, &devices), notify, data)
    }

    fn clCreateContextFromType(
        properties: List<u64>,
        wanted: cl_device_type,
        notify: *const c_void,
        data: *mut c_void,
    ) -> Handle<Context> {
        Context::create(&properties, || Device::of_type(wanted), notify, data)
    }

    fn clGetContextInfo(context: Handle<Context>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let context = context.get()?;
        let answer = match name {
            CL_CONTEXT_REFERENCE_COUNT => Answer::of(context.references()),
            CL_CONTEXT_NUM_DEVICES => Answer::of(context.devices.len() as u32),
            CL_CONTEXT_DEVICES => Answer::list(context.devices.iter().map(|device| device.handle())),
            CL_CONTEXT_PROPERTIES => context.properties.answer(),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }

    fn clSetContextDestructorCallback(context: Handle<Context>, function: Notify<Context>, data: *mut c_void) {
        context.get()?.destructors.add(function, data)
    }
}
