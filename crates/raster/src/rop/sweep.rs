//! Clears and resolves.

use bytemuck::cast;
use warploom_engine::image::ChannelKind;
use warploom_engine::stepping::with_device_arithmetic;
use warploom_engine::{Fault, Machine};
use wide::{f32x4, i32x4};

use super::codec::{self, Channels, Fields};
use super::surface::{Surface, Texels};
use crate::each::Each;
use crate::{Area, Resolution, Sweep};

impl Sweep {
    pub fn perform(&self, machine: &Machine) -> Result<(), Fault> {
        let memory = &machine.memory;
        match *self {
            Self::Clear { target, area, bits } => clear(&Surface::new(memory, target)?, area, bits),
            Self::Resolve { from, to, area, corner, mode } => {
                let resolve = Resolve { from: Surface::new(memory, from)?, to: Surface::new(memory, to)?, mode };
                with_device_arithmetic(|| resolve.area(area, corner));
            }
            Self::Blit(blit) => with_device_arithmetic(|| blit.perform(machine))?,
        }
        Ok(())
    }
}

fn clear(surface: &Surface, area: Area, bits: u128) {
    let Area { from, to } = area.within(surface.target.area());
    let row = bits.to_le_bytes()[..surface.texel_bytes].repeat(to[0].saturating_sub(from[0]) as usize);
    for sample in 0..surface.target.samples() as usize {
        (from[1]..to[1]).for_each(|y| surface.span.set_bytes(surface.offset([from[0], y], sample), &row));
    }
}

struct Resolve {
    from: Surface,
    to: Surface,
    mode: Resolution,
}

impl Resolve {
    fn area(&self, area: Area, corner: [u32; 2]) {
        let (from, to) = (self.from.target.area().within(area).to, self.to.target.area().to);
        let size = [0, 1].each(|it| from[it].saturating_sub(area.from[it]).min(to[it].saturating_sub(corner[it])));
        let format = self.from.target.format;
        let fields = Fields::of(format);
        for y in (0..size[1]).step_by(2) {
            for x in (0..size[0]).step_by(2) {
                let (from, to) =
                    ([area.from[0] + x, area.from[1] + y], self.to.quad([corner[0] + x, corner[1] + y], 0));
                let is_wanted = |pixel: &u32| x + pixel % 2 < size[0] && y + pixel / 2 < size[1];
                match fields.as_ref().filter(|_| is_wanted(&3)) {
                    Some(fields) => {
                        to.set_words(self.quad(from, Texels::words, |it| fields.decode(it), |it| fields.encode(&it)))
                    }
                    None => {
                        let texels = self.quad(
                            from,
                            Texels::bits,
                            |it| codec::decode(format, it),
                            |it| codec::encode(format, it),
                        );
                        (0..4).filter(is_wanted).for_each(|pixel| to.set_bits(pixel as usize, texels[pixel as usize]));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn quad<'a, T: Copy + PartialEq>(
        &'a self,
        corner: [u32; 2],
        read: impl Fn(&Texels<'a>) -> T,
        decode: impl Fn(T) -> Channels,
        encode: impl Fn(Channels) -> T,
    ) -> T {
        let (is_float, count) = (self.from.target.format.is_float(), self.from.target.samples() as usize);
        let (first, others) =
            (read(&self.from.quad(corner, 0)), (1..count).map(|it| read(&self.from.quad(corner, it))));
        let is_first = self.mode == Resolution::First || self.mode == Resolution::Mean && !is_float;
        if is_first || others.clone().all(|sample| sample == first) {
            return first;
        }
        let join = |one: Channels, other: Channels| [0, 1, 2, 3].each(|it| self.join(one[it], other[it]));
        let channels = others.map(&decode).fold(decode(first), join);
        encode(if self.mode == Resolution::Mean { channels.each(|sum| sum / count as f32) } else { channels })
    }

    #[inline(always)]
    fn join(&self, one: f32x4, other: f32x4) -> f32x4 {
        let [first, second]: [i32x4; 2] = cast([one, other]);
        let is_less = match self.from.target.format.kind {
            _ if self.mode == Resolution::Mean => return one + other,
            ChannelKind::Signed => cast(first.simd_lt(second)),
            ChannelKind::Unsigned => cast(first.cast_unsigned().simd_lt(second.cast_unsigned())),
            _ => one.simd_lt(other),
        };
        if self.mode == Resolution::Least { is_less.bitselect(one, other) } else { is_less.bitselect(other, one) }
    }
}
