//! From SPIR-V to kernels, and the pipelines that hold them.

mod cache;
pub mod compute;
pub mod fixed;
pub mod graphics;
pub mod kernel;
mod output;
pub mod settings;
mod shader;
mod sources;
mod vertex_input;

use std::time::Instant;

use vk::PipelineCreateFlags as Flag;

use super::boundary::entry::Commands;
use super::device::Device;
use super::prelude::*;

pub const ALL: &[Commands] = &[COMMANDS, cache::COMMANDS, shader::COMMANDS];

pub struct Pipeline {
    program: Mutex<Program>,
    /// Kept where reports will name the kernels, to compile them again under another name.
    recipe: Option<Recipe>,
}

object!(Pipeline => Pipeline);

#[derive(Clone)]
pub enum Program {
    Compute(Arc<compute::Compute>),
    Graphics(Arc<graphics::Graphics>),
}

/// Compiles a pipeline, under the name that the program has given it, if it has.
type Recipe = Box<dyn Fn(Option<&str>) -> Result<Program> + Send + Sync>;

impl Pipeline {
    fn new<Info: Extensible>(
        device: &Arc<Device>,
        info: &Info,
        flags: Flag,
        read: fn(Arc<Device>, &Info) -> Result<Recipe>,
    ) -> Result<Self> {
        if flags.contains(Flag::FAIL_ON_PIPELINE_COMPILE_REQUIRED) {
            return Err(Status::PIPELINE_COMPILE_REQUIRED.into());
        }
        let (started, recipe) = (Instant::now(), read(Arc::clone(device), info)?);
        let program = Mutex::new(recipe(None)?);
        info.extension().inspect(|asked| give_feedback(asked, started));
        Ok(Self { program, recipe: device.is_observed().then_some(recipe) })
    }

    pub fn program(&self) -> Program {
        self.program.lock().clone()
    }

    pub fn rename(&self, name: &str) -> Result {
        if let Some(recipe) = &self.recipe {
            *self.program.lock() = recipe(Some(name))?;
        }
        Ok(())
    }
}

/// Stages are not timed apart, so only a lone one has feedback of its own.
fn give_feedback(asked: &vk::PipelineCreationFeedbackCreateInfo, started: Instant) {
    let duration = started.elapsed().as_nanos() as u64;
    let whole = vk::PipelineCreationFeedback { flags: vk::PipelineCreationFeedbackFlags::VALID, duration };
    let (stages, count) = (asked.p_pipeline_stage_creation_feedbacks, asked.pipeline_stage_creation_feedback_count);
    let of_stage = if count == 1 { whole } else { Default::default() };
    let places = (0..count as usize).filter(|_| !stages.is_null()).map(|index| (stages.wrapping_add(index), of_stage));
    for (place, feedback) in places.chain([(asked.p_pipeline_creation_feedback, whole)]).filter(|it| !it.0.is_null()) {
        // SAFETY: the program vouches for the places that it wants filled.
        unsafe { place.write_unaligned(feedback) };
    }
}

fn create_all<Info: Extensible>(
    device: vk::Device,
    infos: &[Info],
    pipelines: OutList<vk::Pipeline>,
    flags: fn(&Info) -> Flag,
    read: fn(Arc<Device>, &Info) -> Result<Recipe>,
) -> Result {
    require(!pipelines.is_null(), || "the list for the pipelines is null".into())?;
    let (device, mut made, mut failures) = (device.get()?, vec![vk::Pipeline::null(); infos.len()], Vec::new());
    for (info, handle) in infos.iter().zip(&mut made) {
        match Pipeline::new(&device, info, flags(info), read) {
            Ok(pipeline) => *handle = Kind::create(pipeline),
            Err(error) => failures.push(error),
        }
        if *handle == vk::Pipeline::null() && flags(info).contains(Flag::EARLY_RETURN_ON_FAILURE) {
            break;
        }
    }
    pipelines.fill(made.len(), made);
    // Errors are negative, and outrank the news that a pipeline would have to be compiled.
    failures.into_iter().min_by_key(|error| error.status.as_raw() >= 0).map_or(Ok(()), Err)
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
        create_all(device, infos.items(count as usize)?, pipelines, |info| info.flags, compute::recipe)
    }

    fn vkCreateGraphicsPipelines(
        device: vk::Device,
        _cache: vk::PipelineCache,
        count: u32,
        infos: List<vk::GraphicsPipelineCreateInfo>,
        _allocator: Allocator,
        pipelines: OutList<vk::Pipeline>,
    ) {
        create_all(device, infos.items(count as usize)?, pipelines, |info| info.flags, graphics::recipe)
    }

    fn vkDestroyPipeline(_device: vk::Device, pipeline: vk::Pipeline, _allocator: Allocator) {
        pipeline.destroy()
    }
);
