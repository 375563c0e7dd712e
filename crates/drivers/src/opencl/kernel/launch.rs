//! Enqueueing a kernel.

use warploom_device::memory::Kind as Place;
use warploom_device::{self as device, Buffer, Command, Launch, Layout, Shape};

use super::Kernel;
use super::arguments::Value;
use super::range::{Bounds, Range};
use crate::opencl::device::BASE_ALIGNMENT;
use crate::opencl::memory::{Memory, Part};
use crate::opencl::prelude::*;
use crate::opencl::program::ArgumentKind;
use crate::opencl::queue::{Enqueue, NewEvent, Queue, WaitList};
use crate::{checking, recording};

/// A launch whose arguments are being laid out.
struct Preparation<'a> {
    enqueue: &'a mut Enqueue,
    code: &'a device::Kernel,
    local_bytes: u64,
    before: Vec<Command>,
    after: Vec<Command>,
}

impl Preparation<'_> {
    fn parameters(&mut self, kernel: &Kernel) -> Result<Vec<u8>> {
        let (signature, values) = (self.code.signature(), kernel.arguments.lock().clone());
        let mut parameters = vec![0; signature.parameter_bytes() as usize];
        for ((argument, parameter), value) in kernel.description.arguments.iter().zip(&signature.parameters).zip(values)
        {
            let unusable = |why| CL_INVALID_KERNEL_ARGS.because(format!("its argument `{}` {why}", argument.name));
            let place = &mut parameters[parameter.offset as usize..][..parameter.size as usize];
            match value.ok_or_else(|| unusable("has not been set"))? {
                Value::Bytes(bytes) => place.copy_from_slice(&bytes),
                Value::Local(size) => place.copy_from_slice(&self.local_address(size).to_le_bytes()),
                Value::Memory(handle) => {
                    handle.get().map_err(|_| unusable("has been released"))?;
                    let memory = self.enqueue.memory(handle)?;
                    if let ArgumentKind::Image { writes: true, .. } = argument.kind {
                        // The checker follows texels for races, and not for whether they have values.
                        checking::checker().inspect(|checker| checker.count_as_written(memory.address()));
                    }
                    let bits = match &memory.image {
                        Some(image) => image.argument(),
                        None if argument.kind == ArgumentKind::Constant => self.constant_address(&memory)?,
                        None => memory.address(),
                    };
                    place.copy_from_slice(&bits.to_le_bytes());
                }
            }
        }
        Ok(parameters)
    }

    fn local_address(&mut self, size: u64) -> u64 {
        let (start, size) = (u64::from(self.code.dynamic_shared_start()), size.min(u32::MAX.into()));
        let address = (start + self.local_bytes).next_multiple_of(size.next_power_of_two().min(BASE_ALIGNMENT));
        self.local_bytes = address + size - start;
        address
    }

    /// A buffer that constant space does not reach is copied into it for the launch.
    fn constant_address(&mut self, buffer: &Memory) -> Result<u64> {
        let card = self.enqueue.card();
        let base = card.memory().constant_base();
        if buffer.address() - base + buffer.size <= u32::MAX.into() {
            return Ok(buffer.address() - base);
        }
        let (copy, whole) = (Buffer::new(card, buffer.size, Place::Constant)?, buffer.range(0, buffer.size as usize)?);
        let address = copy.address();
        self.before.push(whole.copy(card, Part { layout: Layout::flat(address), ..whole })?);
        self.after.push(Command::Hold(Arc::new(copy)));
        Ok(address - base)
    }
}

fn launch(mut enqueue: Enqueue, kernel: Handle<Kernel>, range: Result<Range>, kind: cl_command_type) -> Result {
    let (kernel, queue) = (kernel.get()?, Arc::clone(&enqueue.queue));
    CL_INVALID_CONTEXT.unless(kernel.program.context == queue.context)?;
    let (device, name) = (queue.device(), &kernel.description.name);
    let code = kernel.code_for(device.handle()).ok_or(CL_INVALID_PROGRAM_EXECUTABLE)?;
    let refused = |error: Error| {
        let Some(message) = error.message.map(|problem| format!("cannot launch kernel {name}: {problem}")) else {
            return error.code.into();
        };
        device.card.checker().inspect(|checker| checker.launch_refused(name, &message));
        error.code.because(message)
    };
    let range = range.map_err(refused)?;
    let mut preparation =
        Preparation { enqueue: &mut enqueue, code, local_bytes: 0, before: Vec::new(), after: Vec::new() };
    let parameters = preparation.parameters(&kernel).map_err(refused)?;
    let Preparation { local_bytes, before, after, .. } = preparation;
    if range.global.contains(&0) {
        return enqueue.submit(kind, []);
    }
    let (required, warp_width) = (kernel.description.required_size, device.chip().warp_width);
    let block =
        range.block(&Bounds { items: code.max_threads(), axes: device.largest_work_group(), required, warp_width });
    let block = block.inspect_err(|_| recording::note_refusal(device::Limit::Shape)).map_err(refused)?;
    let shape = Shape {
        dynamic_shared_bytes: local_bytes.try_into().unwrap_or(u32::MAX),
        any_grid: true,
        ..Shape::new([0, 1, 2].map(|axis| range.global[axis] / block[axis]), block)
    };
    let launch = Launch::new(queue.part(), Arc::clone(code), shape, parameters).inspect_err(|error| {
        if let device::Error::Launch { limit, .. } = error {
            recording::note_refusal(*limit);
        }
    })?;
    // As compiler/library/work_items.cl reads them.
    let [x, y, z] = range.offset;
    let launch = Command::Launch(Arc::new(launch.with_environment(&[range.dimensions, x, y, z])));
    enqueue.submit(kind, before.into_iter().chain([launch]).chain(after))
}

calls! {
    fn clEnqueueNDRangeKernel(
        queue: Handle<Queue>, kernel: Handle<Kernel>, dimensions: u32, offset: List<u64>, global: List<u64>, local: List<u64>,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let range = Range::new(dimensions, offset, global, local);
        launch(Enqueue::new(queue, count, waits, event)?, kernel, range, CL_COMMAND_NDRANGE_KERNEL)
    }

    fn clEnqueueTask(queue: Handle<Queue>, kernel: Handle<Kernel>, count: u32, waits: WaitList, event: NewEvent) {
        launch(Enqueue::new(queue, count, waits, event)?, kernel, Ok(Range::ONE_ITEM), CL_COMMAND_TASK)
    }
}
