//! The inputs of the fragment stage.

use bytemuck::cast;
use warploom_ir::stage::{Interpolation, Layout, Place, Slot, Where, Word};
use wide::f32x4;

use super::quad::sample_fraction;
use super::{QUADS_IN_A_PACKET, Quad};
use crate::each::Each;
use crate::geometry::{Primitive, Weight};
use crate::packet::{row, row_mut};
use crate::{Pipeline, Sampling};

pub(crate) struct Inputs {
    /// The rows of the last stage's outputs that each vertex keeps. The groups use them in this order.
    sources: Vec<u32>,
    /// The rows of the varyings that are made in the same way.
    groups: Vec<(Interpolation, Vec<u32>)>,
    /// The other inputs, with their rows.
    others: Vec<(Word, u32)>,
    /// Each sample is shaded by itself.
    pub by_sample: bool,
}

impl Inputs {
    pub fn is_of_a_sample(word: &Word) -> bool {
        use Interpolation::{Linear, Perspective};
        matches!(word.slot, Slot::SampleId | Slot::SamplePosition(_))
            || matches!(word.interpolation, Perspective(Where::Sample) | Linear(Where::Sample))
    }

    pub fn new(fragment: Option<&Layout>, last: &Layout, sampling: Sampling, asks_for_samples: bool) -> Self {
        let settled = |place| match place {
            _ if sampling.samples == 1 => Where::Centre,
            Where::Anywhere | Where::Centroid if sampling.shades_samples => Where::Sample,
            Where::Anywhere => Where::Centre,
            place => place,
        };
        let (mut groups, mut others) = (Vec::<(_, Vec<_>)>::new(), Vec::new());
        for word in fragment.iter().flat_map(|layout| &layout.inputs) {
            let Place::Row(row) = word.place else { continue };
            let Some(source) = last.output_row(word.slot) else {
                others.push((*word, row));
                continue;
            };
            let how = match word.interpolation {
                Interpolation::Flat => Interpolation::Flat,
                Interpolation::Perspective(place) => Interpolation::Perspective(settled(place)),
                Interpolation::Linear(place) => Interpolation::Linear(settled(place)),
            };
            match groups.iter_mut().find(|group| group.0 == how) {
                Some((_, members)) => members.push((source, row)),
                None => groups.push((how, vec![(source, row)])),
            }
        }
        Self {
            sources: groups.iter().flat_map(|(_, members)| members).map(|member| member.0).collect(),
            groups: groups.into_iter().map(|(how, members)| (how, members.iter().map(|it| it.1).collect())).collect(),
            others,
            by_sample: sampling.samples > 1 && (sampling.shades_samples || asks_for_samples),
        }
    }

    /// How many each vertex keeps.
    pub fn varyings(&self) -> u32 {
        self.sources.len() as u32
    }

    pub fn keep_varyings(&self, packet: &[u32], lanes: usize, kept: &mut Vec<u32>) {
        let (start, each) = (kept.len(), self.sources.len());
        kept.resize(start + lanes * each, 0);
        for (place, &source) in self.sources.iter().enumerate() {
            let vertices = kept[start..].chunks_exact_mut(each);
            vertices.zip(row(packet, source)).for_each(|(vertex, &word)| vertex[place] = word);
        }
    }
}

