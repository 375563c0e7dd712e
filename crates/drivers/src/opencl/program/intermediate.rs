//! Programs made from SPIR-V.

use serde::{Deserialize, Serialize};
use warploom_device::Device as Card;
use warploom_ir::Space;
use warploom_spirv as spirv;

use super::{ArgumentDescription, ArgumentKind, Executable, KernelDescription, Origin, Program, binary, listed_bytes};
use crate::opencl::compiler::{Compiler, Options, Outcome, save_source};
use crate::opencl::prelude::*;

/// The minor versions of SPIR-V 1 that are taken.
pub const VERSIONS: std::ops::RangeInclusive<u32> = 0..=6;

#[derive(Clone, Serialize, Deserialize)]
pub struct Intermediate {
    pub words: Vec<u32>,
    constants: Vec<(u32, u64)>,
}

impl Intermediate {
    pub fn load(&self, card: &Card) -> Outcome<Executable> {
        let translate = |binary| {
            spirv::Program::new(&binary, &self.constants, card.chip().warp_width, &|_, text| save_source(text))
        };
        let program = spirv::Binary::parse(&self.words).and_then(translate).map_err(|error| error.message)?;
        let kernels: Vec<_> = program.kernels.iter().map(describe).collect();
        let library = (!program.library.is_empty()).then(|| library(card, &program.library)).transpose()?;
        Executable::new(card, program.link(library).map_err(|error| error.message)?, &kernels)
    }
}

fn library(card: &Card, source: &str) -> Outcome<warploom_ir::Module> {
    let mut compiler = Compiler::new(card)?;
    let ptx = compiler.build(source.as_bytes(), &Options::parse("-cl-std=CL3.0")?);
    let ptx = ptx.map_err(|problem| {
        format!("the SPIR-V needs a built-in function that the device lacks\n{}{problem}", compiler.log)
    })?;
    binary::module_of(&ptx.text, card)
}

fn describe(kernel: &spirv::Kernel) -> KernelDescription {
    let argument = |argument: &spirv::Argument| {
        let kind = match argument.kind {
            spirv::ArgumentKind::Value => ArgumentKind::Value,
            spirv::ArgumentKind::Sampler => ArgumentKind::Sampler,
            spirv::ArgumentKind::Pointer(Space::Shared) => ArgumentKind::Local,
            spirv::ArgumentKind::Pointer(Space::Constant) => ArgumentKind::Constant,
            spirv::ArgumentKind::Pointer(_) => ArgumentKind::Global,
            spirv::ArgumentKind::Image { geometry, is_buffer, reads, writes } => {
                let kind = match (geometry.dimensions, geometry.layered) {
                    _ if is_buffer => CL_MEM_OBJECT_IMAGE1D_BUFFER,
                    (1, false) => CL_MEM_OBJECT_IMAGE1D,
                    (1, true) => CL_MEM_OBJECT_IMAGE1D_ARRAY,
                    (2, false) => CL_MEM_OBJECT_IMAGE2D,
                    (2, true) => CL_MEM_OBJECT_IMAGE2D_ARRAY,
                    _ => CL_MEM_OBJECT_IMAGE3D,
                };
                ArgumentKind::Image { kind, reads, writes }
            }
        };
        ArgumentDescription { kind, name: argument.name.clone(), type_name: String::new(), qualifiers: 0 }
    };
    let (name, required_size) = (kernel.name.clone(), kernel.required_size);
    KernelDescription {
        name,
        arguments: kernel.arguments.iter().map(argument).collect(),
        required_size,
        attributes: String::new(),
    }
}

calls! {
    fn clCreateProgramWithIL(context: Handle<Context>, code: *const c_char, length: usize) -> Handle<Program> {
        let context = context.get()?;
        CL_INVALID_VALUE.unless(length > 0 && length.is_multiple_of(4))?;
        let words = Vec::from_iter(listed_bytes(code, length)?.as_chunks().0.iter().copied().map(u32::from_ne_bytes));
        spirv::Binary::parse(&words).map_err(|error| CL_INVALID_VALUE.because(error.message))?;
        Ok(Program::unbuilt(context, Origin::Intermediate(Mutex::new(Intermediate { words, constants: Vec::new() }))))
    }

    fn clSetProgramSpecializationConstant(program: Handle<Program>, id: u32, size: usize, value: List<u8>) {
        let program = program.get()?;
        let mut code = program.intermediate().ok_or(CL_INVALID_PROGRAM)?.lock();
        let wanted = spirv::Binary::parse(&code.words).ok().and_then(|binary| binary.constant_bytes(id));
        CL_INVALID_VALUE.unless(wanted.ok_or(CL_INVALID_SPEC_ID)? == size)?;
        let bits = value.items(size)?.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        code.constants.retain(|constant| constant.0 != id);
        code.constants.push((id, bits));
        Ok(())
    }
}
