//! Launching kernels.

use warploom_device::{Launch, Shape};
use warploom_ir::KernelSignature;

use super::function::Function;
use crate::cuda::driver::context::Context;
use crate::cuda::driver::graph::Operation;
use crate::cuda::driver::prelude::*;
use crate::cuda::driver::stream::{Attributes, Event, Stream};

const EXTRA_END: usize = 0;
const EXTRA_BUFFER: usize = 1;
const EXTRA_BUFFER_SIZE: usize = 2;
const DEVICE_UPDATABLE: u32 = 13;

/// A launch that has been checked, with what a graph's node must be able to say about it.
#[derive(Clone)]
pub(in crate::cuda::driver) struct KernelLaunch {
    pub function: CUfunction,
    pub context: CUcontext,
    pub launch: Arc<Launch>,
    pub attributes: Attributes,
    /// Where each argument lies in the launch, once the program has asked.
    argument_addresses: Vec<usize>,
}

impl KernelLaunch {
    pub fn new(request: &CUDA_KERNEL_NODE_PARAMS, attributes: Attributes) -> Result<Self> {
        let handle = if request.function.is_null() { request.kernel.cast() } else { request.function };
        let function = Function::get_in(handle, request.context)?;
        let arguments = arguments(function.kernel()?.signature(), request)?;
        Self::checked(
            &function,
            shape(request.grid, request.block, request.shared_bytes, &attributes),
            arguments,
            attributes,
        )
    }

    pub fn with_attributes(&self, attributes: Attributes) -> Result<Self> {
        let old = self.launch.shape();
        let shape = shape(old.grid, old.block, old.dynamic_shared_bytes, &attributes);
        Self::checked(&*Function::get(self.function)?, shape, self.launch.parameters().to_vec(), attributes)
    }

    /// Its pointers stay valid until this launch is changed or dropped.
    pub fn describe(&mut self) -> CUDA_KERNEL_NODE_PARAMS {
        if self.argument_addresses.is_empty() {
            let start = self.launch.parameters().as_ptr() as usize;
            let parameters = self.launch.kernel().signature().parameters.iter();
            self.argument_addresses = parameters.map(|parameter| start + parameter.offset as usize).collect();
        }
        let shape = self.launch.shape();
        let parameters = if self.argument_addresses.is_empty() {
            std::ptr::null_mut()
        } else {
            self.argument_addresses.as_mut_ptr().cast()
        };
        let request = request(self.function, shape.grid, shape.block, shape.dynamic_shared_bytes, parameters);
        CUDA_KERNEL_NODE_PARAMS { context: self.context, ..request }
    }

    fn checked(function: &Function, shape: Shape, arguments: Vec<u8>, attributes: Attributes) -> Result<Self> {
        if attributes.find(DEVICE_UPDATABLE).is_some_and(|value| value.0[0] != 0) {
            return Err(CUresult::NOT_SUPPORTED.because("kernel nodes that the device updates are not implemented"));
        }
        let context = Context::find(function.module.context)?;
        let launch = Launch::new(&context.work, Arc::clone(function.kernel_as_preferred()?), shape, arguments);
        if let Err(warploom_device::Error::Launch { limit, .. }) = launch {
            crate::recording::note_refusal(limit);
        }
        let launch = Arc::new(launch?);
        Ok(Self {
            function: function.handle,
            context: context.handle,
            launch,
            attributes,
            argument_addresses: Vec::new(),
        })
    }
}

pub(super) fn shape(grid: [u32; 3], block: [u32; 3], dynamic_shared_bytes: u32, attributes: &Attributes) -> Shape {
    let cluster =
        attributes.find(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).map(|value| [0, 1, 2].map(|axis| value.0[axis]));
    let cooperative = attributes.find(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).is_some_and(|value| value.0[0] != 0);
    Shape {
        any_grid: false,
        grid,
        block,
        cluster: cluster.filter(|size| *size != [0; 3]),
        dynamic_shared_bytes,
        cooperative,
    }
}

pub(super) fn attributes_of(config: &CUlaunchConfig) -> Result<Attributes> {
    // SAFETY: a configuration points at as many attributes as it counts.
    let list = unsafe { List::from_raw(config.attributes) }?;
    let mut attributes = Attributes::default();
    list.items(config.attribute_count as usize)?.iter().try_for_each(|given| attributes.set(given.id, given.value))?;
    Ok(attributes)
}

