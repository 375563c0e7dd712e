//! What is worked out once for a view and a sampler.

use std::sync::Arc;

use super::read::Field;
use crate::image::sample::border;
use crate::image::{Addressing, ChannelKind, Component, Named, Sampler, View};
use crate::memory::Memory;

/// A level's number is a bit of a word.
const MOST_LEVELS: usize = 32;

pub struct Prepared {
    pub(super) view: Arc<View>,
    pub(super) sampler: Option<Sampler>,
    /// All the levels lie within 2 GiB from here.
    pub(super) host: *const u8,
    pub(super) levels: Vec<Level>,
    pub(super) fields: [Option<Field>; 4],
    /// The logarithms of a block's side and of its bytes.
    pub(super) side_shift: u32,
    pub(super) size_shift: u32,
    /// Which field each result comes from, through the format's order and the view's swizzle.
    pub(super) sources: [Component; 4],
    /// The words of a texel that reads as the border, if there is one.
    pub(super) border: Option<[u32; 4]>,
    /// Each extent of each level is a power of two.
    pub(super) wraps_by_mask: [bool; 3],
    #[cfg(target_arch = "x86_64")]
    pub(super) colours: Option<super::colours::Levels>,
}

#[derive(Clone, Copy)]
pub struct Level {
    pub extent: [i32; 3],
    pub start: u32,
    pub row_pitch: u32,
    pub slice_pitch: u32,
}

impl Prepared {
    /// `None` for an image that only the one-lane path reads. That also words the fault if its memory is gone.
    pub fn new(Named { view, sampler }: &Named, memory: &Memory) -> Option<Self> {
        let (image, format) = (&view.image, view.image.format);
        let has_whole_words = format.texel_bytes().is_power_of_two() && format.kind != ChannelKind::SharedExponent;
        let is_exact = format.kind != ChannelKind::UnsignedNormalized || format.bits.iter().all(|&bits| bits <= 24);
        if !has_whole_words || !is_exact || image.levels.len() > MOST_LEVELS {
            return None;
        }
        let first = image.levels.iter().map(|plane| plane.address).min()?;
        let (mut levels, mut bytes) = (Vec::new(), 0);
        for plane in &image.levels {
            let extent = plane.extent.map(|side| i32::try_from(side).unwrap_or(0));
            let [row_pitch, slice_pitch] = [plane.row_pitch, plane.slice_pitch].map(|pitch| u32::try_from(pitch).ok());
            let start = u32::try_from(plane.address - first).ok().filter(|_| !extent.contains(&0))?;
            levels.push(Level { extent, start, row_pitch: row_pitch?, slice_pitch: slice_pitch? });
            let last = format.address(plane, plane.extent.map(|side| side - 1));
            bytes = bytes.max(last.checked_sub(first)? + u64::from(format.texel_bytes()));
        }
        let host = memory.translate(first, i32::try_from(bytes).ok()? as u64, false).ok()?;
        let border = sampler.filter(|sampler| sampler.addressing.contains(&Addressing::Border)).and_then(|sampler| {
            let (texel, bits) = (border(format, &sampler), format.encode(border(format, &sampler)));
            (format.decode(bits) == texel).then(|| [0, 32, 64, 96].map(|shift| (bits >> shift) as u32))
        });
        let sources = image.swizzle.0.map(|source| format.order.0.get(source as usize).copied().unwrap_or(source));
        let wraps_by_mask = [0, 1, 2].map(|axis| image.levels.iter().all(|it| it.extent[axis].is_power_of_two()));
        let fields = [0, 1, 2, 3].map(|index| {
            let (start, width) =
                (format.bits[..index].iter().map(|&width| u32::from(width)).sum::<u32>(), format.bits[index].into());
            (width > 0).then(|| Field {
                word: start as usize / 32,
                shift: start % 32,
                width,
                kind: format.kind_of(index),
            })
        });
        let (side_shift, size_shift) = (format.block_side().ilog2(), format.texel_bytes().ilog2());
        let prepared = Self {
            view: Arc::clone(view),
            sampler: *sampler,
            host,
            levels,
            fields,
            side_shift,
            size_shift,
            sources,
            border,
            wraps_by_mask,
            #[cfg(target_arch = "x86_64")]
            colours: None,
        };
        #[cfg(target_arch = "x86_64")]
        let prepared = Self { colours: super::colours::Levels::new(&prepared), ..prepared };
        Some(prepared)
    }
}
