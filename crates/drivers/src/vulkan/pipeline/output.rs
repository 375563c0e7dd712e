//! How a pipeline's fragments are sampled and blended.

use warploom_device::raster::{Combine, Equation, Factor, Logic, Sampling, Term};

use crate::vulkan::physical::limits::SAMPLE_COUNTS;
use crate::vulkan::prelude::*;

/// For one colour attachment.
#[derive(Clone, Copy)]
pub struct Blending {
    pub equations: Option<[Equation; 2]>,
    pub writes: [bool; 4],
}

pub fn sampling(state: &vk::PipelineMultisampleStateCreateInfo) -> Result<Sampling> {
    let samples = state.rasterization_samples.as_raw();
    if !samples.is_power_of_two() || !SAMPLE_COUNTS.contains(state.rasterization_samples) {
        return Err(unsupported(format!("drawing with {samples} samples")));
    }
    Ok(Sampling {
        samples,
        mask: optional!(state.p_sample_mask)?.copied().unwrap_or(u32::MAX),
        shades_samples: state.sample_shading_enable != 0 && state.min_sample_shading * samples as f32 > 1.0,
        alpha_to_coverage: state.alpha_to_coverage_enable != 0,
        alpha_to_one: state.alpha_to_one_enable != 0,
    })
}

/// The API numbers the operations by their truth tables.
pub fn logic(state: &vk::PipelineColorBlendStateCreateInfo) -> Result<Option<Logic>> {
    let tables: [_; 16] = std::array::from_fn(|table| Logic(table as u8));
    (state.logic_op_enable != 0).then(|| choose(&tables, state.logic_op.as_raw(), "logic operation")).transpose()
}

pub fn blending(state: &vk::PipelineColorBlendAttachmentState) -> Result<Blending> {
    let equations = || {
        let colour = equation(state.src_color_blend_factor, state.dst_color_blend_factor, state.color_blend_op)?;
        equation(state.src_alpha_blend_factor, state.dst_alpha_blend_factor, state.alpha_blend_op)
            .map(|alpha| [colour, alpha])
    };
    Ok(Blending {
        equations: (state.blend_enable != 0).then(equations).transpose()?,
        writes: std::array::from_fn(|channel| state.color_write_mask.as_raw() >> channel & 1 != 0),
    })
}

fn equation(source: vk::BlendFactor, destination: vk::BlendFactor, op: vk::BlendOp) -> Result<Equation> {
    use Combine::{Add, Greatest, Least, ReverseSubtract, Subtract};
    let combine = choose(&[Add, Subtract, ReverseSubtract, Least, Greatest], op.as_raw(), "blend operation")?;
    Ok(Equation { source: factor(source)?, destination: factor(destination)?, combine })
}

fn factor(factor: vk::BlendFactor) -> Result<Factor> {
    use vk::BlendFactor as F;
    // Each but the first is followed by its inverse.
    let terms = [
        (F::SRC_ALPHA_SATURATE, Term::SaturatedAlpha),
        (F::ZERO, Term::Zero),
        (F::SRC_COLOR, Term::SourceColour),
        (F::DST_COLOR, Term::DestinationColour),
        (F::SRC_ALPHA, Term::SourceAlpha),
        (F::DST_ALPHA, Term::DestinationAlpha),
        (F::CONSTANT_COLOR, Term::ConstantColour),
        (F::CONSTANT_ALPHA, Term::ConstantAlpha),
        (F::SRC1_COLOR, Term::SecondColour),
        (F::SRC1_ALPHA, Term::SecondAlpha),
    ];
    let plain = terms.iter().map(|&(own, term)| (own.as_raw(), Factor { term, is_inverted: false }));
    let inverted = terms[1..].iter().map(|&(own, term)| (own.as_raw() + 1, Factor { term, is_inverted: true }));
    let found = plain.chain(inverted).find(|(number, _)| *number == factor.as_raw());
    found.map(|found| found.1).ok_or_else(|| invalid(format!("{factor:?} is not a blend factor")))
}
