//! Vertex fetch.

use smallvec::SmallVec;
use warploom_engine::Fault;
use warploom_engine::image::{ChannelKind, Texel};
use warploom_engine::memory::Memory;
use warploom_ir::stage::{Layout, Place, Slot};

use super::{Batch, Vertex};
use crate::packet::row_mut;
use crate::span::Span;
use crate::{Attribute, Indices, Pipeline, Run, Source, Witness};

pub(crate) struct Fetcher {
    indices: Option<(Indices, Span)>,
    streams: Vec<Stream>,
    /// The inputs that no attribute gives, with their rows.
    others: Vec<(Slot, u32)>,
}

/// An attribute that the shader reads.
struct Stream {
    attribute: Attribute,
    span: Span,
    /// Channels, with their rows.
    wanted: SmallVec<[(usize, u32); 4]>,
}

impl Fetcher {
    pub fn new(memory: &Memory, source: &Source, layout: &Layout) -> Result<Self, Fault> {
        let with_span = |it: Indices| Ok((it, Span::new(memory, it.address, it.bytes, false, "an index buffer")?));
        let mut fetcher =
            Self { indices: source.indices.map(with_span).transpose()?, streams: Vec::new(), others: Vec::new() };
        for word in &layout.inputs {
            let Place::Row(row) = word.place else { continue };
            let given = match word.slot {
                Slot::User { location, component } => {
                    source.attributes.iter().find(|it| it.location == location.into()).zip(Some(component))
                }
                _ => None,
            };
            let Some((&attribute, component)) = given else {
                fetcher.others.push((word.slot, row));
                continue;
            };
            let streams = &mut fetcher.streams;
            let place = streams.iter().position(|it| it.attribute.location == attribute.location);
            let place = place.unwrap_or(streams.len());
            if place == streams.len() {
                let span = Span::new(memory, attribute.address, attribute.bytes, false, "a vertex buffer")?;
                streams.push(Stream { attribute, span, wanted: SmallVec::new() });
            }
            streams[place].wanted.push((usize::from(component & 3), row));
        }
        Ok(fetcher)
    }

    /// That of a run's vertex, or `None` for a restart.
    #[inline(always)]
    pub fn index(&self, run: &Run, position: u32, witness: &mut impl Witness) -> Option<u32> {
        let Some((Indices { width, restarts, .. }, span)) = self.indices else {
            return Some(run.first.wrapping_add(position));
        };
        let place = run.first as usize + position as usize;
        let offset = place * usize::from(width);
        let index = span.get_bits(offset, width.into()).map(|bits| bits as u32);
        match index {
            Some(_) => witness.fetch(span.address + offset as u64, width.into()),
            None => witness.overrun(None, place as u64),
        }
        let is_restart = restarts && index == Some(u32::MAX >> (32 - 8 * width));
        (!is_restart).then(|| index.unwrap_or(0).wrapping_add_signed(run.vertex_offset))
    }
}

impl Stream {
    #[inline(always)]
    fn read(&self, vertex: Vertex, run: &Run, witness: &mut impl Witness) -> u128 {
        let Attribute { location, format, stride, divisor, .. } = self.attribute;
        let element = match divisor {
            Some(divisor) => run.first_instance.wrapping_add(vertex.owner.checked_div(divisor).unwrap_or(0)),
            None => vertex.index,
        };
        let offset = element as usize * stride as usize;
        let bits = self.span.get_bits(offset, format.texel_bytes() as usize);
        match bits {
            Some(_) => witness.fetch(self.span.address + offset as u64, format.texel_bytes()),
            None => witness.overrun(Some(location), element.into()),
        }
        bits.unwrap_or(0)
    }

    #[inline(always)]
    fn decode(&self, bits: u128) -> Texel {
        let Attribute { format, is_scaled, .. } = self.attribute;
        if format.bits[0] == 32 {
            return format.order.apply(bytemuck::cast(bits), format.one());
        }
        format.decode(bits).map(|channel| match format.kind {
            ChannelKind::Unsigned | ChannelKind::Signed if is_scaled => (channel as i32 as f32).to_bits(),
            _ => channel,
        })
    }
}

impl Pipeline {
    /// Fills the vertex stage's packet.
    pub fn fetch(&self, batch: &Batch, packet: &mut [u32], witness: &mut impl Witness) {
        let run = &batch.run;
        packet[0] = batch.lanes() as u32;
        for stream in &self.fetcher.streams {
            for (lane, &vertex) in batch.vertices.iter().enumerate() {
                let channels = stream.decode(stream.read(vertex, run, witness));
                stream.wanted.iter().for_each(|&(channel, row)| row_mut(packet, row)[lane] = channels[channel]);
            }
        }
        for &(slot, row) in &self.fetcher.others {
            for (word, vertex) in row_mut(packet, row).iter_mut().zip(&batch.vertices) {
                *word = match slot {
                    Slot::VertexIndex => vertex.index,
                    Slot::InstanceIndex => run.first_instance.wrapping_add(vertex.owner),
                    Slot::BaseVertex if self.fetcher.indices.is_some() => run.vertex_offset as u32,
                    Slot::BaseVertex => run.first,
                    Slot::BaseInstance => run.first_instance,
                    Slot::DrawIndex => batch.run_number,
                    _ => self.constant(slot),
                };
            }
        }
    }
}
