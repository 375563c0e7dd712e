//! Command buffers. Recording makes the device's own commands, so that submitting only hands them on.

mod barrier;
mod bind;
mod blit;
mod clear;
mod copy;
mod dispatch;
mod draw;
mod draw_state;
mod dynamic;
mod pool;
mod rendering;
mod subpass;
mod vertices;

use warploom_device::Command;

use super::boundary::entry::Commands;
use super::device::Device;
use super::pass::targets::Targets;
use super::pipeline::compute::Compute;
use super::pipeline::graphics::Graphics;
use super::pipeline::settings::Settings;
use super::prelude::*;
use super::queue::Operation;

pub const ALL: &[Commands] = &[
    COMMANDS,
    RECORDED,
    barrier::RECORDED,
    bind::RECORDED,
    blit::RECORDED,
    clear::RECORDED,
    copy::RECORDED,
    dispatch::RECORDED,
    draw::RECORDED,
    dynamic::RECORDED,
    pool::COMMANDS,
    rendering::RECORDED,
    subpass::RECORDED,
    vertices::RECORDED,
];

pub struct CommandBuffer {
    device: Arc<Device>,
    is_secondary: bool,
    state: Mutex<State>,
}

object!(CommandBuffer => CommandBuffer);

enum State {
    Initial,
    Recording(Box<Recording>),
    Executable(Arc<[Step]>),
    /// A command was refused with this.
    Spoilt(Status),
}

#[derive(Clone)]
enum Step {
    Ready(Operation),
    /// A secondary buffer does not know its pass's attachments, so this is recorded by the buffer that executes it.
    Deferred(Arc<dyn Fn(&mut Recording) -> Result + Send + Sync>),
}

pub struct Recording {
    handle: vk::CommandBuffer,
    pub device: Arc<Device>,
    steps: Vec<Step>,
    compute: bind::Bound<Compute>,
    graphics: bind::Bound<Graphics>,
    settings: Settings,
    buffers: vertices::Buffers,
    /// It is a secondary buffer, and lies within another's pass.
    continues_pass: bool,
    targets: Option<Targets>,
    /// Absent in dynamic rendering.
    progress: Option<subpass::Progress>,
    /// The address of the active occlusion query's.
    pub counter: Option<u64>,
    /// The innermost is the last.
    labels: Vec<String>,
}

impl Recording {
    fn new(handle: vk::CommandBuffer, device: Arc<Device>, continues_pass: bool) -> Self {
        Self {
            handle,
            device,
            steps: Vec::new(),
            compute: Default::default(),
            graphics: Default::default(),
            settings: Default::default(),
            buffers: Default::default(),
            continues_pass,
            targets: None,
            progress: None,
            counter: None,
            labels: Vec::new(),
        }
    }

    pub fn add(&mut self, operation: Operation) -> Result {
        let orders = matches!(operation, Operation::Barrier | Operation::Wait(..));
        self.steps.push(Step::Ready(operation));
        if orders && self.targets.is_some() {
            // Draws that follow each other directly may overlap in simulated time.
            self.work([Command::Nothing])?;
        }
        Ok(())
    }

    /// Commands that run one after another, as all of a subpass's do.
    pub fn work(&mut self, commands: impl IntoIterator<Item = Command>) -> Result {
        match self.steps.last_mut() {
            Some(Step::Ready(Operation::Work(earlier))) if self.targets.is_some() => earlier.extend(commands),
            _ => self.add(Operation::Work(commands.into_iter().collect()))?,
        }
        Ok(())
    }

    /// Records what depends on the pass, as soon as that is known.
    pub fn in_pass(&mut self, step: impl Fn(&mut Self) -> Result + Send + Sync + 'static) -> Result {
        if !self.continues_pass {
            return step(self);
        }
        self.steps.push(Step::Deferred(Arc::new(step)));
        Ok(())
    }

    fn targets(&self) -> Result<&Targets> {
        self.targets.as_ref().ok_or_else(|| invalid("no render pass has been begun"))
    }

    pub fn view_count(&self) -> u32 {
        self.targets.as_ref().map_or(1, |targets| targets.views().len() as u32)
    }

    fn gpu(&self) -> &warploom_device::Device {
        self.device.gpu()
    }
}

pub fn record(buffer: vk::CommandBuffer, command: impl FnOnce(&mut Recording) -> Result) -> Result {
    let buffer = buffer.get()?;
    let state = &mut *buffer.state.lock();
    match state {
        State::Recording(recording) => command(recording).inspect_err(|error| *state = State::Spoilt(error.status)),
        State::Spoilt(status) => Err((*status).into()),
        _ => Err(invalid("the command buffer is not recording")),
    }
}

impl CommandBuffer {
    pub fn operations(&self) -> Result<Vec<Operation>> {
        let ready = |step: &Step| match step {
            Step::Ready(operation) => Ok(operation.clone()),
            Step::Deferred(_) => Err(invalid("a secondary command buffer cannot be submitted")),
        };
        self.steps()?.iter().map(ready).collect()
    }

    fn steps(&self) -> Result<Arc<[Step]>> {
        match &*self.state.lock() {
            State::Executable(steps) => Ok(Arc::clone(steps)),
            State::Spoilt(status) => Err(Error::new(*status, "a command buffer holds a command that was refused")),
            _ => Err(invalid("a command buffer has not been recorded and ended")),
        }
    }

    fn reset(&self) {
        *self.state.lock() = State::Initial;
    }
}

commands!(
    fn vkBeginCommandBuffer(handle: vk::CommandBuffer, info: &vk::CommandBufferBeginInfo) {
        let buffer = handle.get()?;
        let continues = buffer.is_secondary && info.flags.contains(vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE);
        let recording = Recording::new(handle, Arc::clone(&buffer.device), continues);
        *buffer.state.lock() = State::Recording(Box::new(recording));
        Ok(())
    }

    fn vkEndCommandBuffer(buffer: vk::CommandBuffer) {
        let mut steps = Vec::new();
        record(buffer, |recording| {
            steps = std::mem::take(&mut recording.steps);
            require(recording.targets.is_none(), || "a render pass has not been ended".into())
        })?;
        *buffer.get()?.state.lock() = State::Executable(steps.into());
        Ok(())
    }

    fn vkResetCommandBuffer(buffer: vk::CommandBuffer, _flags: u32) {
        buffer.get().map(|buffer| buffer.reset())
    }
);

recorded!(
    fn vkCmdExecuteCommands(recording: _, count: u32, buffers: List<vk::CommandBuffer>) {
        for_each(buffers, count, |&secondary| {
            require(secondary != recording.handle, || "a command buffer cannot execute itself".into())?;
            secondary.get()?.steps()?.iter().try_for_each(|step| match step.clone() {
                Step::Ready(operation) => recording.add(operation),
                Step::Deferred(step) => recording.in_pass(move |recording| step(recording)),
            })
        })
    }

    fn vkCmdBeginDebugUtilsLabelEXT(recording: _, label: &vk::DebugUtilsLabelEXT) {
        recording.labels.push(text(label.p_label_name));
        Ok(())
    }

    /// The label may have been begun in another buffer.
    fn vkCmdEndDebugUtilsLabelEXT(recording: _) {
        recording.labels.pop();
        Ok(())
    }

    fn vkCmdSetDeviceMask(_recording: _, mask: u32) {
        require(mask == 1, || format!("the mask {mask:#b} does not name the group's one device"))
    }
);
