//! OpenCL's kernels.

use rspirv::spirv::{Decoration, ExecutionModel, Op};
use warploom_ir::op::Geometry;
use warploom_ir::{self as ir, KernelSignature, Space};

use crate::emit::Emitter;
use crate::error::{Result, require};
use crate::module::Outline;
use crate::translate::{Settings, Translator};
use crate::{Binary, Bounds, program};

/// All of a module's kernels. They read the number of dimensions and the three global offsets from the launch's first
/// four environment words.
pub struct Program {
    pub kernels: Vec<Kernel>,
    /// OpenCL C 3.0 that defines the built-in functions which they call. It is empty if they call none.
    pub library: String,
    binary: Binary,
    variables: Vec<ir::Variable>,
    code: Vec<program::Kernel>,
}

pub struct Kernel {
    pub name: String,
    pub arguments: Vec<Argument>,
    pub required_size: Option<[u32; 3]>,
}

pub struct Argument {
    pub name: String,
    pub kind: ArgumentKind,
}

/// All but a value take eight bytes.
pub enum ArgumentKind {
    Value,
    /// An address within that space.
    Pointer(Space),
    /// A view's number, then 16 bits each of its `cl_channel_order` and its `cl_channel_type`.
    Image {
        geometry: Geometry,
        is_buffer: bool,
        reads: bool,
        writes: bool,
    },
    /// The bits of its `CLK_` constants.
    Sampler,
}

impl Program {
    /// The other arguments are as in [`crate::Options`].
    pub fn new(
        binary: &Binary,
        constants: &[(u32, u64)],
        lanes: u32,
        save_source: &dyn Fn(&str, &str) -> Option<String>,
    ) -> Result<Self> {
        let (outline, emitter) = (Outline::new(binary)?, Emitter::default());
        require(outline.is_physical, "the SPIR-V is not for OpenCL: it does not have physical addressing")?;
        let mut translator =
            Translator::new(&outline, &emitter, Settings { constants, lanes, bounds: Bounds::Unchecked }, save_source)?;
        let (mut kernels, mut code) = (Vec::new(), Vec::new());
        for entry in outline.entry_points.iter().filter(|entry| entry.model == Some(ExecutionModel::Kernel)) {
            let (required_size, mut declared) = (translator.workgroup_size(entry)?, Vec::new());
            let mut body = translator.kernel(entry, required_size, |it| it.arguments(entry.function, &mut declared))?;
            [&mut body.optimised, &mut body.named].into_iter().for_each(keep_locals_from_null);
            let (arguments, parameters) = declared.into_iter().unzip();
            kernels.push(Kernel { name: entry.name.clone(), arguments, required_size });
            code.push((
                entry.name.clone(),
                KernelSignature { parameters, required_threads: required_size, ..Default::default() },
                body,
            ));
        }
        Ok(Self {
            kernels,
            library: translator.library.source(),
            binary: binary.clone(),
            variables: translator.variables,
            code,
        })
    }

    /// `library` is what its source has been compiled to.
    pub fn link(self, library: Option<ir::Module>) -> Result<ir::Module> {
        program::link(&self.binary, self.variables, self.code, library)
    }
}

/// The first would have the address 0, and so a pointer to it would count as null.
fn keep_locals_from_null(body: &mut ir::Function) {
    if let Some(first) = body.locals.first_mut() {
        let moved = std::mem::replace(first, ir::Local { size: 1, align: 1, ..ir::Local::default() });
        let address_of = |place| ir::op::Op::AddressOf(ir::op::Symbol::Local(ir::LocalId::new(place)));
        let instructions = body.blocks.iter_mut().flat_map(|block| &mut block.instructions);
        instructions.filter(|it| it.op == address_of(0)).for_each(|it| it.op = address_of(body.locals.len()));
        body.locals.push(moved);
    }
}

impl Binary {
    /// The size of the specialisation constant with that id. A boolean has one byte.
    pub fn constant_bytes(&self, id: u32) -> Option<usize> {
        let is_marked = |operands: &[u32]| operands[1..] == [Decoration::SpecId as u32, id];
        let target = self.instructions().find(|it| it.op == Op::Decorate && is_marked(it.operands))?.operands[0];
        let definition = |id| self.instructions().find(|it| it.id == id);
        Some(definition(definition(target)?.ty)?.operands.first().map_or(1, |bits| *bits as usize / 8))
    }
}
