//! Runs some of a launch's clusters, each alone and with no timing, counts what they do, and undoes it.

use enum_map::{Enum, EnumMap};
use rustc_hash::FxHashSet;
use warploom_chip::Chip;
use warploom_engine::memory::Memory;
use warploom_engine::stepping::{Accesses, BlockId, Grid, Next, WarpId};

use crate::Program;
use crate::address::{LINE_BYTES, Region, SECTOR_BYTES, Translator};
use crate::front::Launch;
use crate::profile::volume;
use crate::program::{Action, Direction};
use crate::server::Busy;
use crate::sm::{bank_passes, each};

/// A warp gives way after so many steps, since another may be what it waits for.
const TURN: u32 = 256;
/// The instructions after which a cluster is taken to wait for another.
const PATIENCE: u64 = 1 << 26;
/// One that can wait is given so many times the first one's, and a few more.
const PATIENCE_WITH_POLLING: (u64, u64) = (16, 1 << 14);
const REGION_BYTES: u64 = 1 << 16;

/// What decides how long a cluster takes.
#[derive(Clone, Copy, Enum)]
pub(super) enum Work {
    Instructions,
    /// For which they keep their pipes busy, in any unit.
    PipeTime,
    /// Of global memory.
    Loads,
    /// Of global memory, each counted once.
    Sectors,
    /// Those of them that are the host's.
    HostSectors,
    /// Changes of line from one lane to the next.
    Requests,
    /// Changes of address from one lane to the next, in any space but shared memory.
    Addresses,
    BankPasses,
}

pub(super) type Effort = EnumMap<Work, u64>;

pub(super) struct Survey {
    /// In the order in which they were asked for.
    pub efforts: Vec<Effort>,
    /// How far over global memory they range together.
    pub regions: u64,
}

impl Survey {
    /// `None` if a cluster faults, or does not end on its own.
    pub fn of(chip: &Chip, launch: &Launch, clusters: impl IntoIterator<Item = u64>) -> Option<Self> {
        let mut grid = Grid::new(launch.inputs.clone().muted(), launch.program.pauses()).ok()?.running_ahead();
        grid.keep_journal();
        let (accesses, texels, sectors, regions) = Default::default();
        let (program, memory) = (&*launch.program, &launch.inputs.machine.memory);
        let mut surveyor = Surveyor { chip, program, memory, grid, accesses, texels, sectors, regions };
        let request = &launch.inputs.launch;
        let blocks = request.cluster.map_or(1, volume) as u16;
        let warps = volume(request.block).div_ceil(chip.warp_width.into()) as u16;
        let mut patience = PATIENCE;
        let efforts = clusters.into_iter().map(|index| {
            let effort = surveyor.run(index, blocks, warps, patience)?;
            if patience == PATIENCE && launch.plain.may_poll() {
                patience = PATIENCE_WITH_POLLING.0 * effort[Work::Instructions] + PATIENCE_WITH_POLLING.1;
            }
            Some(effort)
        });
        let efforts = efforts.collect::<Option<_>>();
        // SAFETY: the launch has not ended.
        unsafe { surveyor.grid.take_journal().exchange() };
        Some(Self { efforts: efforts?, regions: surveyor.regions.len() as u64 })
    }
}

struct Surveyor<'a> {
    chip: &'a Chip,
    program: &'a Program,
    memory: &'a Memory,
    grid: Grid,
    accesses: Accesses,
    texels: Vec<u64>,
    sectors: FxHashSet<u64>,
    regions: FxHashSet<u64>,
}

