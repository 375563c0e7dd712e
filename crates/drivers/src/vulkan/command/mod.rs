//! Command buffers. Recording makes the device's own commands, so that submitting only hands them on.

mod barrier;
mod bind;
mod blit;
mod clear;
mod copy;
mod dispatch;
mod pool;
mod render_pass;

use warploom_device::Command;

use super::boundary::entry::Commands;
use super::device::Device;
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
    pool::COMMANDS,
    render_pass::COMMANDS,
    render_pass::RECORDED,
];

pub struct CommandBuffer {
    device: Arc<Device>,
    state: Mutex<State>,
}

object!(CommandBuffer => CommandBuffer);

enum State {
    Initial,
    Recording(Box<Recording>),
    Executable(Vec<Operation>),
    /// A command was refused with this.
    Spoilt(Status),
}

pub struct Recording {
    handle: vk::CommandBuffer,
    pub device: Arc<Device>,
    operations: Vec<Operation>,
    bound: bind::Bound,
}

impl Recording {
    pub fn add(&mut self, operation: Operation) -> Result {
        self.operations.push(operation);
        Ok(())
    }

    /// Commands that run one after another.
    fn work(&mut self, commands: impl IntoIterator<Item = Command>) -> Result {
        self.add(Operation::Work(commands.into_iter().collect()))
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
        match &*self.state.lock() {
            State::Executable(operations) => Ok(operations.clone()),
            State::Spoilt(status) => Err(Error::new(*status, "a command buffer holds a command that was refused")),
            _ => Err(invalid("a command buffer has not been recorded and ended")),
        }
    }

    fn reset(&self) {
        *self.state.lock() = State::Initial;
    }
}

commands!(
    fn vkBeginCommandBuffer(handle: vk::CommandBuffer, _info: &vk::CommandBufferBeginInfo) {
        let buffer = handle.get()?;
        let recording =
            Recording { handle, device: Arc::clone(&buffer.device), operations: Vec::new(), bound: Default::default() };
        *buffer.state.lock() = State::Recording(Box::new(recording));
        Ok(())
    }

    fn vkEndCommandBuffer(buffer: vk::CommandBuffer) {
        let mut operations = Vec::new();
        record(buffer, |recording| {
            operations = std::mem::take(&mut recording.operations);
            Ok(())
        })?;
        *buffer.get()?.state.lock() = State::Executable(operations);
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
            recording.operations.extend(secondary.get()?.operations()?);
            Ok(())
        })
    }

    fn vkCmdSetDeviceMask(_recording: _, mask: u32) {
        require(mask == 1, || format!("the mask {mask:#b} does not name the group's one device"))
    }
);
