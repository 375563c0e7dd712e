//! What compiling and linking give, which a program can save and hand back in a later run.

use serde::{Deserialize, Serialize};
use warploom_chip::Chip;
use warploom_device::Device;
use warploom_ptx::{Image, Target};

use super::{Executable, Intermediate};
use crate::opencl::compiler::{Outcome, Ptx};
use crate::opencl::prelude::*;

#[derive(Clone, Serialize, Deserialize)]
pub enum Binary {
    Object(String),
    Library(String),
    Executable(Ptx),
    Spirv(Intermediate),
}

impl Binary {
    pub fn kind(&self) -> cl_program_binary_type {
        match self {
            Self::Object(_) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Self::Library(_) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Self::Executable(_) | Self::Spirv(_) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }
    }

    /// What can be linked.
    pub fn object(&self) -> Option<&str> {
        match self {
            Self::Object(text) | Self::Library(text) => Some(text),
            Self::Executable(_) | Self::Spirv(_) => None,
        }
    }

    pub fn to_bytes(&self, chip: &Chip) -> Vec<u8> {
        [heading(chip).into_bytes(), serde_json::to_vec(self).expect("it has only texts and numbers")].concat()
    }

    pub fn from_bytes(bytes: &[u8], chip: &Chip) -> Option<Self> {
        // Programs read a binary as text, and add a terminator.
        serde_json::Deserializer::from_slice(bytes.strip_prefix(heading(chip).as_bytes())?).into_iter().next()?.ok()
    }

    /// `None` for one that has still to be linked.
    pub fn load(&self, card: &Device) -> Outcome<Option<Executable>> {
        match self {
            Self::Executable(Ptx { text, kernels }) => Executable::new(card, module_of(text, card)?, kernels).map(Some),
            Self::Spirv(code) => code.load(card).map(Some),
            Self::Object(_) | Self::Library(_) => Ok(None),
        }
    }
}

pub fn module_of(ptx: &str, card: &Device) -> Outcome<warploom_ir::Module> {
    let target = Target { major: card.chip().capability.major, minor: card.chip().capability.minor };
    let linked = Image::parse(ptx.as_bytes()).and_then(|image| warploom_ptx::link(&[image], target));
    let mut module = linked.map_err(|error| error.to_string())?.module;
    for variable in &mut module.variables {
        // LLVM declares a vector of three without its padding, and stores four elements in it.
        if 4 * variable.size == 3 * variable.align {
            variable.size = variable.align;
        }
        // Clang puts a kernel's name before those of its variables.
        variable.name =
            variable.name.split_once("_$_").filter(|it| !it.0.is_empty()).map_or(&*variable.name, |it| it.1).into();
    }
    Ok(module)
}

/// The number is the format's. The built-in functions in a binary know how wide a sub-group is.
fn heading(chip: &Chip) -> String {
    format!("warploom OpenCL binary 1 for {} lanes\n", chip.warp_width)
}
