//! A stage's kernel, and what its parameters hold.

use warploom_device::{Kernel, Module};
use warploom_ir::{self as ir, FunctionId};
use warploom_spirv::{Binding, BindingKind, Bounds, Options};

use super::shader::Stage;
use super::sources;
use crate::vulkan::descriptor::layout::{PipelineLayout, Slot};
use crate::vulkan::device::Device;
use crate::vulkan::physical::limits::PUSH_CONSTANT_BYTES;
use crate::vulkan::prelude::*;

pub struct Compiled {
    pub kernel: Arc<Kernel>,
    pub push_constant_bytes: usize,
    pub bindings: Vec<Binding>,
}

/// Gives a translation its options.
pub fn translate<T, E: ToString>(
    device: &Device,
    stage: &Stage,
    has_base_group: bool,
    translate: impl FnOnce(&Options) -> Result<T, E>,
) -> Result<T> {
    let bounds = match (device.gpu().checker(), device.is_robust) {
        (Some(_), _) => Bounds::Reported,
        (None, true) => Bounds::Robust,
        (None, false) => Bounds::Unchecked,
    };
    let options = Options {
        entry: &stage.entry,
        constants: &stage.constants,
        lanes: device.card.chip().warp_width,
        bounds,
        has_base_group,
        save_source: &|name, text| device.is_observed().then(|| sources::save(name, text)).flatten(),
    };
    translate(&options).map_err(invalid)
}

impl Compiled {
    pub fn new(
        device: &Device,
        layout: &PipelineLayout,
        module: ir::Module,
        push_constant_bytes: u32,
        bindings: Vec<Binding>,
    ) -> Result<Self> {
        require(push_constant_bytes <= PUSH_CONSTANT_BYTES, || {
            format!("the shader has {push_constant_bytes} bytes of push constants; the limit is {PUSH_CONSTANT_BYTES}")
        })?;
        for binding in &bindings {
            fitting(binding, layout.set(binding.set)?.slot(binding.binding))?;
        }
        let kernel = Module::load(device.gpu(), module)?.compile(FunctionId::new(0), None)?;
        Ok(Self { kernel, push_constant_bytes: push_constant_bytes as usize, bindings })
    }

    pub fn blank_parameters(&self) -> Vec<u8> {
        vec![0; self.kernel.signature().parameter_bytes() as usize]
    }
}

/// Refuses a slot that cannot serve one of a shader's bindings.
pub fn fitting<'a>(binding: &Binding, slot: Option<&'a Slot>) -> Result<&'a Slot> {
    let wrong = |problem: String| {
        invalid(format!("the shader uses binding {} of set {}, {problem}", binding.binding, binding.set))
    };
    match slot {
        None => Err(wrong("which the set's layout lacks".into())),
        Some(slot) if slot.is_buffer() != matches!(binding.kind, BindingKind::Buffer) => {
            Err(wrong(format!("and not as the {:?} that it is", slot.ty)))
        }
        Some(slot) if slot.descriptors() < binding.count as usize => {
            Err(wrong(format!("as {} descriptors where it has {}", binding.count, slot.descriptors())))
        }
        Some(slot) => Ok(slot),
    }
}