impl Surveyor<'_> {
    fn run(&mut self, index: u64, blocks: u16, warps: u16, patience: u64) -> Option<Effort> {
        let (cluster, _) = self.grid.claim_cluster();
        self.grid.start_claimed(cluster, index, &vec![0; blocks.into()]).ok()?;
        let ids = (0..blocks)
            .flat_map(|rank| (0..warps).map(move |index| WarpId { block: BlockId { cluster, rank }, index }));
        let (mut warps, mut effort) = (Vec::from_iter(ids.map(|id| (id, Next::Held))), Effort::default());
        self.sectors.clear();
        while !warps.is_empty() {
            if effort[Work::Instructions] > patience || self.grid.is_cancelled() {
                return None;
            }
            for (id, next) in &mut warps {
                if self.grid.runnable(id.block) >> id.index & 1 != 0 {
                    *next = self.take_turn(*id, *next, &mut effort)?;
                }
            }
            warps.retain(|&(_, next)| next != Next::Exited);
        }
        while self.grid.take_released_cluster().is_some() {}
        self.grid.end_cluster(cluster);
        effort[Work::Sectors] = self.sectors.len() as u64;
        if self.memory.has_host_memory() {
            let mut translator = Translator::default();
            let lines =
                self.sectors.iter().map(|sector| translator.logical(self.memory, sector * SECTOR_BYTES) / LINE_BYTES);
            effort[Work::HostSectors] = lines.filter(|&line| Region::Host.holds_line(line)).count() as u64;
        }
        self.regions.extend(self.sectors.iter().map(|sector| sector / (REGION_BYTES / SECTOR_BYTES)));
        Some(effort)
    }

    fn take_turn(&mut self, id: WarpId, mut next: Next, effort: &mut Effort) -> Option<Next> {
        if next == Next::Held {
            next = self.grid.advance(id, None, effort[Work::Instructions]).ok()?;
        }
        for _ in 0..TURN {
            let Next::At { step: first, done_until, .. } = next else { break };
            let (step, program) = (first.max(done_until), self.program);
            let expansion = &program.expansions[step as usize];
            let passed =
                &program.instructions[program.expansions[first as usize].start as usize..expansion.end as usize];
            effort[Work::Instructions] += passed.len() as u64;
            effort[Work::PipeTime] += passed.iter().map(|it| it.cost.busy.max(Busy::whole(1)).ticks()).sum::<u64>();
            let instructions = &program.instructions[expansion.start as usize..expansion.end as usize];
            let action = instructions.iter().find(|it| it.takes_step).map(|it| it.action);
            if let Some(action @ (Action::Shared(_) | Action::Global(_) | Action::Constant)) = action {
                self.grid.preview(id, step, &mut self.accesses);
                self.count_access(action, effort);
            }
            next = self.grid.advance(id, Some(step), effort[Work::Instructions]).ok()?;
            if let Some(Action::Texture(_)) = action {
                self.grid.take_texels(&mut self.texels);
                effort[Work::Loads] += 1;
                count_lines(self.texels.iter().copied(), &mut self.sectors, effort);
            }
        }
        Some(next)
    }

    fn count_access(&mut self, action: Action, effort: &mut Effort) {
        let Accesses { ref addresses, global, shared, local, constant, .. } = self.accesses;
        if let (Action::Shared(access) | Action::Global(access), 1..) = (action, shared) {
            effort[Work::BankPasses] += u64::from(bank_passes(&self.accesses, access, &self.chip.timing.shared).all);
        }
        let is_load = matches!(action, Action::Global(access) if access.direction == Direction::Load);
        effort[Work::Loads] += u64::from(is_load && global != 0);
        count_lines(each(global).map(|lane| addresses[lane]), &mut self.sectors, effort);
        let mut last = u64::MAX;
        let changes =
            each(global | local | constant).filter(|&lane| std::mem::replace(&mut last, addresses[lane]) != last);
        effort[Work::Addresses] += changes.count() as u64;
    }
}

fn count_lines(addresses: impl Iterator<Item = u64>, sectors: &mut FxHashSet<u64>, effort: &mut Effort) {
    let mut last = u64::MAX;
    for address in addresses {
        effort[Work::Requests] += u64::from(address / LINE_BYTES != last / LINE_BYTES);
        if address / SECTOR_BYTES != last / SECTOR_BYTES {
            sectors.insert(address / SECTOR_BYTES);
        }
        last = address;
    }
}
