//! Vulkan's compute shaders.

use rspirv::spirv::ExecutionModel;
use warploom_ir::{self as ir, KernelSignature, Parameter};

use crate::Binary;
use crate::emit::Emitter;
use crate::error::{Result, invalid, require};
use crate::module::Outline;
use crate::translate::{Settings, Translator};

/// What a descriptor takes among the parameters: a buffer's address and range, or a handle and zero, as two `u64`s.
pub const DESCRIPTOR_BYTES: u32 = 16;
/// What the start of each bound buffer must be a multiple of.
pub const BUFFER_ALIGNMENT: u64 = 16;

pub struct Options<'a> {
    pub entry: &'a str,
    /// Specialisation constants, by their ids.
    pub constants: &'a [(u32, u64)],
    /// The size of a subgroup: 32 or 64.
    pub lanes: u32,
    pub bounds: Bounds,
    /// Whether a dispatch may start from another workgroup than the first.
    pub has_base_group: bool,
    /// Is given the name and the text of each source file in the module, and says where reports can read it.
    pub save_source: &'a dyn Fn(&str, &str) -> Option<String>,
}

/// What becomes of an access outside a buffer's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bounds {
    Unchecked,
    /// A load gives zero, and a store does nothing.
    Robust,
    /// The same, and an observer is told.
    Reported,
}

pub struct Shader {
    /// Its only function is the kernel.
    pub module: ir::Module,
    pub block: [u32; 3],
    /// They are the first of the parameters.
    pub push_constant_bytes: u32,
    /// Where the first workgroup's three `u32`s lie among the parameters.
    pub base_group: Option<u32>,
    /// Those that it uses. Variables that share a binding may each have an entry.
    pub bindings: Vec<Binding>,
    pub parameter_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub count: u32,
    pub kind: BindingKind,
    /// Of its first descriptor among the parameters.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Buffer,
    /// An image, a sampler, both, or a texel buffer.
    Image,
}

pub fn compute_shader(binary: &Binary, options: &Options) -> Result<Shader> {
    let Options { entry, constants, lanes, bounds, has_base_group, save_source } = *options;
    let outline = Outline::new(binary)?;
    let offered = || outline.entry_points.iter().filter(|it| it.model == Some(ExecutionModel::GLCompute));
    let Some(entry) = offered().find(|it| it.name == entry) else {
        let names = Vec::from_iter(offered().map(|it| &it.name));
        return invalid(format!("the SPIR-V has no compute shader named {entry:?}; it has {names:?}"));
    };
    require(!outline.is_physical, "a shader cannot have physical addressing")?;
    let emitter = Emitter::default();
    let mut translator = Translator::new(&outline, &emitter, Settings { constants, lanes, bounds }, save_source)?;
    let push_constant_bytes = translator.place_push_constants()?;
    let base_group = has_base_group.then(|| translator.place_base_group()).transpose()?;
    let block = translator.workgroup_size(entry)?;
    let Some(block) = block else { return invalid(format!("the shader {:?} gives no workgroup size", entry.name)) };
    let body = translator.kernel(entry, Some(block), |_| Ok(Vec::new()))?;

    let (bindings, parameter_bytes) = (std::mem::take(&mut translator.interface.bindings), translator.interface.bytes);
    let parameters = vec![Parameter { name: "resources".into(), offset: 0, size: parameter_bytes }];
    let signature = KernelSignature { parameters, required_threads: Some(block), ..KernelSignature::default() };
    let module = crate::program::link(binary, translator.variables, vec![(entry.name.clone(), signature, body)], None)?;
    Ok(Shader { module, block, push_constant_bytes, base_group, bindings, parameter_bytes })
}
