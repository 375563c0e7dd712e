//! Draws.

use warploom_device::raster::{Counts, Run};
use warploom_device::{Command, Draw, Shader};

use super::{Recording, draw_state};
use crate::vulkan::prelude::*;

/// A buffer, and an offset in it.
type Place = (vk::Buffer, u64);

impl Recording {
    fn draw(&mut self, counts: Counts, is_indexed: bool) -> Result {
        let pipeline = self.graphics.pipeline.clone().ok_or_else(|| invalid("no graphics pipeline is bound"))?;
        let settings = pipeline.fixed.settings.or(&self.settings);
        let source = self.buffers.source(&pipeline.fixed, &settings, counts, is_indexed)?;
        let parameters = pipeline.stages.iter().map(|(stage, _)| self.graphics.resources.parameters(stage));
        let parameters = parameters.collect::<Result<Vec<_>>>()?;
        let own_name = pipeline.name.as_ref().or(self.labels.last()).cloned();
        let is_empty = matches!(counts, Counts::Direct(Run { vertices: 0, .. } | Run { instances: 0, .. }));
        self.in_pass(move |recording| {
            let name = own_name.as_ref().or(recording.labels.last()).unwrap_or(&pipeline.fallback_name);
            let (targets, mut draws) = (recording.targets()?, Vec::new());
            for &view in targets.views().iter().filter(|_| !is_empty) {
                let mut state = draw_state::describe(&pipeline, &settings, source.clone(), targets, view)?;
                state.passed_samples = recording.counter;
                let shaders = pipeline.stages.iter().zip(&parameters).map(|((stage, layout), parameters)| {
                    let kernel = Arc::clone(&stage.kernel);
                    Shader::new(&recording.device.context, kernel, Arc::clone(layout), parameters.clone())
                });
                let shaders = shaders.collect::<Result<_, _>>()?;
                draws.push(Command::Draw(Arc::new(Draw { name: name.clone(), state, shaders })));
            }
            recording.work(draws)
        })
    }

    fn draw_indirect(
        &mut self,
        runs: Place,
        count: u32,
        stride: u32,
        counted: Option<Place>,
        is_indexed: bool,
    ) -> Result {
        let address = |(buffer, offset): Place, bytes: u64| {
            require(offset.is_multiple_of(4), || format!("offset {offset} is not aligned to 4 bytes"))?;
            buffer.get()?.range(offset, bytes).map(|(address, _)| address)
        };
        let one =
            if is_indexed { size_of::<vk::DrawIndexedIndirectCommand>() } else { size_of::<vk::DrawIndirectCommand>() };
        require(count <= 1 || stride.is_multiple_of(4) && stride as usize >= one, || {
            format!("a stride of {stride} is not whole words, or is less than a draw's {one} bytes")
        })?;
        let span = count.checked_sub(1).map_or(0, |others| u64::from(others) * u64::from(stride) + one as u64);
        let count_at = counted.map(|place| address(place, 4)).transpose()?;
        self.draw(Counts::Indirect { address: address(runs, span)?, stride, count, count_at }, is_indexed)
    }
}

recorded!(
    fn vkCmdDraw(recording: _, vertices: u32, instances: u32, first: u32, first_instance: u32) {
        recording.draw(Counts::Direct(Run { vertices, instances, first, vertex_offset: 0, first_instance }), false)
    }

    fn vkCmdDrawIndexed(
        recording: _,
        vertices: u32,
        instances: u32,
        first: u32,
        vertex_offset: i32,
        first_instance: u32,
    ) {
        recording.draw(Counts::Direct(Run { vertices, instances, first, vertex_offset, first_instance }), true)
    }

    fn vkCmdDrawIndirect(recording: _, buffer: vk::Buffer, offset: u64, count: u32, stride: u32) {
        recording.draw_indirect((buffer, offset), count, stride, None, false)
    }

    fn vkCmdDrawIndexedIndirect(recording: _, buffer: vk::Buffer, offset: u64, count: u32, stride: u32) {
        recording.draw_indirect((buffer, offset), count, stride, None, true)
    }

    fn vkCmdDrawIndirectCount(
        recording: _,
        buffer: vk::Buffer,
        offset: u64,
        count_buffer: vk::Buffer,
        count_offset: u64,
        most: u32,
        stride: u32,
    ) {
        recording.draw_indirect((buffer, offset), most, stride, Some((count_buffer, count_offset)), false)
    }

    fn vkCmdDrawIndexedIndirectCount(
        recording: _,
        buffer: vk::Buffer,
        offset: u64,
        count_buffer: vk::Buffer,
        count_offset: u64,
        most: u32,
        stride: u32,
    ) {
        recording.draw_indirect((buffer, offset), most, stride, Some((count_buffer, count_offset)), true)
    }
);
