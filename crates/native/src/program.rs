//! A kernel as machine code, for one shape of block.

use memmap2::{Mmap, MmapMut};
use warploom_ir::analysis::Varies;
use warploom_ir::op::AtomicOp;
use warploom_ir::{Function, Type};
use warploom_meaning::vector::Path;

use crate::layout::{Home, window_at};
use crate::low::{self, Homes, Origin, Var, VarData};
use crate::site::{Site, WindowUse};
use crate::x86::{self, Entries};
use crate::{LANES, translate};

/// Makes an atomic update at `base + offsets[lane]` for each of `lanes`, in their order. The operands are a row of the
/// type's class.
pub type Updater = unsafe extern "C" fn(base: *mut u8, offsets: &[u32; LANES], operands: *const u8, lanes: u32);

pub struct Request<'a> {
    /// Valid, laid out, and with no symbol left in it.
    pub function: &'a Function,
    /// For each value. The engine computes those that vary `Never` or `ByThread`.
    pub varies: &'a [Varies],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    /// What the kernel's own variables take of each thread's stack.
    pub stack_bytes: u32,
    /// Some instruction could be waiting for another thread.
    pub polls: bool,
    /// How many times a warp may jump back in one turn.
    pub turn: i32,
    /// For an atomic whose result is not used, in global memory or else in shared.
    pub updater: fn(AtomicOp, Type, bool) -> Option<Updater>,
}

/// Why a kernel stays with the interpreter.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the host lacks AVX2")]
    Host,
    #[error("its loops do not nest")]
    Tangled,
    #[error("it is too large")]
    TooLarge,
    #[error("the host gives no executable memory: {0}")]
    Memory(#[from] std::io::Error),
}

pub struct Program {
    pub(crate) code: Mmap,
    pub(crate) entries: Entries,
    pub(crate) vars: Vec<VarData>,
    pub(crate) homes: Vec<Option<Home>>,
    /// The variables whose homes are filled before the first block.
    pub(crate) presets: Vec<Var>,
    pub(crate) sites: Vec<Site>,
    pub(crate) windows: Vec<WindowUse>,
    pub(crate) common_bytes: usize,
    pub(crate) warp_bytes: usize,
    pub(crate) warps: usize,
    pub(crate) segment: u32,
    pub(crate) turn: i32,
    /// The number of the one barrier that the code counts for itself.
    pub barrier: u8,
}

impl Program {
    pub fn compile(request: &Request) -> Result<Self, Refusal> {
        if !Path::available().contains(&Path::Avx2) {
            return Err(Refusal::Host);
        }
        let translate::Translation { mut code, sites, windows, segment, barrier } = translate::kernel(request)?;
        low::prune(&mut code);
        let homes = Homes::new(&code, window_at(windows.len()) as u32);
        let warps = (request.block.iter().product::<u32>() as usize).div_ceil(LANES);
        let (bytes, entries) = x86::assemble(&code, &homes, request.turn, warps);
        // The pages are writable first, and executable only once they no longer are.
        let mut pages = MmapMut::map_anon(bytes.len())?;
        pages.copy_from_slice(&bytes);
        let is_preset = |var: &Var| {
            homes.of[var.index()].is_some()
                && matches!(code.vars[var.index()].origin, Origin::Table(_) | Origin::Hoisted { .. })
        };
        Ok(Self {
            presets: (0..code.vars.len() as u32).map(Var).filter(is_preset).collect(),
            code: pages.make_exec()?,
            entries,
            vars: code.vars,
            homes: homes.of,
            sites,
            windows,
            common_bytes: homes.common_bytes as usize,
            warp_bytes: homes.warp_bytes as usize,
            warps,
            segment,
            turn: request.turn,
            barrier,
        })
    }
}
