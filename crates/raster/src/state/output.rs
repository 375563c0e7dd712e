//! What becomes of fragments.

use warploom_engine::image::DepthTest;

use super::Target;

#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// 1 or 4, at the standard positions. Every target has as many.
    pub samples: u32,
    pub mask: u32,
    /// Each sample is shaded by itself, as it also is if the shader asks for anything of a sample.
    pub shades_samples: bool,
    pub alpha_to_coverage: bool,
    pub alpha_to_one: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Depth {
    pub target: Target,
    /// Of a fragment's depth against the stored one.
    pub test: DepthTest,
    pub writes: bool,
    /// Samples fail where the stored depth is outside these.
    pub bounds: Option<[f32; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Stencil {
    /// A byte for each sample.
    pub target: Target,
    pub front: StencilFace,
    pub back: StencilFace,
}

#[derive(Clone, Copy, Debug)]
pub struct StencilFace {
    /// Of the reference against the stored value.
    pub test: DepthTest,
    pub reference: u8,
    pub compare_mask: u8,
    pub write_mask: u8,
    pub on_fail: StencilOp,
    pub on_depth_fail: StencilOp,
    pub on_pass: StencilOp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StencilOp {
    Keep,
    Zero,
    Replace,
    IncrementAndClamp,
    DecrementAndClamp,
    Invert,
    IncrementAndWrap,
    DecrementAndWrap,
}

#[derive(Clone, Copy, Debug)]
pub struct Colour {
    pub target: Target,
    /// For the colours, then for alpha. Integers are never blended.
    pub blend: Option<[Equation; 2]>,
    /// Red, green, blue and alpha.
    pub writes: [bool; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Equation {
    pub source: Factor,
    pub destination: Factor,
    pub combine: Combine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Factor {
    pub term: Term,
    /// The factor is 1 less the term.
    pub is_inverted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Zero,
    SourceColour,
    SourceAlpha,
    DestinationColour,
    DestinationAlpha,
    ConstantColour,
    ConstantAlpha,
    SaturatedAlpha,
    SecondColour,
    SecondAlpha,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Add,
    Subtract,
    ReverseSubtract,
    Least,
    Greatest,
}

/// A truth table. From the lowest bit up: both bits are set, only the source's, only the destination's, neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Logic(pub u8);
