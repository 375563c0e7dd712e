//! The buffers of vertices and of indices that draws read.

use warploom_device::raster::{Attribute, Counts, Indices, Source, Topology};

use super::Recording;
use crate::vulkan::physical::limits::VERTEX_INPUTS;
use crate::vulkan::pipeline::fixed::Fixed;
use crate::vulkan::pipeline::settings::Settings;
use crate::vulkan::prelude::*;

#[derive(Default)]
pub struct Buffers {
    /// Each one's address and length.
    vertices: [Option<(u64, u64)>; VERTEX_INPUTS as usize],
    strides: [Option<u32>; VERTEX_INPUTS as usize],
    indices: Option<Indices>,
}

fn topology(fixed: &Fixed, settings: &Settings) -> Result<Topology> {
    use Topology::{LineStrip, Lines, Points, TriangleFan, TriangleStrip, Triangles};
    match (settings.topology()?, fixed.patches) {
        (vk::PrimitiveTopology::PATCH_LIST, Some(patches)) => Ok(patches),
        (vk::PrimitiveTopology::PATCH_LIST, None) | (_, Some(_)) => {
            Err(invalid("the topology must be PATCH_LIST if the pipeline tessellates, and only then"))
        }
        (other, None) => {
            let known = [Points, Lines, LineStrip, Triangles, TriangleStrip, TriangleFan];
            known.get(other.as_raw() as usize).copied().ok_or_else(|| unsupported(format!("the topology {other:?}")))
        }
    }
}

impl Buffers {
    pub fn source(&self, fixed: &Fixed, settings: &Settings, counts: Counts, is_indexed: bool) -> Result<Source> {
        let mut attributes = Vec::with_capacity(fixed.inputs.len());
        for input in &fixed.inputs {
            let lacks = |what| {
                invalid(format!(
                    "attribute {} has vertex binding {}, which has no {what}",
                    input.location, input.binding
                ))
            };
            let (address, bytes) = self.vertices[input.binding].ok_or_else(|| lacks("buffer"))?;
            attributes.push(Attribute {
                location: input.location,
                format: input.format,
                is_scaled: input.is_scaled,
                address: address + u64::from(input.offset),
                bytes: bytes.saturating_sub(input.offset.into()),
                stride: input.stride.or(self.strides[input.binding]).ok_or_else(|| lacks("dynamic stride"))?,
                divisor: input.divisor,
            });
        }
        let indices = || {
            let bound = self.indices.ok_or_else(|| invalid("no index buffer is bound"))?;
            settings.restarts().map(|restarts| Indices { restarts, ..bound })
        };
        Ok(Source {
            counts,
            indices: is_indexed.then(indices).transpose()?,
            topology: topology(fixed, settings)?,
            attributes,
        })
    }
}

impl Recording {
    /// Sizes and strides may be null.
    fn bind_vertices(
        &mut self,
        first: u32,
        buffers: &[vk::Buffer],
        [offsets, sizes, strides]: [List<u64>; 3],
    ) -> Result {
        let (first, count) = (first as usize, buffers.len());
        require(first + count <= VERTEX_INPUTS as usize, || {
            format!("{count} vertex bindings from {first} are over the limit of {VERTEX_INPUTS}")
        })?;
        for (index, (buffer, &offset)) in buffers.iter().zip(offsets.items(count)?).enumerate() {
            let size = if sizes.is_null() { vk::WHOLE_SIZE } else { sizes.items(count)?[index] };
            self.buffers.vertices[first + index] = Some(buffer.get()?.range(offset, size)?);
            if !strides.is_null() {
                self.buffers.strides[first + index] = Some(strides.items(count)?[index] as u32);
            }
        }
        Ok(())
    }
}

recorded!(
    fn vkCmdBindVertexBuffers(recording: _, first: u32, count: u32, buffers: List<vk::Buffer>, offsets: List<u64>) {
        recording.bind_vertices(first, buffers.items(count as usize)?, [offsets, List::NULL, List::NULL])
    }

    fn vkCmdBindVertexBuffers2(
        recording: _,
        first: u32,
        count: u32,
        buffers: List<vk::Buffer>,
        offsets: List<u64>,
        sizes: List<u64>,
        strides: List<u64>,
    ) {
        recording.bind_vertices(first, buffers.items(count as usize)?, [offsets, sizes, strides])
    }

    fn vkCmdBindIndexBuffer(recording: _, buffer: vk::Buffer, offset: u64, ty: vk::IndexType) {
        let width = match ty {
            vk::IndexType::UINT8_KHR => 1,
            vk::IndexType::UINT16 => 2,
            vk::IndexType::UINT32 => 4,
            _ => return Err(unsupported(format!("the index type {ty:?}"))),
        };
        require(offset.is_multiple_of(width.into()), || format!("offset {offset} is not aligned to {width} bytes"))?;
        let (address, bytes) = buffer.get()?.range(offset, vk::WHOLE_SIZE)?;
        recording.buffers.indices = Some(Indices { address, bytes, width, restarts: false });
        Ok(())
    }
);
