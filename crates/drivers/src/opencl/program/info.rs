//! What a program says of itself and of its builds.

use super::{Binary, Program};
use crate::ffi::Argument;
use crate::opencl::prelude::*;

impl Program {
    /// For each device; empty where it has none.
    fn binaries(&self) -> impl Iterator<Item = Vec<u8>> {
        self.builds
            .iter()
            .map(|(device, build)| build.lock().binary.as_ref().map_or(Vec::new(), |it| it.to_bytes(device.chip())))
    }

    /// The program gives a list of pointers, of which those that are not null receive a binary each.
    fn give_binaries(&self, room: usize, value: OutList<u8>, size: Option<Out<usize>>) -> Result {
        let (count, needed) = (self.builds.len(), self.builds.len() * size_of::<usize>());
        CL_INVALID_VALUE.unless(value.is_null() || room >= needed)?;
        size.inspect(|size| size.set(needed));
        // SAFETY: the header says that this is such a list, and its length has been checked.
        let places = unsafe { List::<*mut u8>::from_raw(value.raw().cast()) }?;
        for (&place, bytes) in places.items(if value.is_null() { 0 } else { count })?.iter().zip(self.binaries()) {
            // SAFETY: the header has the program make as much room as `CL_PROGRAM_BINARY_SIZES` says.
            unsafe { OutList::from_raw(place) }?.fill(bytes.len(), bytes);
        }
        Ok(())
    }
}

calls! {
    fn clGetProgramInfo(program: Handle<Program>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let program = program.get()?;
        let answer = match name {
            CL_PROGRAM_REFERENCE_COUNT => Answer::of(program.references()),
            CL_PROGRAM_CONTEXT => Answer::of(program.context.handle()),
            CL_PROGRAM_NUM_DEVICES => Answer::of(program.builds.len() as u32),
            CL_PROGRAM_DEVICES => Answer::list(program.builds.iter().map(|(device, _)| device.handle())),
            CL_PROGRAM_SOURCE => Answer::text(program.source().unwrap_or_default()),
            CL_PROGRAM_IL => program.intermediate().map_or(Answer::EMPTY, |code| Answer::list(code.lock().words.clone())),
            CL_PROGRAM_BINARY_SIZES => Answer::list(program.binaries().map(|bytes| bytes.len())),
            CL_PROGRAM_BINARIES => return program.give_binaries(room, value, size),
            CL_PROGRAM_NUM_KERNELS => Answer::of(program.executable()?.kernels.len()),
            CL_PROGRAM_KERNEL_NAMES => {
                Answer::text(program.executable()?.kernels.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(";"))
            }
            CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => Answer::of(false),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }

    fn clGetProgramBuildInfo(
        program: Handle<Program>, device: Handle<Device>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>,
    ) {
        let program = program.get()?;
        let build = program.build_for(device)?.lock();
        let answer = match name {
            CL_PROGRAM_BUILD_STATUS => Answer::of(build.status),
            CL_PROGRAM_BUILD_OPTIONS => Answer::text(&build.options),
            CL_PROGRAM_BUILD_LOG => Answer::text(&build.log),
            CL_PROGRAM_BINARY_TYPE => Answer::of(build.binary.as_ref().map_or(CL_PROGRAM_BINARY_TYPE_NONE, Binary::kind)),
            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => Answer::size(build.executable.as_ref().map_or(0, |it| it.global_bytes())),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }
}
