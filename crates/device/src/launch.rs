//! A launch, held to the limits of its chip and of its kernel.

use std::sync::Arc;

use warploom_chip::Feature;
use warploom_engine as engine;

use crate::{Context, Error, Kernel, Limit, Result, needs};

const AXES: [char; 3] = ['x', 'y', 'z'];

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub cluster: Option<[u32; 3]>,
    pub dynamic_shared_bytes: u32,
    /// All blocks are live at once, and can synchronise.
    pub cooperative: bool,
    /// The grid may be longer on an axis than the chip's, for an API whose drivers launch such a grid in parts.
    pub any_grid: bool,
}

impl Shape {
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, cluster: None, dynamic_shared_bytes: 0, cooperative: false, any_grid: false }
    }
}

pub struct Launch {
    kernel: Arc<Kernel>,
    shape: Shape,
    /// The kernel's preference when it was launched. A cooperative grid may need all that an SM has.
    pub(crate) carveout_percent: Option<u32>,
    pub(crate) request: engine::Launch,
    /// Where its grid is read from when it starts, and the largest that may be.
    pub(crate) grid_at: Option<(u64, [u32; 3])>,
}

/// The limit that a launch is over, and the rest of a sentence that says so.
type Checked<T = ()> = Result<T, (Limit, String)>;

impl Launch {
    /// `parameters` are laid out as the kernel's signature says.
    pub fn new(context: &Context, kernel: Arc<Kernel>, shape: Shape, parameters: Vec<u8>) -> Result<Self> {
        let Some(checker) = context.device().checker() else {
            return Self::checked(context, kernel, shape, parameters);
        };
        Self::checked(context, Arc::clone(&kernel), shape, parameters)
            .inspect_err(|error| checker.launch_refused(&kernel.code().name, &error.to_string()))
    }

    fn checked(context: &Context, kernel: Arc<Kernel>, shape: Shape, parameters: Vec<u8>) -> Result<Self> {
        let refusal = |(limit, problem)| Error::Launch {
            limit,
            message: format!("cannot launch kernel {}: {problem}", kernel.name()),
        };
        if let Some(need) = &kernel.unmet_need {
            return Err(refusal((Limit::Feature, need.clone())));
        }
        check_sizes(&kernel, &shape).map_err(refusal)?;
        let limits = *context.limits();
        check_resources(&kernel, &shape, parameters.len(), limits.parameter_bytes).map_err(refusal)?;
        let cluster = kernel.checked_cluster(&shape).map_err(refusal)?;
        let resident_blocks = check_residency(&kernel, &shape).map_err(refusal)?;
        let request = engine::Launch {
            cluster,
            dynamic_shared_bytes: shape.dynamic_shared_bytes,
            resident_blocks,
            stack_bytes: limits.stack_bytes,
            heap_bytes: limits.heap_bytes,
            ..engine::Launch::new(shape.grid, shape.block, parameters)
        };
        let carveout_percent = kernel.settings().carveout_percent.filter(|_| !shape.cooperative);
        Ok(Self { kernel, shape, carveout_percent, request, grid_at: None })
    }

    /// Its grid is then the three words that lie at an address when it starts. An empty one runs nothing.
    pub fn with_grid_at(self, address: u64, largest: [u32; 3]) -> Self {
        Self { grid_at: Some((address, largest)), ..self }
    }

    /// Sets the first of the words that `Special::Environment` reads. A cooperative launch has its own use for them.
    pub fn with_environment(mut self, words: &[u32]) -> Self {
        self.request.environment[..words.len()].copy_from_slice(words);
        self
    }

