//! Programs.

mod binary;
mod build;
mod executable;
mod info;
mod intermediate;
mod narrowed;

use std::sync::atomic::AtomicUsize;

pub use build::*;
pub use executable::{ArgumentDescription, ArgumentKind, Executable, KernelDescription};
pub use info::*;
pub use intermediate::*;

use super::prelude::*;
use crate::ffi::Argument;
use binary::Binary;

pub struct Program {
    pub context: Ref<Context>,
    origin: Origin,
    /// One for each of its devices.
    pub builds: Vec<(Ref<Device>, Mutex<Build>)>,
    /// How many kernels have been made of it and are alive.
    pub kernels: AtomicUsize,
}

enum Origin {
    Source(Vec<u8>),
    Intermediate(Mutex<Intermediate>),
    Binaries,
    Link,
}

pub struct Build {
    status: cl_build_status,
    options: String,
    log: String,
    binary: Option<Binary>,
    pub executable: Option<Arc<Executable>>,
}

impl Kind for Program {
    const INVALID: cl_int = CL_INVALID_PROGRAM;
}

impl Program {
    fn create(context: Ref<Context>, origin: Origin, devices: Vec<(Ref<Device>, Option<Binary>)>) -> Ref<Self> {
        let unbuilt = |binary| Build {
            status: CL_BUILD_NONE,
            options: String::new(),
            log: String::new(),
            binary,
            executable: None,
        };
        let builds = devices.into_iter().map(|(device, binary)| (device, Mutex::new(unbuilt(binary)))).collect();
        Object::create(Self { context, origin, builds, kernels: AtomicUsize::new(0) })
    }

    /// One for all the context's devices, of which nothing has been compiled.
    fn unbuilt(context: Ref<Context>, origin: Origin) -> Handle<Self> {
        let devices = context.devices.iter().map(|device| (Arc::clone(device), None)).collect();
        Self::create(context, origin, devices).handle()
    }

    fn source(&self) -> Option<&[u8]> {
        if let Origin::Source(text) = &self.origin { Some(text) } else { None }
    }

    fn intermediate(&self) -> Option<&Mutex<Intermediate>> {
        if let Origin::Intermediate(code) = &self.origin { Some(code) } else { None }
    }

    pub fn build_for(&self, device: Handle<Device>) -> Result<&Mutex<Build>> {
        let found = self.builds.iter().find(|(own, _)| own.handle() == device);
        found.map(|(_, build)| build).ok_or(CL_INVALID_DEVICE.into())
    }

    /// That of the first device that has one.
    pub fn executable(&self) -> Result<Arc<Executable>> {
        self.builds
            .iter()
            .find_map(|(_, build)| build.lock().executable.clone())
            .ok_or(CL_INVALID_PROGRAM_EXECUTABLE.into())
    }
}

/// The bytes at a pointer that the program has listed: so many, or with a length of 0, up to a terminator.
fn listed_bytes(pointer: *const c_char, length: usize) -> Result<Vec<u8>> {
    if length == 0 {
        // SAFETY: the header says that such a text is terminated.
        return Ok(unsafe { <&CStr>::from_raw(pointer) }?.to_bytes().into());
    }
    // SAFETY: the header says that there are so many.
    Ok(unsafe { List::<u8>::from_raw(pointer.cast()) }?.items(length)?.into())
}

counted!(Program, clRetainProgram, clReleaseProgram);

calls! {
    fn clCreateProgramWithSource(
        context: Handle<Context>, count: u32, texts: List<*const c_char>, lengths: List<usize>,
    ) -> Handle<Program> {
        let context = context.get()?;
        CL_INVALID_VALUE.unless(count > 0)?;
        let lengths = if lengths.is_null() { &[] } else { lengths.items(count as usize)? };
        let mut source = Vec::new();
        for (index, &text) in texts.items(count as usize)?.iter().enumerate() {
            // Programs count the terminator too.
            let bytes = listed_bytes(text, lengths.get(index).copied().unwrap_or(0))?;
            source.extend(bytes.into_iter().take_while(|&byte| byte != 0));
        }
        Ok(Program::unbuilt(context, Origin::Source(source)))
    }

    fn clCreateProgramWithBinary(
        context: Handle<Context>, count: u32, devices: List<Handle<Device>>, lengths: List<usize>,
        binaries: List<*const c_char>, statuses: OutList<cl_int>,
    ) -> Handle<Program> {
        let (context, count) = (context.get()?, count as usize);
        CL_INVALID_VALUE.unless(count > 0)?;
        let places = devices.items(count)?.iter().map(|&device| context.place_of(device)).collect::<Result<Vec<_>>>()?;
        let read = |(&pointer, &length): (&*const c_char, &usize)| {
            CL_INVALID_VALUE.unless(length > 0)?;
            Binary::from_bytes(&listed_bytes(pointer, length)?, context.card().chip()).ok_or(CL_INVALID_BINARY.into())
        };
        let binaries: Vec<Result<_>> = binaries.items(count)?.iter().zip(lengths.items(count)?).map(read).collect();
        statuses.fill(count, binaries.iter().map(|binary| binary.as_ref().map_or_else(|error| error.code, |_| CL_SUCCESS)));
        let devices = places.into_iter().zip(binaries).map(|(place, binary)| Ok((Arc::clone(&context.devices[place]), Some(binary?))));
        let devices = devices.collect::<Result<_>>()?;
        let program = Program::create(context, Origin::Binaries, devices);
        // Programs take kernels from an executable without building it. Any problem is for a build to report.
        for (device, build) in &program.builds {
            let build = &mut *build.lock();
            build.executable = build.binary.as_ref().and_then(|binary| binary.load(&device.card).ok()?.map(Arc::new));
        }
        Ok(program.handle())
    }

    fn clCreateProgramWithBuiltInKernels(
        context: Handle<Context>, count: u32, devices: List<Handle<Device>>, names: &CStr,
    ) -> Handle<Program> {
        let context = context.get()?;
        Device::listed(count, &devices)?.iter().try_for_each(|device| context.place_of(device.handle()).map(drop))?;
        Err(CL_INVALID_VALUE.because(format!("the device has no built-in kernels, so not {names:?}")))
    }
}
