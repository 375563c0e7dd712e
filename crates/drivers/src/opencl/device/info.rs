//! What a device says of itself.

use warploom_chip::{Chip, Feature};

use super::Features;
use crate::opencl::answer::version;
use crate::opencl::prelude::*;
use crate::opencl::program::VERSIONS;
use crate::opencl::{compiler, platform, queue};

/// Of a sub-buffer, in bytes: the size of the largest type.
pub const BASE_ALIGNMENT: u64 = 128;
/// Larger ones work, but their initial values pass through PTX as text.
const MOST_VARIABLE_BYTES: u64 = 16 << 20;
const CACHE_LINE_BYTES: u32 = 128;
/// Khronos gives numbers above this to vendors that have none on the PCI bus.
const VENDOR_ID: u32 = 0x1_FFFF;
/// Images, samplers and constant buffers are ordinary parameters, so any number fits that the parameters have room for.
const POINTER_BYTES: u32 = 8;

calls! {
    fn clGetDeviceInfo(device: Handle<Device>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let device = device.get()?;
        let answer = identity(&device, name)
            .or_else(|| limit(&device, name))
            .or_else(|| image_limit(device.chip(), name))
            .or_else(|| capability(device.chip(), name));
        answer.ok_or(CL_INVALID_VALUE)?.give(room, value, size)
    }
}

fn identity(device: &Device, name: u32) -> Option<Answer> {
    let chip = device.chip();
    Some(match name {
        CL_DEVICE_TYPE => Answer::of(CL_DEVICE_TYPE_GPU),
        CL_DEVICE_NAME => Answer::text(format!("{} (warploom {})", chip.product, chip.name)),
        CL_DEVICE_VENDOR => Answer::text(platform::NAME),
        CL_DEVICE_VENDOR_ID => Answer::of(VENDOR_ID),
        CL_DEVICE_PLATFORM => Answer::of(platform::handle()),
        CL_DEVICE_PROFILE => Answer::text(platform::PROFILE),
        CL_DEVICE_VERSION => Answer::text(platform::VERSION),
        CL_DEVICE_NUMERIC_VERSION => Answer::of(platform::NUMERIC_VERSION),
        // Programs key their caches of binaries by it.
        CL_DRIVER_VERSION => Answer::text(format!("{}+{}", env!("CARGO_PKG_VERSION"), compiler::edition(&device.card))),
        CL_DEVICE_OPENCL_C_VERSION => Answer::text("OpenCL C 1.2 warploom"),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            Answer::list([(1, 0), (1, 1), (1, 2), (3, 0)].map(|(major, minor)| ("OpenCL C", version(major, minor))))
        }
        // This is how a device says that it has passed none.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => Answer::text("v0000-01-01-00"),
        CL_DEVICE_UUID_KHR => Answer::list(chip.uuid(device.card.ordinal())),
        CL_DRIVER_UUID_KHR => Answer::list(*b"warploom OpenCL\0"),
        CL_DEVICE_LUID_VALID_KHR => Answer::of(false),
        CL_DEVICE_LUID_KHR => Answer::of(0u64),
        CL_DEVICE_NODE_MASK_KHR => Answer::of(0u32),
        CL_DEVICE_PARENT_DEVICE => Answer::of(Handle::<Device>::NULL),
        CL_DEVICE_REFERENCE_COUNT => Answer::of(1u32),
        _ => return None,
    })
}

fn limit(device: &Device, name: u32) -> Option<Answer> {
    let chip = device.chip();
    Some(match name {
        CL_DEVICE_MAX_COMPUTE_UNITS => Answer::of(chip.sm_count),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => Answer::of(chip.clocks.core_mhz),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => Answer::of(3u32),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => Answer::size(chip.block.max_threads),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => Answer::list(device.largest_work_group().map(|size| size as usize)),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Answer::size(chip.warp_width),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => {
            Answer::of(if Features::has_sub_groups(chip) { chip.block.max_threads / chip.warp_width } else { 0 })
        }
        CL_DEVICE_ADDRESS_BITS => Answer::of(8 * POINTER_BYTES),
        CL_DEVICE_GLOBAL_MEM_SIZE | CL_DEVICE_MAX_MEM_ALLOC_SIZE => Answer::of(chip.memory.global_bytes),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            Answer::size(MOST_VARIABLE_BYTES.min(chip.memory.global_bytes / 4))
        }
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE if chip.memory.l2_bytes == 0 => Answer::of(CL_NONE),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => Answer::of(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => Answer::of(u64::from(chip.memory.l2_bytes)),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => Answer::of(CACHE_LINE_BYTES),
        CL_DEVICE_LOCAL_MEM_TYPE => Answer::of(CL_LOCAL),
        CL_DEVICE_LOCAL_MEM_SIZE => Answer::of(u64::from(chip.block.shared_bytes)),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => Answer::of(u64::from(chip.memory.constant_bytes)),
        CL_DEVICE_MAX_PARAMETER_SIZE => Answer::size(chip.grid.max_parameter_bytes),
        CL_DEVICE_MAX_CONSTANT_ARGS
        | CL_DEVICE_MAX_SAMPLERS
        | CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => Answer::of((chip.grid.max_parameter_bytes / POINTER_BYTES).min(128)),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => Answer::of(8 * BASE_ALIGNMENT as u32),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => Answer::of(BASE_ALIGNMENT as u32),
        CL_DEVICE_PRINTF_BUFFER_SIZE => Answer::size(16u32 << 20),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => Answer::size(1u32),
        _ => return None,
    })
}

