//! The state that either a pipeline gives or, if it calls it dynamic, a command.

use vk::DynamicState as Dynamic;
use warploom_device::image::DepthTest;
use warploom_device::raster::{Area, Bias, StencilOp, Viewport};

use crate::vulkan::pass::targets;
use crate::vulkan::prelude::*;
use crate::vulkan::resource::sampler::comparison;

/// Declares a structure of optional settings, each with the dynamic states that leave it to a command.
macro_rules! settings {
    ($name:ident { $($field:ident: $type:ty = $first:ident $(| $other:ident)?,)* } $($more:tt)*) => {
        #[derive(Clone, Copy, Default)]
        pub struct $name {
            $(pub $field: Option<$type>,)*
            $($more)*
        }

        impl $name {
            /// Says whether the state is one of these.
            fn unset(&mut self, state: Dynamic) -> bool {
                match state {
                    $(Dynamic::$first $(| Dynamic::$other)? => self.$field = None,)*
                    _ => return false,
                }
                true
            }

            fn fill_from(&mut self, other: &Self) {
                $(self.$field = self.$field.or(other.$field);)*
            }

            $(pub fn $field(&self) -> Result<$type> {
                self.$field.ok_or_else(|| {
                    invalid(concat!("the pipeline's state ", stringify!($first), " is dynamic, and has not been set"))
                })
            })*
        }
    };
}

settings!(Settings {
    topology: vk::PrimitiveTopology = PRIMITIVE_TOPOLOGY,
    restarts: bool = PRIMITIVE_RESTART_ENABLE,
    discards: bool = RASTERIZER_DISCARD_ENABLE,
    viewport: Viewport = VIEWPORT | VIEWPORT_WITH_COUNT,
    scissor: Area = SCISSOR | SCISSOR_WITH_COUNT,
    culled: vk::CullModeFlags = CULL_MODE,
    front: vk::FrontFace = FRONT_FACE,
    line_width: f32 = LINE_WIDTH,
    is_biased: bool = DEPTH_BIAS_ENABLE,
    bias: Bias = DEPTH_BIAS,
    tests_depth: bool = DEPTH_TEST_ENABLE,
    writes_depth: bool = DEPTH_WRITE_ENABLE,
    depth_test: DepthTest = DEPTH_COMPARE_OP,
    tests_bounds: bool = DEPTH_BOUNDS_TEST_ENABLE,
    bounds: [f32; 2] = DEPTH_BOUNDS,
    tests_stencil: bool = STENCIL_TEST_ENABLE,
    blend_constants: [f32; 4] = BLEND_CONSTANTS,
}
    /// The front, and the back.
    pub faces: [Face; 2],
);

settings!(Face {
    operations: Operations = STENCIL_OP,
    compare_mask: u8 = STENCIL_COMPARE_MASK,
    write_mask: u8 = STENCIL_WRITE_MASK,
    reference: u8 = STENCIL_REFERENCE,
});

/// The stencil test, and what is done when it fails, when both tests pass, and when only the depth test fails.
pub type Operations = (DepthTest, [StencilOp; 3]);

pub fn operations(test: vk::CompareOp, ops: [vk::StencilOp; 3]) -> Result<Operations> {
    use StencilOp::*;
    let all = [Keep, Zero, Replace, IncrementAndClamp, DecrementAndClamp, Invert, IncrementAndWrap, DecrementAndWrap];
    let [on_fail, on_pass, on_depth_fail] = ops.map(|op| choose(&all, op.as_raw(), "stencil operation"));
    Ok((comparison(test), [on_fail?, on_pass?, on_depth_fail?]))
}

/// The one item of a list of viewports or scissors.
fn only<T: Copy>(list: &[T]) -> Result<T> {
    match list {
        [one] => Ok(*one),
        _ => Err(unsupported(format!("drawing with {} viewports or scissors", list.len()))),
    }
}

impl Settings {
    /// A pipeline's, with a command buffer's where it has none.
    pub fn or(mut self, set: &Self) -> Self {
        self.fill_from(set);
        self.faces.iter_mut().zip(&set.faces).for_each(|(face, set)| face.fill_from(set));
        self
    }

    pub fn make_dynamic(&mut self, state: Dynamic) -> Result {
        let [front, back] = &mut self.faces;
        let is_known = front.unset(state) | back.unset(state) | self.unset(state);
        if is_known || state == Dynamic::VERTEX_INPUT_BINDING_STRIDE {
            return Ok(());
        }
        Err(unsupported(format!("the dynamic state {state:?}")))
    }

    pub fn set_viewports(&mut self, viewports: &[vk::Viewport]) -> Result {
        let vk::Viewport { x, y, width, height, min_depth, max_depth } = only(viewports)?;
        self.viewport = Some(Viewport { corner: [x, y], size: [width, height], depths: [min_depth, max_depth] });
        Ok(())
    }

    pub fn set_scissors(&mut self, scissors: &[vk::Rect2D]) -> Result {
        only(scissors).map(|scissor| self.scissor = Some(targets::area(scissor)))
    }

    pub fn of_primitives(
        assembly: &vk::PipelineInputAssemblyStateCreateInfo,
        state: &vk::PipelineRasterizationStateCreateInfo,
    ) -> Self {
        Self {
            topology: Some(assembly.topology),
            restarts: Some(assembly.primitive_restart_enable != 0),
            discards: Some(state.rasterizer_discard_enable != 0),
            culled: Some(state.cull_mode),
            front: Some(state.front_face),
            line_width: Some(state.line_width),
            is_biased: Some(state.depth_bias_enable != 0),
            bias: Some(Bias {
                constant: state.depth_bias_constant_factor,
                slope: state.depth_bias_slope_factor,
                clamp: state.depth_bias_clamp,
            }),
            ..Self::default()
        }
    }

    pub fn set_tests(&mut self, state: &vk::PipelineDepthStencilStateCreateInfo) {
        self.tests_depth = Some(state.depth_test_enable != 0);
        self.writes_depth = Some(state.depth_write_enable != 0);
        self.depth_test = Some(comparison(state.depth_compare_op));
        self.tests_bounds = Some(state.depth_bounds_test_enable != 0);
        self.bounds = Some([state.min_depth_bounds, state.max_depth_bounds]);
        self.tests_stencil = Some(state.stencil_test_enable != 0);
        self.faces = [state.front, state.back].map(|face| Face {
            // They may be anything if they are never used.
            operations: operations(face.compare_op, [face.fail_op, face.pass_op, face.depth_fail_op]).ok(),
            compare_mask: Some(face.compare_mask as u8),
            write_mask: Some(face.write_mask as u8),
            reference: Some(face.reference as u8),
        });
    }
}
