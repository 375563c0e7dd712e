//! What a kernel says of itself, its arguments and its groups.

use super::Kernel;
use crate::opencl::device::Features;
use crate::opencl::prelude::*;
use crate::opencl::program::ArgumentKind;

calls! {
    fn clGetKernelInfo(kernel: Handle<Kernel>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let kernel = kernel.get()?;
        let answer = match name {
            CL_KERNEL_FUNCTION_NAME => Answer::text(&kernel.description.name),
            CL_KERNEL_NUM_ARGS => Answer::of(kernel.description.arguments.len() as u32),
            CL_KERNEL_REFERENCE_COUNT => Answer::of(kernel.references()),
            CL_KERNEL_CONTEXT => Answer::of(kernel.program.context.handle()),
            CL_KERNEL_PROGRAM => Answer::of(kernel.program.handle()),
            CL_KERNEL_ATTRIBUTES => Answer::text(&kernel.description.attributes),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }

    fn clGetKernelArgInfo(kernel: Handle<Kernel>, index: u32, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let kernel = kernel.get()?;
        let argument = kernel.description.arguments.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)?;
        let answer = match name {
            CL_KERNEL_ARG_ADDRESS_QUALIFIER => Answer::of(match argument.kind {
                ArgumentKind::Global | ArgumentKind::Image { .. } => CL_KERNEL_ARG_ADDRESS_GLOBAL,
                ArgumentKind::Constant => CL_KERNEL_ARG_ADDRESS_CONSTANT,
                ArgumentKind::Local => CL_KERNEL_ARG_ADDRESS_LOCAL,
                ArgumentKind::Value | ArgumentKind::Sampler => CL_KERNEL_ARG_ADDRESS_PRIVATE,
            }),
            CL_KERNEL_ARG_ACCESS_QUALIFIER => Answer::of(match argument.kind {
                ArgumentKind::Image { writes: false, .. } => CL_KERNEL_ARG_ACCESS_READ_ONLY,
                ArgumentKind::Image { reads: false, .. } => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                ArgumentKind::Image { .. } => CL_KERNEL_ARG_ACCESS_READ_WRITE,
                _ => CL_KERNEL_ARG_ACCESS_NONE,
            }),
            CL_KERNEL_ARG_TYPE_NAME => Answer::text(&argument.type_name),
            // The header has 64 bits where `opencl-sys` has 32.
 CL_KERNEL_ARG_TYPE_QUALIFIER => Answer::of(cl_bitfield::from(argument.qualifiers)),
            CL_KERNEL_ARG_NAME => Answer::text(&argument.name),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }

    fn clGetKernelWorkGroupInfo(
        kernel: Handle<Kernel>, device: Handle<Device>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>,
    ) {
        let kernel = kernel.get()?;
        let code = kernel.code_for(device).ok_or(CL_INVALID_DEVICE)?;
        let required = kernel.description.required_size.unwrap_or_default();
        let answer = match name {
            CL_KERNEL_WORK_GROUP_SIZE => Answer::size(code.max_threads()),
            CL_KERNEL_COMPILE_WORK_GROUP_SIZE => Answer::list(required.map(|size| size as usize)),
            CL_KERNEL_LOCAL_MEM_SIZE => Answer::of(kernel.local_argument_bytes().saturating_add(code.static_shared_bytes().into())),
            CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Answer::size(kernel.program.context.card().chip().warp_width),
            CL_KERNEL_PRIVATE_MEM_SIZE => Answer::of(u64::from(code.local_bytes())),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }

    fn clGetKernelSubGroupInfo(
        kernel: Handle<Kernel>, device: Handle<Device>, name: u32, input_bytes: usize, input: List<u64>,
        room: usize, value: OutList<u8>, size: Option<Out<usize>>,
    ) {
        let kernel = kernel.get()?;
        let (code, chip) = (kernel.code_for(device).ok_or(CL_INVALID_DEVICE)?, kernel.program.context.card().chip());
        CL_INVALID_OPERATION.unless(Features::has_sub_groups(chip))?;
        let (width, most) = (u64::from(chip.warp_width), u64::from(code.max_threads()));
        let axes = |bytes: usize| CL_INVALID_VALUE.unless([8, 16, 24].contains(&bytes)).map(|()| bytes / 8);
        let product = || Result::<_>::Ok(input.items(axes(input_bytes)?)?.iter().copied().fold(1, u64::saturating_mul));
        let answer = match name {
            CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => Answer::size(product()?.min(width)),
            CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => Answer::size(product()?.div_ceil(width)),
            CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
                let items = product()?.saturating_mul(width);
                let sizes = if (1..=most).contains(&items) { [items, 1, 1] } else { [0; 3] };
                Answer::list(sizes.into_iter().take(if value.is_null() { 3 } else { axes(room)? }))
            }
            CL_KERNEL_MAX_NUM_SUB_GROUPS => Answer::size(most.div_ceil(width)),
            CL_KERNEL_COMPILE_NUM_SUB_GROUPS => Answer::size(0u32),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }
}

pub use clGetKernelSubGroupInfo as clGetKernelSubGroupInfoKHR;
