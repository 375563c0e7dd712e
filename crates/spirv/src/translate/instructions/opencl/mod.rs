//! `OpenCL.std`. What a chip does in a few instructions is done in place, and the rest by OpenCL C's own functions.

mod groups;
mod printing;
mod vectors;

use std::f64::consts::{LOG2_10, LOG10_2};

use rspirv::spirv::{GlslStd450Op as Glsl, OpenclStd100Op as Cl};
use warploom_ir::op::{Approximation, Comparison, FloatOp, IntOp};
use warploom_ir::{Type, Value};

use super::arithmetic::is_negative;
use crate::binary::Instruction;
use crate::emit::{signed, unsigned};
use crate::error::{OrInvalid, Result, require};
use crate::translate::Translator;
use crate::translate::library::spelling;
use crate::translate::values::Kind::Integer;
use crate::translate::values::Numbers;

impl Translator<'_> {
    pub(super) fn opencl(&mut self, number: u32, i: Instruction) -> Result {
        use Cl::*;
        let (e, op) = (self.e, Cl::from_u32(number).or_invalid("OpenCL.std has no such instruction")?);
        if let Some(same) = in_glsl(op) {
            return self.glsl(same as u32, i);
        }
        match op {
            sqrt => self.map_reals(i, |[x]| x.apply(FloatOp::Sqrt, &[])),
            copysign => self.map_reals(i, |[x, y]| x.with_sign_of(y)),
            native_divide | half_divide => self.map_reals(i, |[x, y]| x / y),
            native_recip | half_recip => self.map_reals(i, |[x]| 1.0 / x),
            native_exp10 | half_exp10 => self.in_single(i, |[x]| (x * LOG2_10).approximate(Approximation::Exp2)),
            native_log10 | half_log10 => self.in_single(i, |[x]| x.approximate(Approximation::Log2) * LOG10_2),
            u_abs => self.map(i, Integer, |_, [x]| x),
            clz => self.map(i, Integer, |ty, [x]| e.resize(ty, Type::U32, e.integer(IntOp::LeadingZeros, ty, &[x]))),
            popcount => self.map(i, Integer, |ty, [x]| e.resize(ty, Type::U32, e.integer(IntOp::CountOnes, ty, &[x]))),
            s_mul_hi | u_mul_hi => self.map_integers::<2>(i, IntOp::MulHigh, op == s_mul_hi),
            s_mul24 | u_mul24 => self.map_integers::<2>(i, IntOp::MulLow, false),
            s_mad24 | u_mad24 => self.map_integers::<3>(i, IntOp::MadLow, false),
            rotate => self.map(i, Integer, |ty, [x, by]| {
                let by = e.int_by(IntOp::And, Type::U32, e.resize(Type::U32, ty, by), (ty.bits() - 1).into());
                let back = e.int(IntOp::Sub, Type::U32, &[e.word(ty.bits()), by]);
                e.integer(
                    IntOp::Or,
                    ty,
                    &[e.integer(IntOp::ShiftLeft, ty, &[x, by]), e.integer(IntOp::ShiftRight, ty, &[x, back])],
                )
            }),
            select | bitselect | shuffle | shuffle2 => self.choose(op, i),
            prefetch => Ok(()),
            printf => self.print(i),
            _ if (vloadn as u32..=vstorea_halfn_r as u32).contains(&number) => self.move_vector(op, i),
            _ => self.by_library(op, i),
        }
    }

    fn choose(&mut self, op: Cl, i: Instruction) -> Result {
        let (e, operands) = (self.e, i.operands.iter().map(|&id| self.any_numbers(id)).collect::<Result<Vec<_>>>()?);
        let (last, sources) = operands
            .split_last()
            .filter(|it| it.1.len() == if op == Cl::shuffle { 1 } else { 2 })
            .or_invalid("it has too few operands")?;
        let (ty, bits, all) =
            (sources[0].ty, unsigned(last.ty.bits()), Vec::from_iter(sources.iter().flat_map(|it| it.values.clone())));
        require(
            operands.iter().all(|it| it.ty != Type::Pred && it.ty.bits() == ty.bits()),
            "its operands' types differ",
        )?;
        let count = last.values.len();
        require(matches!(op, Cl::shuffle | Cl::shuffle2) || all.len() == 2 * count, "its operands' lengths differ")?;
        let each = |(place, &choice): (usize, &Value)| match op {
            Cl::select if count == 1 => {
                e.select(e.compare_integers(Comparison::Eq, bits, choice, e.constant(bits.class(), 0)), all[0], all[1])
            }
            Cl::select => e.select(is_negative(e, bits, choice), all[count + place], all[place]),
            Cl::bitselect => {
                let differing = e.integer(IntOp::Xor, bits, &[all[place], all[count + place]]);
                e.integer(IntOp::Xor, bits, &[all[place], e.integer(IntOp::And, bits, &[differing, choice])])
            }
            _ => self
                .pick(&all, e.int_by(IntOp::And, Type::U32, e.resize(Type::U32, bits, choice), all.len() as u64 - 1)),
        };
        let values = Vec::from_iter(last.values.iter().enumerate().map(each));
        self.define_numbers(i, ty, values)
    }

    fn by_library(&mut self, op: Cl, i: Instruction) -> Result {
        use Cl::*;
        let full_name = format!("{op:?}");
        let name = full_name.trim_start_matches("s_").trim_start_matches("u_");
        let has_output = matches!(op, fract | frexp | lgamma_r | modf | remquo | sincos);
        let (inputs, output) = i.operands.split_at(i.operands.len().saturating_sub(has_output.into()));
        let mut operands = inputs.iter().map(|&id| self.any_numbers(id)).collect::<Result<Vec<_>>>()?;
        let is_signed = |place| {
            full_name.starts_with("s_") && (op != s_upsample || place == 0) || matches!(op, ldexp | pown | rootn)
        };
        operands.iter_mut().enumerate().filter(|it| is_signed(it.0)).for_each(|(_, it)| it.ty = signed(it.ty));
        let result = self.ty(i.ty)?;
        let (ty, count) = (result.number().or_invalid("its result must be a scalar or a vector")?, result.count()?);
        let is_geometric = matches!(op, length | distance | normalize | fast_normalize);
        let call = |t: &mut Self, ty, place: usize, body: &dyn Fn(String) -> String| {
            let own = |it: &Numbers| {
                Vec::from_iter(
                    it.values
                        .iter()
                        .cycle()
                        .skip(if is_geometric { 0 } else { place })
                        .take(if is_geometric { it.values.len() } else { 1 })
                        .map(|&value| (it.ty, value)),
                )
            };
            let scalars = Vec::from_iter(operands.iter().flat_map(own));
            t.call_library(ty, &scalars, |words| match words.len() / operands.len().max(1) {
                ..2 => body(words.join(", ")),
                width => body(
                    Vec::from_iter(
                        words.chunks(width).map(|it| format!("({}{width})({})", spelling(ty), it.join(", "))),
                    )
                    .join(", "),
                ),
            })
        };
        let mut second = String::new();
        if let [output] = *output {
            let pointer = self.pointer(output)?;
            let ty = signed(pointer.pointee.number().or_invalid("it needs a pointer to numbers")?);
            second = format!("{} second; ", spelling(ty));
            let body = |list| format!("{second}{name}({list}, &second); return second;");
            let values = (0..count).map(|place| call(self, ty, place, &body)).collect::<Result<Vec<_>>>()?;
            self.store(&pointer, &values)?;
        }
        let value = |place| {
            let component = if is_geometric && count > 1 { format!(".s{place:x}") } else { String::new() };
            call(self, ty, place, &|list| {
                format!("{second}return {name}({list}{}){component};", if has_output { ", &second" } else { "" })
            })
        };
        let values = (0..count).map(value).collect::<Result<Vec<_>>>()?;
        self.define_numbers(i, ty, values)
    }
}

