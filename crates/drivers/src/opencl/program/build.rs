//! Building, compiling and linking. Each is over when its call returns.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::Ordering;

use super::{Binary, Origin, Program, listed_bytes};
use crate::ffi::Argument;
use crate::opencl::callbacks::{Callback, Notify};
use crate::opencl::compiler::{Compiler, Header, LinkOptions, Options, Outcome};
use crate::opencl::entry;
use crate::opencl::prelude::*;

/// What the three calls have in common.
struct Request {
    devices: Vec<Ref<Device>>,
    options: String,
    callback: Option<Callback<Program>>,
    /// The code for a failure.
    failure: cl_int,
}

impl Request {
    /// With no list, it is for all the `known` devices.
    fn new<'a>(
        known: impl Iterator<Item = &'a Ref<Device>>,
        (count, list): (u32, List<Handle<Device>>),
        options: Option<&CStr>,
        callback: Option<Callback<Program>>,
        failure: cl_int,
    ) -> Result<Self> {
        let known: Vec<_> = known.cloned().collect();
        let devices = if count == 0 && list.is_null() { known.clone() } else { Device::listed(count, &list)? };
        CL_INVALID_DEVICE.unless(devices.iter().all(|device| known.contains(device)))?;
        Ok(Self { devices, options: options.unwrap_or_default().to_string_lossy().into_owned(), callback, failure })
    }

    /// `make` gives a device's binary, and may add to its log.
    fn carry_out(self, program: &Ref<Program>, make: impl Fn(&Ref<Device>, &mut String) -> Result<Binary>) -> Result {
        CL_INVALID_OPERATION.unless(program.kernels.load(Ordering::Relaxed) == 0)?;
        let mut result = Ok(());
        for device in &self.devices {
            let mut log = String::new();
            let loaded = make(device, &mut log).and_then(|binary| {
                Ok((binary.load(&device.card).map_err(|problem| self.failure.because(problem))?, binary))
            });
            let mut build = program.build_for(device.handle())?.lock();
            (build.status, build.executable) = (CL_BUILD_ERROR, None);
            match loaded {
                Ok((executable, binary)) => {
                    (build.status, build.executable) = (CL_BUILD_SUCCESS, executable.map(Arc::new));
                    build.binary = Some(binary);
                }
                Err(error) => {
                    log.extend(error.message.iter().map(|problem| format!("error: {problem}\n")));
                    build.binary.take_if(|_| !matches!(program.origin, Origin::Binaries));
                    result = Err(error);
                }
            }
            (build.options, build.log) = (self.options.clone(), log);
        }
        self.callback.into_iter().for_each(|callback| callback.call(program.handle()));
        result
    }
}

/// `failure` is the code for what the compiler refuses.
fn with_compiler(
    device: &Device,
    log: &mut String,
    failure: cl_int,
    work: impl FnOnce(&mut Compiler) -> Outcome<Binary>,
) -> Result<Binary> {
    let missing = if failure == CL_LINK_PROGRAM_FAILURE { CL_LINKER_NOT_AVAILABLE } else { CL_COMPILER_NOT_AVAILABLE };
    let mut compiler = Compiler::new(&device.card).map_err(|problem| missing.because(problem))?;
    let outcome = work(&mut compiler);
    *log = compiler.log;
    outcome.map_err(|problem| Error { code: failure, message: Some(problem).filter(|it| !it.is_empty()) })
}