impl Pipeline {
    /// For some quads of one primitive, of which the first has that place in the packet.
    #[inline(always)]
    pub(crate) fn interpolate(
        &self,
        primitive: &Primitive,
        varyings: &[u32],
        (quads, first): (&[Quad], usize),
        packet: &mut [u32],
    ) {
        let mut start = 0;
        for (how, rows) in &self.inputs.groups {
            let of = |vertex: u32| &varyings[vertex as usize + start..][..rows.len()];
            let (flat, [one, two, three]) = (of(primitive.provoking), primitive.vertices.each(of));
            for (place, quad) in quads.iter().enumerate() {
                let place = (first + place) % QUADS_IN_A_PACKET;
                let mut put = |row, words: [u32; 4]| row_mut(packet, row).as_chunks_mut().0[place] = words;
                let Some([second, third]) = self.shares(primitive, quad, *how) else {
                    rows.iter().zip(flat).for_each(|(&row, &word)| put(row, [word; 4]));
                    continue;
                };
                for (((&row, &one), &two), &three) in rows.iter().zip(one).zip(two).zip(three) {
                    let [one, two, three] = [one, two, three].each(f32::from_bits);
                    put(row, cast(second * (two - one) + third * (three - one) + one));
                }
            }
            start += rows.len();
        }
        for &(word, row) in &self.inputs.others {
            let places = &mut row_mut(packet, row).as_chunks_mut().0[first..];
            places.iter_mut().zip(quads).for_each(|(words, quad)| *words = self.built_in(word, primitive, quad));
        }
    }

    /// Those of the second and third vertices.
    #[inline(always)]
    fn shares(&self, primitive: &Primitive, quad: &Quad, how: Interpolation) -> Option<[f32x4; 2]> {
        let plane = |weight: Weight| primitive.planes[weight as usize];
        match how {
            Interpolation::Flat => None,
            Interpolation::Linear(place) => {
                let at = self.positions(quad, place);
                Some([Weight::Second, Weight::Third].each(|weight| plane(weight).at(at)))
            }
            Interpolation::Perspective(place) => {
                let at = self.positions(quad, place);
                let w = f32x4::ONE / plane(Weight::InverseW).at(at);
                Some([Weight::SecondOverW, Weight::ThirdOverW].each(|weight| plane(weight).at(at) * w))
            }
        }
    }

    #[inline(always)]
    fn positions(&self, quad: &Quad, place: Where) -> [f32x4; 2] {
        let ([x, y], [right, down]) = (quad.corners(), self.within_pixels(quad, place));
        [x + right, y + down]
    }

    #[inline(always)]
    fn within_pixels(&self, quad: &Quad, place: Where) -> [f32x4; 2] {
        let of_sample = |sample: u8| sample_fraction(self.rops.samples, sample.into());
        match place {
            Where::Anywhere | Where::Centre => [f32x4::HALF; 2],
            Where::Sample => of_sample(quad.shaded_sample).each(f32x4::splat),
            Where::OfSample(sample) => of_sample(sample).each(f32x4::splat),
            Where::Centroid => {
                let pixels = [0, 1, 2, 3].each(|pixel| match quad.samples_of(pixel) {
                    0 | 0xF => [0.5; 2],
                    some => of_sample(some.trailing_zeros() as u8),
                });
                [0, 1].each(|axis| f32x4::new(pixels.each(|pixel| pixel[axis])))
            }
        }
    }

    fn built_in(&self, Word { slot, interpolation, .. }: Word, primitive: &Primitive, quad: &Quad) -> [u32; 4] {
        let follows_sample = self.inputs.by_sample && interpolation == Interpolation::Flat;
        let place = if follows_sample { Where::Sample } else { Where::Centre };
        let weight = |weight: Weight| primitive.planes[weight as usize].at(self.positions(quad, place));
        match slot {
            Slot::FragCoord(axis @ (0 | 1)) => {
                cast(self.positions(quad, place)[usize::from(axis)] + f32::from(quad.origin[usize::from(axis)]))
            }
            Slot::FragCoord(2) => cast(weight(Weight::Depth)),
            Slot::FragCoord(_) => cast(weight(Weight::InverseW)),
            Slot::PointCoord(axis) => cast(weight(if axis == 0 { Weight::Second } else { Weight::Third })),
            Slot::SamplePosition(axis) => cast(self.within_pixels(quad, place)[usize::from(axis & 1)]),
            Slot::SampleMask => [0, 1, 2, 3].each(|pixel| quad.samples_of(pixel)),
            Slot::SampleId => [quad.shaded_sample.into(); 4],
            Slot::FrontFacing => [quad.is_front.into(); 4],
            Slot::PrimitiveId => [primitive.id; 4],
            _ => [self.constant(slot); 4],
        }
    }
}