/// Where GLSL's instruction is exact enough.
fn in_glsl(op: Cl) -> Option<Glsl> {
    use Cl::*;
    Some(match op {
        ceil => Glsl::Ceil,
        floor => Glsl::Floor,
        trunc => Glsl::Trunc,
        rint => Glsl::RoundEven,
        fabs => Glsl::FAbs,
        fma | mad => Glsl::Fma,
        fmin | fmin_common => Glsl::NMin,
        fmax | fmax_common => Glsl::NMax,
        fclamp => Glsl::NClamp,
        mix => Glsl::FMix,
        step => Glsl::Step,
        smoothstep => Glsl::SmoothStep,
        degrees => Glsl::Degrees,
        radians => Glsl::Radians,
        cross => Glsl::Cross,
        fast_length => Glsl::Length,
        fast_distance => Glsl::Distance,
        native_sin => Glsl::Sin,
        native_cos => Glsl::Cos,
        native_tan => Glsl::Tan,
        native_exp | half_exp => Glsl::Exp,
        native_exp2 | half_exp2 => Glsl::Exp2,
        native_log | half_log => Glsl::Log,
        native_log2 | half_log2 => Glsl::Log2,
        native_powr => Glsl::Pow,
        native_sqrt | half_sqrt => Glsl::Sqrt,
        native_rsqrt | half_rsqrt => Glsl::InverseSqrt,
        s_abs => Glsl::SAbs,
        s_min => Glsl::SMin,
        u_min => Glsl::UMin,
        s_max => Glsl::SMax,
        u_max => Glsl::UMax,
        s_clamp => Glsl::SClamp,
        u_clamp => Glsl::UClamp,
        _ => return None,
    })
}
