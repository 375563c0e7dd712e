//! The device.

use std::io::Write;
use std::num::NonZeroUsize;

use bytemuck::Pod;
use warploom_chip::Chip;
use warploom_device::{Console, Device, Fault};

use crate::{Buffer, Error, ErrorKind, Module};

/// How to make a [`Gpu`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    chip: Option<String>,
    threads: Option<NonZeroUsize>,
}

impl Options {
    /// The chip to be, by a name that `warploom gpus` lists. The default is `h100`.
    pub fn chip(self, name: &str) -> Self {
        Self { chip: Some(name.into()), ..self }
    }

    /// How many host threads share a launch. With 1, launches are deterministic. The default, 0, is one for each core.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: NonZeroUsize::new(count), ..self }
    }
}

/// A device with its own memory. Clones are the same device, and any thread may use it.
#[derive(Clone)]
pub struct Gpu {
    device: Device,
}

impl Gpu {
    /// An H100 that runs on all of the host's cores.
    pub fn new() -> Result<Self, Error> {
        Self::with(Options::default())
    }

    /// A device as `options` describe it.
    pub fn with(options: Options) -> Result<Self, Error> {
        let chip = Chip::preset(options.chip.as_deref().unwrap_or(Chip::DEFAULT));
        let chip = chip.map_err(|error| Error::new(ErrorKind::InvalidArgument, error))?;
        let threads = options.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        Ok(Self { device: Device::new(chip, threads, Box::new(StandardOutput)).map_err(Error::from_device)? })
    }

    /// Loads PTX text, or a fatbin that holds some. A kernel's own code is checked by [`Module::kernel`].
    pub fn load(&self, image: impl AsRef<[u8]>) -> Result<Module, Error> {
        Module::load(&self.device, image.as_ref())
    }

    /// A buffer of `length` elements whose bytes are all zero.
    pub fn zeroed<T: Pod>(&self, length: usize) -> Result<Buffer<T>, Error> {
        Buffer::zeroed(&self.device, length)
    }

    /// A buffer that holds a copy of `values`.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>, Error> {
        let buffer = Buffer::allocate(&self.device, values.len())?;
        buffer.write(0, values)?;
        Ok(buffer)
    }
}

struct StandardOutput;

impl Console for StandardOutput {
    fn print(&self, text: &[u8]) {
        // As with C's `printf`, a closed output does not stop the program.
        _ = std::io::stdout().write_all(text);
    }

    /// The launch returns it.
    fn report(&self, _: &Fault) {}
}