    pub fn kernel(&self) -> &Arc<Kernel> {
        &self.kernel
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn parameters(&self) -> &[u8] {
        &self.request.parameters
    }
}

pub(crate) fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

fn at_most(limit: Limit, asked: u64, allowed: impl Into<u64>, what: impl FnOnce() -> String) -> Checked {
    let allowed = allowed.into();
    if asked > allowed { Err((limit, format!("{asked} {}; the limit is {allowed}", what()))) } else { Ok(()) }
}

fn check_sizes(kernel: &Kernel, shape: &Shape) -> Checked {
    let chip = kernel.chip();
    let threads = volume(shape.block);
    at_most(Limit::Shape, threads, chip.block.max_threads, || "threads in a block".into())?;
    let longest_grid = if shape.any_grid { [u32::MAX; 3] } else { chip.grid.max_dim };
    for (size, max, whole, parts) in
        [(shape.block, chip.block.max_dim, "block", "threads"), (shape.grid, longest_grid, "grid", "blocks")]
    {
        if size.contains(&0) {
            return Err((Limit::Shape, format!("the {whole} {size:?} is empty; each axis needs at least 1")));
        }
        for ((size, max), axis) in size.into_iter().zip(max).zip(AXES) {
            at_most(Limit::Shape, size.into(), max, || format!("{parts} along the {whole}'s {axis} axis"))?;
        }
    }
    match kernel.signature().required_threads {
        Some(required) if required != shape.block => {
            Err((Limit::Shape, format!("the block is {:?}, and the kernel requires {required:?}", shape.block)))
        }
        _ => at_most(Limit::Shape, threads, kernel.thread_bound().unwrap_or(u32::MAX), || {
            "threads in a block, against the kernel's launch bounds".into()
        }),
    }
}

fn check_resources(kernel: &Kernel, shape: &Shape, parameter_bytes: usize, most_bytes: u32) -> Checked {
    let chip = kernel.chip();
    let (dynamic, opt_in) = (u64::from(shape.dynamic_shared_bytes), chip.block.shared_opt_in_bytes);
    at_most(Limit::SharedMemory, dynamic + u64::from(kernel.static_shared_bytes()), opt_in, || {
        "bytes of shared memory in a block".into()
    })?;
    at_most(Limit::SharedMemory, dynamic, kernel.settings().max_dynamic_shared_bytes, || {
        "bytes of dynamic shared memory, without raising the kernel's maximum for it".into()
    })?;
    at_most(Limit::Resources, volume(shape.block), chip.max_threads_per_sm(), || "threads on one SM".into())?;
    at_most(Limit::Resources, volume(shape.block), kernel.max_threads(), || {
        format!("threads in a block, with {} registers each", kernel.certain_registers())
    })?;
    at_most(Limit::Resources, kernel.local_bytes().into(), chip.thread.max_local_bytes, || {
        "bytes of local memory in a thread".into()
    })?;
    let declared = kernel.signature().parameter_bytes();
    if parameter_bytes != declared as usize {
        return Err((Limit::Resources, format!("{parameter_bytes} bytes of parameters; the kernel takes {declared}")));
    }
    at_most(Limit::Resources, declared.into(), most_bytes, || "bytes of parameters".into())
}

/// Returns how many blocks the chip holds at once.
fn check_residency(kernel: &Kernel, shape: &Shape) -> Checked<u64> {
    let (threads, shared) = (volume(shape.block) as u32, shape.dynamic_shared_bytes.into());
    let per_sm = kernel.occupancy(threads, kernel.certain_registers(), shared, None);
    if per_sm == 0 {
        return Err((Limit::Resources, "a block needs more shared memory than an SM has".into()));
    }
    let resident = u64::from(per_sm) * u64::from(kernel.chip().sm_count);
    if shape.cooperative {
        at_most(Limit::Residency, volume(shape.grid), resident, || "blocks in a cooperative grid".into())?;
    }
    Ok(resident)
}

impl Kernel {
    /// The cluster that a launch of this shape has: its own, else the one that the kernel requires.
    pub fn cluster_for(&self, shape: &Shape) -> Result<Option<[u32; 3]>> {
        self.checked_cluster(shape).map_err(|(limit, message)| Error::Launch { limit, message })
    }

    fn checked_cluster(&self, shape: &Shape) -> Checked<Option<[u32; 3]>> {
        let wrong = |problem: String| Err((Limit::Cluster, problem));
        let required = Some(self.settings().required_cluster).filter(|size| *size != [0; 3]);
        let Some(cluster) = shape.cluster.or(required) else {
            return if self.signature().explicit_cluster { wrong("it needs a cluster size".into()) } else { Ok(None) };
        };
        if !self.chip().has(Feature::Clusters) {
            return Err((Limit::Feature, needs::lack(self.chip(), Feature::Clusters, "")));
        }
        if let Some(required) = required.filter(|&required| required != cluster) {
            return wrong(format!("the cluster is {cluster:?}, and the kernel requires {required:?}"));
        }
        at_most(Limit::Cluster, volume(cluster), self.max_cluster_blocks(), || "blocks in a cluster".into())?;
        if cluster.contains(&0) || shape.grid.iter().zip(cluster).any(|(grid, size)| !grid.is_multiple_of(size)) {
            return wrong(format!("the grid {:?} is not made of whole clusters of {cluster:?}", shape.grid));
        }
        Ok(Some(cluster))
    }
}