fn image_limit(chip: &Chip, name: u32) -> Option<Answer> {
    let limits = &chip.texture;
    Some(Answer::size(match name {
        CL_DEVICE_IMAGE2D_MAX_WIDTH => limits.max_2d[0],
        CL_DEVICE_IMAGE2D_MAX_HEIGHT => limits.max_2d[1],
        CL_DEVICE_IMAGE3D_MAX_WIDTH => limits.max_3d[0],
        CL_DEVICE_IMAGE3D_MAX_HEIGHT => limits.max_3d[1],
        CL_DEVICE_IMAGE3D_MAX_DEPTH => limits.max_3d[2],
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => limits.max_1d_linear,
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => limits.max_2d_layered[2],
        _ => return None,
    }))
}

fn capability(chip: &Chip, name: u32) -> Option<Answer> {
    let (features, first_version) = (Features::of(chip), version(1, 0));
    let floats = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
    let least_atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    let more_atomics = CL_DEVICE_ATOMIC_ORDER_ACQ_REL
        | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
        | CL_DEVICE_ATOMIC_SCOPE_DEVICE
        | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    let atomics = least_atomics | if Features::has_ordered_atomics(chip) { more_atomics } else { 0 };
    Some(match name {
        CL_DEVICE_EXTENSIONS => Answer::text(features.extensions.join(" ")),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => Answer::list(features.extensions.iter().map(|&it| (it, first_version))),
        CL_DEVICE_OPENCL_C_FEATURES => Answer::list(features.language.iter().map(|&it| (it, version(3, 0)))),
        // Some of libclc's single-precision functions flush subnormal numbers.
        CL_DEVICE_SINGLE_FP_CONFIG => Answer::of(floats | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG => Answer::of(if chip.has(Feature::Fp64) { floats | CL_FP_DENORM } else { 0 }),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => Answer::of(atomics),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            Answer::of(atomics | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM)
        }
        CL_DEVICE_EXECUTION_CAPABILITIES => Answer::of(CL_EXEC_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => Answer::of(queue::SUPPORTED),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT => Answer::of(chip.memory.ecc),
        CL_DEVICE_COMPILER_AVAILABLE | CL_DEVICE_LINKER_AVAILABLE => Answer::of(compiler::is_available()),
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => {
            Answer::of(Features::has_sub_groups(chip))
        }
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => {
            Answer::of(u32::from(chip.has(Feature::Fp64)))
        }
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => Answer::of(1u32),
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_IMAGE_SUPPORT
        | CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => Answer::of(true),

        CL_DEVICE_HOST_UNIFIED_MEMORY | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT | CL_DEVICE_PIPE_SUPPORT => {
            Answer::of(false)
        }
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF
        | CL_DEVICE_PARTITION_MAX_SUB_DEVICES
        | CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_MAX_PIPE_ARGS..=CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT..=CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => {
            Answer::of(0u32)
        }
        CL_DEVICE_HALF_FP_CONFIG
        | CL_DEVICE_SVM_CAPABILITIES
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES
        | CL_DEVICE_PARTITION_PROPERTIES
        | CL_DEVICE_PARTITION_AFFINITY_DOMAIN => Answer::of(0u64),
        CL_DEVICE_IL_VERSION => {
            Answer::text(Vec::from_iter(VERSIONS.map(|minor| format!("SPIR-V_1.{minor}"))).join(" "))
        }
        CL_DEVICE_ILS_WITH_VERSION => Answer::list(VERSIONS.map(|minor| ("SPIR-V", version(1, minor)))),
        CL_DEVICE_BUILT_IN_KERNELS => Answer::text(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION | CL_DEVICE_PARTITION_TYPE => Answer::EMPTY,
        _ => return None,
    })
}
