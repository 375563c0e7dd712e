//! Compute pipelines.

use std::time::Instant;

use vk::PipelineCreateFlags as Flag;
use warploom_device::{Kernel, Launch, Module, Shape};
use warploom_ir::FunctionId;
use warploom_spirv::{Binding, BindingKind, Bounds, Options, Shader};

use super::shader::Stage;
use super::sources;
use crate::recording;
use crate::vulkan::descriptor::layout::{PipelineLayout, Slot};
use crate::vulkan::device::Device;
use crate::vulkan::physical::limits::PUSH_CONSTANT_BYTES;
use crate::vulkan::prelude::*;

pub struct Pipeline {
    compiled: Mutex<Arc<Compiled>>,
    /// Kept where reports will name the kernel, to compile it again under another name.
    recipe: Option<Recipe>,
}

object!(Pipeline => Pipeline);

/// A kernel, and what its parameters hold.
pub struct Compiled {
    pub kernel: Arc<Kernel>,
    pub block: [u32; 3],
    pub push_constant_bytes: usize,
    /// The offset of the first group's three numbers.
    pub base_group: Option<usize>,
    pub bindings: Vec<Binding>,
}

struct Recipe {
    device: Arc<Device>,
    stage: Stage,
    has_base_group: bool,
}

impl Recipe {
    fn is_observed(&self) -> bool {
        self.device.gpu().checker().is_some() || recording::is_on()
    }

    fn compile(&self, name: Option<&str>) -> Result<Compiled> {
        let (gpu, stage) = (self.device.gpu(), &self.stage);
        let bounds = match (gpu.checker(), self.device.is_robust) {
            (Some(_), _) => Bounds::Reported,
            (None, true) => Bounds::Robust,
            (None, false) => Bounds::Unchecked,
        };
        let options = Options {
            entry: &stage.entry,
            constants: &stage.constants,
            lanes: gpu.chip().warp_width,
            bounds,
            has_base_group: self.has_base_group,
            save_source: &|name, text| self.is_observed().then(|| sources::save(name, text)).flatten(),
        };
        let Shader { mut module, block, push_constant_bytes, base_group, bindings, .. } =
            warploom_spirv::compute_shader(&stage.binary, &options).map_err(invalid)?;
        require(push_constant_bytes <= PUSH_CONSTANT_BYTES, || {
            format!("the shader has {push_constant_bytes} bytes of push constants; the limit is {PUSH_CONSTANT_BYTES}")
        })?;
        if let Some(name) = name {
            module.functions[0].name = name.into();
        }
        let kernel = Module::load(gpu, module)?.compile(FunctionId::new(0), None)?;
        let (push_constant_bytes, base_group) =
            (push_constant_bytes as usize, base_group.map(|offset| offset as usize));
        let compiled = Compiled { kernel, block, push_constant_bytes, base_group, bindings };
        // Whatever would refuse each dispatch refuses the pipeline.
        compiled.launch(&self.device, [1; 3], compiled.blank_parameters())?;
        Ok(compiled)
    }
}

impl Compiled {
    pub fn blank_parameters(&self) -> Vec<u8> {
        vec![0; self.kernel.signature().parameter_bytes() as usize]
    }

    pub fn launch(&self, device: &Device, grid: [u32; 3], parameters: Vec<u8>) -> Result<Launch> {
        let shape = Shape { any_grid: true, ..Shape::new(grid, self.block) };
        Ok(Launch::new(&device.context, Arc::clone(&self.kernel), shape, parameters)?)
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

impl Pipeline {
    fn new(device: Arc<Device>, info: &vk::ComputePipelineCreateInfo) -> Result<Self> {
        if info.flags.contains(Flag::FAIL_ON_PIPELINE_COMPILE_REQUIRED) {
            return Err(Status::PIPELINE_COMPILE_REQUIRED.into());
        }
        let (started, lanes) = (Instant::now(), device.card.chip().warp_width);
        if let Some(size) = info.stage.extension::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>() {
            let asked = size.required_subgroup_size;
            require(asked == lanes, || format!("subgroups have {lanes} invocations, not {asked}"))?;
        }
        let layout: Arc<PipelineLayout> = info.layout.get()?;
        let recipe = Recipe {
            device,
            stage: Stage::new(&info.stage)?,
            has_base_group: info.flags.contains(Flag::DISPATCH_BASE),
        };
        let compiled = recipe.compile(recipe.stage.name.as_deref())?;
        for binding in &compiled.bindings {
            fitting(binding, layout.set(binding.set)?.slot(binding.binding))?;
        }
        if let Some(asked) = info.extension::<vk::PipelineCreationFeedbackCreateInfo>() {
            give_feedback(asked, started);
        }
        Ok(Self { compiled: Mutex::new(Arc::new(compiled)), recipe: recipe.is_observed().then_some(recipe) })
    }

    pub fn compiled(&self) -> Arc<Compiled> {
        self.compiled.lock().clone()
    }

    pub fn rename(&self, name: &str) -> Result {
        if let Some(recipe) = &self.recipe {
            *self.compiled.lock() = Arc::new(recipe.compile(Some(name))?);
        }
        Ok(())
    }
}

fn give_feedback(asked: &vk::PipelineCreationFeedbackCreateInfo, started: Instant) {
    let duration = started.elapsed().as_nanos() as u64;
    let feedback = vk::PipelineCreationFeedback { flags: vk::PipelineCreationFeedbackFlags::VALID, duration };
    let stage = (asked.pipeline_stage_creation_feedback_count > 0).then_some(asked.p_pipeline_stage_creation_feedbacks);
    for place in stage.into_iter().chain([asked.p_pipeline_creation_feedback]).filter(|place| !place.is_null()) {
        // SAFETY: the program vouches for the places that it wants filled.
        unsafe { place.write_unaligned(feedback) };
    }
}

commands!(
    fn vkCreateComputePipelines(
        device: vk::Device,
        _cache: vk::PipelineCache,
        count: u32,
        infos: List<vk::ComputePipelineCreateInfo>,
        _allocator: Allocator,
        pipelines: OutList<vk::Pipeline>,
    ) {
        require(!pipelines.is_null(), || "the list for the pipelines is null".into())?;
        let (device, infos) = (device.get()?, infos.items(count as usize)?);
        let (mut made, mut failures) = (vec![vk::Pipeline::null(); infos.len()], Vec::new());
        for (info, handle) in infos.iter().zip(&mut made) {
            match Pipeline::new(Arc::clone(&device), info) {
                Ok(pipeline) => *handle = Kind::create(pipeline),
                Err(error) => failures.push(error),
            }
            if *handle == vk::Pipeline::null() && info.flags.contains(Flag::EARLY_RETURN_ON_FAILURE) {
                break;
            }
        }
        pipelines.fill(made.len(), made);
        // Errors are negative, and outrank the news that a pipeline would have to be compiled.
        failures.into_iter().min_by_key(|error| error.status.as_raw() >= 0).map_or(Ok(()), Err)
    }

    fn vkDestroyPipeline(_device: vk::Device, pipeline: vk::Pipeline, _allocator: Allocator) {
        pipeline.destroy()
    }
);