/// Copies the arguments, which come either one by one or as a ready buffer.
fn arguments(signature: &KernelSignature, request: &CUDA_KERNEL_NODE_PARAMS) -> Result<Vec<u8>> {
    let mut bytes = vec![0; signature.parameter_bytes() as usize];
    if !request.extra.is_null() {
        CUresult::INVALID_VALUE.unless(request.parameters.is_null())?;
        let (buffer, size) = extra_buffer(request.extra)?;
        // A structure of arguments may be padded at its end.
        if size < bytes.len() {
            let problem = format!("a launch gives {size} bytes of parameters, and its kernel takes {}", bytes.len());
            return Err(CUresult::LAUNCH_OUT_OF_RESOURCES.because(problem));
        }
        return Ok(buffer.items(bytes.len())?.to_vec());
    }
    // SAFETY: the program gives a pointer for each of the kernel's parameters.
    let pointers = unsafe { List::from_raw(request.parameters) }?;
    for (parameter, pointer) in signature.parameters.iter().zip(pointers.items(signature.parameters.len())?) {
        // SAFETY: each points at a value of its parameter's size.
        let value = unsafe { List::from_raw(pointer.cast::<u8>()) }?;
        bytes[parameter.offset as usize..][..parameter.size as usize]
            .copy_from_slice(value.items(parameter.size as usize)?);
    }
    Ok(bytes)
}

fn extra_buffer(mut extra: *const *mut c_void) -> Result<(List<u8>, usize)> {
    let (mut buffer, mut size) = (std::ptr::null(), 0);
    // SAFETY: the list is pairs of a key and its value, up to the key that ends it; the values are as the header says.
    unsafe {
        loop {
            match extra.read() as usize {
                EXTRA_END => return Ok((List::from_raw(buffer)?, size)),
                EXTRA_BUFFER => buffer = extra.add(1).read().cast(),
                EXTRA_BUFFER_SIZE => size = *<&usize>::from_raw(extra.add(1).read().cast())?,
                _ => return Err(CUresult::INVALID_VALUE.into()),
            }
            extra = extra.add(2);
        }
    }
}

fn request(
    function: CUfunction,
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    parameters: *mut *mut c_void,
) -> CUDA_KERNEL_NODE_PARAMS {
    let (extra, kernel, context) = Default::default();
    CUDA_KERNEL_NODE_PARAMS { function, grid, block, shared_bytes, parameters, extra, kernel, context }
}

fn launch(stream: CUstream, request: CUDA_KERNEL_NODE_PARAMS, attributes: Attributes) -> Result {
    let stream = Stream::get(stream)?;
    // These may be reached before the kernel ends, and need not be.
    let events = [CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT, CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT];
    let events = events.into_iter().filter_map(|id| attributes.find(id));
    let handle = |value: CUlaunchAttributeValue| CUevent::from_bits((value.0[1] as usize) << 32 | value.0[0] as usize);
    let events = events.map(handle).map(Event::get).collect::<Result<Vec<_>>>()?;
    let launch = KernelLaunch::new(&CUDA_KERNEL_NODE_PARAMS { context: stream.context, ..request }, attributes)?;
    stream.enqueue(Operation::Kernel(launch))?;
    events.into_iter().try_for_each(|event| event.record_in(&stream))
}

entry_points!(
    #[per_thread(cuLaunchKernel_ptsz)]
    fn cuLaunchKernel(
        function: CUfunction,
        grid_x: u32,
        grid_y: u32,
        grid_z: u32,
        block_x: u32,
        block_y: u32,
        block_z: u32,
        shared_bytes: u32,
        stream: CUstream,
        parameters: *mut *mut c_void,
        extra: *mut *mut c_void,
    ) {
        let request =
            request(function, [grid_x, grid_y, grid_z], [block_x, block_y, block_z], shared_bytes, parameters);
        launch(stream, CUDA_KERNEL_NODE_PARAMS { extra, ..request }, Attributes::default())
    }

    #[per_thread(cuLaunchKernelEx_ptsz)]
    fn cuLaunchKernelEx(
        config: &CUlaunchConfig,
        function: CUfunction,
        parameters: *mut *mut c_void,
        extra: *mut *mut c_void,
    ) {
        let request = request(function, config.grid, config.block, config.shared_bytes, parameters);
        launch(config.stream, CUDA_KERNEL_NODE_PARAMS { extra, ..request }, attributes_of(config)?)
    }

    #[per_thread(cuLaunchCooperativeKernel_ptsz)]
    fn cuLaunchCooperativeKernel(
        function: CUfunction,
        grid_x: u32,
        grid_y: u32,
        grid_z: u32,
        block_x: u32,
        block_y: u32,
        block_z: u32,
        shared_bytes: u32,
        stream: CUstream,
        parameters: *mut *mut c_void,
    ) {
        let mut attributes = Attributes::default();
        attributes.set(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CUlaunchAttributeValue::word(1))?;
        let request =
            request(function, [grid_x, grid_y, grid_z], [block_x, block_y, block_z], shared_bytes, parameters);
        launch(stream, request, attributes)
    }
);