calls! {
    fn clBuildProgram(
        program: Handle<Program>, count: u32, devices: List<Handle<Device>>, options: Option<&CStr>,
        notify: Notify<Program>, data: *mut c_void,
    ) {
        let (program, failure) = (program.get()?, CL_BUILD_PROGRAM_FAILURE);
        let known = program.builds.iter().map(|(device, _)| device);
        let request = Request::new(known, (count, devices), options, Callback::new(notify, data)?, failure)?;
        CL_INVALID_OPERATION.unless(!matches!(program.origin, Origin::Link))?;
        let options = Options::parse(&request.options);
        request.carry_out(&program, |device, log| {
            let options = options.as_ref().map_err(|problem| CL_INVALID_BUILD_OPTIONS.because(problem))?;
            if let Some(code) = program.intermediate() {
                return Ok(Binary::Spirv(code.lock().clone()));
            } else if let Some(source) = program.source() {
                return with_compiler(device, log, failure, |it| it.build(source, options).map(Binary::Executable));
            }
            let binary = program.build_for(device.handle())?.lock().binary.clone().ok_or(CL_INVALID_BINARY)?;
            let Some(object) = binary.object() else { return Ok(binary) };
            with_compiler(device, log, failure, |it| it.finish(object).map(Binary::Executable))
        })
    }

    fn clCompileProgram(
        program: Handle<Program>, count: u32, devices: List<Handle<Device>>, options: Option<&CStr>,
        header_count: u32, headers: List<Handle<Program>>, names: List<*const c_char>,
        notify: Notify<Program>, data: *mut c_void,
    ) {
        let (program, failure) = (program.get()?, CL_COMPILE_PROGRAM_FAILURE);
        let known = program.builds.iter().map(|(device, _)| device);
        let request = Request::new(known, (count, devices), options, Callback::new(notify, data)?, failure)?;
        if program.intermediate().is_some() {
            return Err(CL_INVALID_OPERATION.because("compiling SPIR-V to be linked is not implemented; use clBuildProgram"));
        }
        CL_INVALID_VALUE.unless(header_count > 0 || headers.is_null() && names.is_null())?;
        let given = headers.items(header_count as usize)?.iter().zip(names.items(header_count as usize)?);
        let given = given.map(|(header, &name)| Ok((header.get()?, listed_bytes(name, 0)?))).collect::<Result<Vec<_>>>()?;
        let headers = given.iter().map(|(header, name)| Some(Header { name: Path::new(OsStr::from_bytes(name)), text: header.source()? }));
        let (source, headers) = program.source().zip(headers.collect::<Option<Vec<_>>>()).ok_or(CL_INVALID_OPERATION)?;
        let options = Options::parse(&request.options);
        request.carry_out(&program, |device, log| {
            let options = options.as_ref().map_err(|problem| CL_INVALID_COMPILER_OPTIONS.because(problem))?;
            with_compiler(device, log, failure, |it| it.compile(source, options, &headers).map(Binary::Object))
        })
    }
}

/// Unlike any other call, it gives an object even when it fails, since the log is there.
pub unsafe extern "C" fn clLinkProgram(
    context: Handle<Context>,
    count: u32,
    devices: *const Handle<Device>,
    options: *const c_char,
    input_count: u32,
    inputs: *const Handle<Program>,
    notify: Notify<Program>,
    data: *mut c_void,
    status: *mut cl_int,
) -> Handle<Program> {
    let mut result = Handle::NULL;
    let outcome = entry::enter("clLinkProgram", || {
        let (context, failure) = (context.get()?, CL_LINK_PROGRAM_FAILURE);
        // SAFETY: the caller keeps to the header.
        let (devices, options, inputs) =
            unsafe { (List::from_raw(devices)?, Argument::from_raw(options)?, List::from_raw(inputs)?) };
        let mut request =
            Request::new(context.devices.iter(), (count, devices), options, Callback::new(notify, data)?, failure)?;
        CL_INVALID_VALUE.unless(input_count > 0)?;
        let inputs = inputs.items(input_count as usize)?.iter().map(|input| input.get()).collect::<Result<Vec<_>>>()?;
        let options =
            LinkOptions::parse(&request.options).map_err(|problem| CL_INVALID_LINKER_OPTIONS.because(problem))?;
        let objects = |device: &Ref<Device>| {
            let object = |input: &Ref<Program>| {
                Some(input.build_for(device.handle()).ok()?.lock().binary.as_ref()?.object()?.to_owned())
            };
            inputs.iter().filter_map(object).collect::<Vec<_>>()
        };
        let unlinked = request.devices.iter().map(|device| (Arc::clone(device), None)).collect();
        // A device is left out if no input has anything for it.
        request.devices.retain(|device| !objects(device).is_empty());
        CL_INVALID_OPERATION.unless(
            !request.devices.is_empty() && request.devices.iter().all(|it| objects(it).len() == inputs.len()),
        )?;
        let program = Program::create(context, Origin::Link, unlinked);
        result = program.handle();
        request.carry_out(&program, |device, log| {
            with_compiler(device, log, failure, |compiler| {
                let merged = compiler.merge(&objects(device))?;
                Ok(if options.makes_library {
                    Binary::Library(merged)
                } else {
                    Binary::Executable(compiler.finish(&merged)?)
                })
            })
        })
    });
    // SAFETY: the caller keeps to the header.
    unsafe { entry::hand_over(outcome, status) };
    result
}
