//! Graphics pipelines: a kernel for each stage, and the state between them.

use std::sync::atomic::{AtomicU32, Ordering};

use warploom_device::Shader;
use warploom_device::raster::Topology;
use warploom_ir::stage::{Layout, Slot, Stage as Which, Word};
use warploom_spirv::{Neighbours, StageShader};

use super::fixed::Fixed;
use super::kernel::{self, Compiled};
use super::shader::Stage;
use super::{Program, Recipe};
use crate::vulkan::descriptor::layout::PipelineLayout;
use crate::vulkan::device::Device;
use crate::vulkan::prelude::*;

pub struct Graphics {
    /// The one that the program has given it.
    pub name: Option<String>,
    /// For want of any other.
    pub fallback_name: String,
    /// From the vertices' on.
    pub stages: Vec<(Compiled, Arc<Layout>)>,
    pub fixed: Fixed,
}

struct Description {
    device: Arc<Device>,
    layout: Arc<PipelineLayout>,
    stages: Vec<(Which, Stage)>,
    fixed: Fixed,
    fallback_name: String,
}

fn word_for(stage: Which) -> &'static str {
    match stage {
        Which::Vertex => "vertex",
        Which::Control => "control",
        Which::Evaluation => "evaluation",
        Which::Fragment => "fragment",
    }
}

fn stages(info: &vk::GraphicsPipelineCreateInfo) -> Result<Vec<(Which, Stage)>> {
    use Which::{Control, Evaluation, Fragment, Vertex};
    let mut stages = Vec::new();
    for stage in list!(info.p_stages, stage_count)? {
        let which = match stage.stage {
            vk::ShaderStageFlags::VERTEX => Vertex,
            vk::ShaderStageFlags::TESSELLATION_CONTROL => Control,
            vk::ShaderStageFlags::TESSELLATION_EVALUATION => Evaluation,
            vk::ShaderStageFlags::FRAGMENT => Fragment,
            other => return Err(unsupported(format!("a shader for the stage {other:?}"))),
        };
        stages.push((which, Stage::new(stage)?));
    }
    stages.sort_by_key(|stage| stage.0);
    let all = Vec::from_iter(stages.iter().map(|stage| stage.0));
    require(matches!(all.strip_suffix(&[Fragment]).unwrap_or(&all), [Vertex] | [Vertex, Control, Evaluation]), || {
        format!("the stages are {all:?}; there must be one for vertices, and both or neither of tessellation's")
    })?;
    Ok(stages)
}

pub fn recipe(device: Arc<Device>, info: &vk::GraphicsPipelineCreateInfo) -> Result<Recipe> {
    static MADE: AtomicU32 = AtomicU32::new(0);
    let mut stages = stages(info)?;
    let fixed = Fixed::new(info, stages.iter().any(|stage| stage.0 == Which::Control))?;
    stages.retain(|stage| stage.0 != Which::Fragment || fixed.settings.discards != Some(true));
    let number = MADE.fetch_add(1, Ordering::Relaxed);
    let of_module = stages.iter().rev().find_map(|stage| stage.1.name.clone());
    let fallback_name = of_module.unwrap_or_else(|| format!("pipeline{number}"));
    let description = Description { device, layout: info.layout.get()?, stages, fixed, fallback_name };
    Ok(Box::new(move |name| description.compile(name).map(|graphics| Program::Graphics(Arc::new(graphics)))))
}

impl Description {
    fn compile(&self, name: Option<&str>) -> Result<Graphics> {
        let mut stages: Vec<(Compiled, Arc<Layout>)> = Vec::new();
        for (which, stage) in self.stages.iter().rev() {
            let wanted = stages.first().map_or(&[][..], |next| &next.1.inputs);
            let StageShader { mut module, layout, push_constant_bytes, bindings } =
                self.translate(*which, stage, wanted)?;
            let stem = name.or(stage.name.as_deref()).unwrap_or(&self.fallback_name);
            module.functions[0].name = format!("{stem}.{}", word_for(*which));
            let compiled = Compiled::new(&self.device, &self.layout, module, push_constant_bytes, bindings)?;
            let layout = Arc::new(layout);
            // Whatever would refuse each draw refuses the pipeline.
            let kernel = Arc::clone(&compiled.kernel);
            Shader::new(&self.device.context, kernel, Arc::clone(&layout), compiled.blank_parameters())?;
            stages.insert(0, (compiled, layout));
        }
        let mut fixed = self.fixed.clone();
        let is_read = |wanted: u32| {
            let mut slots = stages[0].1.inputs.iter().map(|word| word.slot);
            slots.any(|slot| matches!(slot, Slot::User { location, .. } if u32::from(location) == wanted))
        };
        fixed.inputs.retain(|input| is_read(input.location));
        Ok(Graphics { name: name.map(str::to_owned), fallback_name: self.fallback_name.clone(), stages, fixed })
    }

    fn translate(&self, which: Which, stage: &Stage, wanted: &[Word]) -> Result<StageShader> {
        let patch_vertices = match (which, self.fixed.patches) {
            (Which::Evaluation, _) => self.control_vertices()?,
            (_, Some(Topology::Patches { vertices, .. })) => vertices,
            _ => 0,
        };
        let output_vertices = if which == Which::Control { self.control_vertices()? } else { 0 };
        let (samples, is_debugged) = (self.fixed.sampling.samples, self.device.gpu().is_debugged());
        let neighbours = Neighbours { stage: which, wanted, patch_vertices, output_vertices, samples, is_debugged };
        kernel::translate(&self.device, stage, false, |options| {
            let shader = warploom_spirv::stage_shader(&stage.binary, options, &neighbours);
            shader.map_err(|error| format!("the {} shader: {error}", word_for(which)))
        })
    }

    /// Of the patches that leave the control stage. Either of tessellation's shaders may say it.
    fn control_vertices(&self) -> Result<u32> {
        let said = |(which, stage): &(Which, Stage)| {
            warploom_spirv::tessellation(&stage.binary, &stage.entry, *which).map_err(invalid)
        };
        let vertices = said(&self.stages[1])?.or(said(&self.stages[2])?).output_vertices;
        vertices.ok_or_else(|| invalid("the tessellation shaders do not say how many vertices a patch has"))
    }
}
