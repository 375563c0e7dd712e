//! Blending and logical operations.

use std::ops::{BitAnd, BitOr, Not};

use wide::f32x4;

use super::codec::Channels;
use crate::each::Each;
use crate::{Combine, Equation, Factor, Logic, Term};

pub(super) struct Operands<'a> {
    pub source: &'a Channels,
    pub second: &'a Channels,
    pub destination: &'a Channels,
    pub constant: &'a Channels,
}

impl Operands<'_> {
    #[inline(always)]
    fn factor(&self, Factor { term, is_inverted }: Factor, channel: usize) -> f32x4 {
        let term = match term {
            Term::Zero => f32x4::ZERO,
            Term::SourceColour => self.source[channel],
            Term::SourceAlpha => self.source[3],
            Term::DestinationColour => self.destination[channel],
            Term::DestinationAlpha => self.destination[3],
            Term::ConstantColour => self.constant[channel],
            Term::ConstantAlpha => self.constant[3],
            Term::SaturatedAlpha if channel == 3 => f32x4::ONE,
            Term::SaturatedAlpha => self.source[3].min(f32x4::ONE - self.destination[3]),
            Term::SecondColour => self.second[channel],
            Term::SecondAlpha => self.second[3],
        };
        if is_inverted { f32x4::ONE - term } else { term }
    }

    /// A factor of plain zero takes even an infinity or a NaN away.
    #[inline(always)]
    fn weighted(&self, values: &Channels, factor: Factor, channel: usize) -> f32x4 {
        let is_zero = factor == Factor { term: Term::Zero, is_inverted: false };
        if is_zero { f32x4::ZERO } else { values[channel] * self.factor(factor, channel) }
    }

    #[inline(always)]
    pub fn blend(&self, equations: &[Equation; 2]) -> Channels {
        [0, 1, 2, 3].each(
            #[inline(always)]
            |channel| {
                let equation = equations[channel / 3];
                let source = self.weighted(self.source, equation.source, channel);
                let destination = self.weighted(self.destination, equation.destination, channel);
                match equation.combine {
                    Combine::Add => source + destination,
                    Combine::Subtract => source - destination,
                    Combine::ReverseSubtract => destination - source,
                    Combine::Least => self.source[channel].min(self.destination[channel]),
                    Combine::Greatest => self.source[channel].max(self.destination[channel]),
                }
            },
        )
    }
}

impl Logic {
    pub(super) fn apply<T>(self, source: T, destination: T) -> T
    where
        T: Copy + Default + Not<Output = T> + BitAnd<Output = T> + BitOr<Output = T>,
    {
        let cases = [source & destination, source & !destination, !source & destination, !source & !destination];
        (0..4).filter(|&case| self.0 >> case & 1 != 0).fold(T::default(), |bits, case| bits | cases[case])
    }
}
