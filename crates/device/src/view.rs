//! Views and samplers that kernels can name.

use std::sync::Arc;

use warploom_engine::image::{Sampler, View};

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
        Self::with_handle(context, context.device().machine().images.insert(view))
    }

    /// Its handle has only a high half, to be added to a view's.
    pub fn sampler(context: &Context, sampler: Sampler) -> Self {
        Self::with_handle(context, context.device().machine().images.insert_sampler(sampler))
    }

    fn with_handle(context: &Context, handle: u64) -> Self {
        Self { context: context.clone(), binding: Arc::new(Binding { device: context.device().clone(), handle }) }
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
