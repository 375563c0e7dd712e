//! Modules, their kernels, and launches.

use std::sync::Arc;

use bytemuck::Pod;
use warploom_device::{self as device, Command, Context, Device, Shape};
use warploom_ptx::{Image, Target};

use crate::{Buffer, Error, ErrorKind};

/// A loaded program, with its global variables. It stays loaded while any of its kernels exists.
pub struct Module {
    device: Device,
    loaded: device::Module,
}

impl Module {
    pub(crate) fn load(device: &Device, image: &[u8]) -> Result<Self, Error> {
        let capability = device.chip().capability;
        let target = Target { major: capability.major, minor: capability.minor };
        let linked = Image::parse(image).and_then(|image| warploom_ptx::link(&[image], target));
        let loaded = device::Module::load(device, linked.map_err(Error::from_ptx)?.module);
        Ok(Self { device: device.clone(), loaded: loaded.map_err(Error::from_device)? })
    }

    /// Compiles the kernel of this name, which is as the PTX spells it.
    pub fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        let Some((function, _)) = self.loaded.kernels().find(|&(_, own)| own == name) else {
            return Err(Error::new(ErrorKind::InvalidArgument, format!("the module has no kernel named {name}")));
        };
        let compiled = self.loaded.compile(function, None).map_err(Error::from_device)?;
        // CUDA makes a program ask for more than 48 KiB. Here the launch's own request is enough.
        let room = self.device.chip().block.shared_opt_in_bytes.saturating_sub(compiled.static_shared_bytes());
        compiled.configure(|settings| settings.max_dynamic_shared_bytes = room).map_err(Error::from_device)?;
        Ok(Kernel { device: self.device.clone(), compiled })
    }
}

/// The threads of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Launch(Shape);

impl Launch {
    /// A grid of so many blocks along x, y and z, each of so many threads.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self(Shape::new(grid, block))
    }

    /// Gives each block this much dynamic shared memory.
    pub fn shared_bytes(self, bytes: u32) -> Self {
        Self(Shape { dynamic_shared_bytes: bytes, ..self.0 })
    }

    /// Groups the blocks into clusters of this size.
    pub fn cluster(self, blocks: [u32; 3]) -> Self {
        Self(Shape { cluster: Some(blocks), ..self.0 })
    }

    /// Keeps all blocks live at once, so that they can wait for each other.
    pub fn cooperative(self) -> Self {
        Self(Shape { cooperative: true, ..self.0 })
    }
}

/// What a kernel can be given: a plain value, or a buffer, which it sees as an address.
pub trait Argument {
    /// The bytes of the parameter.
    fn to_bytes(&self) -> Vec<u8>;
}

impl<T: Pod> Argument for T {
    fn to_bytes(&self) -> Vec<u8> {
        bytemuck::bytes_of(self).into()
    }
}

impl<T: Pod> Argument for Buffer<T> {
    fn to_bytes(&self) -> Vec<u8> {
        self.address().to_bytes()
    }
}

/// A kernel that is ready to launch.
#[derive(Clone)]
pub struct Kernel {
    device: Device,
    compiled: Arc<device::Kernel>,
}

impl Kernel {
    /// Runs the kernel to its end. What it prints goes to standard output. A fault ends only this launch: the device
    /// stays usable, and its memory holds what the kernel had written.
    pub fn launch(&self, launch: Launch, arguments: &[&dyn Argument]) -> Result<(), Error> {
        let context = Context::new(&self.device);
        device::Launch::new(&context, Arc::clone(&self.compiled), launch.0, self.pack(arguments)?)
            .and_then(|launch| context.main_stream().run(Command::Launch(launch.into())))
            .map_err(Error::from_device)
    }

    fn pack(&self, arguments: &[&dyn Argument]) -> Result<Vec<u8>, Error> {
        let parameters = &self.compiled.signature().parameters;
        let mismatch = |problem: String| {
            Err(Error::new(ErrorKind::InvalidArgument, format!("kernel {} {problem}", self.compiled.name())))
        };
        if arguments.len() != parameters.len() {
            return mismatch(format!("takes {} arguments, and was given {}", parameters.len(), arguments.len()));
        }
        let mut packed = Vec::new();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let (bytes, name, size) = (argument.to_bytes(), &parameter.name, parameter.size);
            if bytes.len() != size as usize {
                return mismatch(format!("takes {size} bytes for {name}, and was given {}", bytes.len()));
            }
            packed.resize(parameter.offset as usize, 0);
            packed.extend(bytes);
        }
        Ok(packed)
    }
}
