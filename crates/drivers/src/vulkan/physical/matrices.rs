//! The shapes of cooperative matrices.

use warploom_chip::Feature;
use warploom_ir::op::Element;
use warploom_spirv::{MATRIX_SHAPES, MatrixShape};

use crate::vulkan::prelude::*;

fn component(element: Element) -> Option<vk::ComponentTypeKHR> {
    Some(match element {
        Element::F16 => vk::ComponentTypeKHR::FLOAT16,
        Element::F32 => vk::ComponentTypeKHR::FLOAT32,
        Element::F64 => vk::ComponentTypeKHR::FLOAT64,
        Element::S8 => vk::ComponentTypeKHR::SINT8,
        Element::U8 => vk::ComponentTypeKHR::UINT8,
        Element::S32 => vk::ComponentTypeKHR::SINT32,
        _ => return None,
    })
}

fn describe(shape: &MatrixShape) -> Option<vk::CooperativeMatrixPropertiesKHR<'static>> {
    let (factors, sums) = (component(shape.factors)?, component(shape.sums)?);
    // The IR has one type of integer sums. SPIR-V's have the sign of their factors.
    let sums = if factors == vk::ComponentTypeKHR::UINT8 { vk::ComponentTypeKHR::UINT32 } else { sums };
    Some(vk::CooperativeMatrixPropertiesKHR {
        m_size: shape.m,
        n_size: shape.n,
        k_size: shape.k,
        a_type: factors,
        b_type: factors,
        c_type: sums,
        result_type: sums,
        scope: vk::ScopeKHR::SUBGROUP,
        ..Default::default()
    })
}

commands!(
    fn vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(
        card: vk::PhysicalDevice,
        count: Out<u32>,
        list: OutList<vk::CooperativeMatrixPropertiesKHR>,
    ) {
        let shapes = if card.get()?.chip().has(Feature::Matrix) { MATRIX_SHAPES } else { &[] };
        enumerate_into(count, list, shapes.iter().filter_map(describe).collect())
    }
);
