//! Textures and surfaces that kernels can name.

use std::sync::Arc;

use warploom_engine::image::View;

use crate::{Command, Context, Device};

/// Once it is dropped, its handle still serves the launches that were submitted before.
pub struct BoundView {
    context: Context,
    binding: Arc<Binding>,
}

struct Binding {
    device: Device,
    handle: u64,
}

impl BoundView {
    pub fn new(context: &Context, view: View) -> Self {
        let device = context.device().clone();
        let handle = device.machine().images.insert(view);
        Self { context: context.clone(), binding: Arc::new(Binding { device, handle }) }
    }

    /// What a kernel is given.
    pub fn handle(&self) -> u64 {
        self.binding.handle
    }
}

impl Drop for BoundView {
    fn drop(&mut self) {
        self.context.after_all(Command::Hold(self.binding.clone()));
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        self.device.machine().images.remove(self.handle);
    }
}
