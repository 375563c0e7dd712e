//! What outlives a launch, and the findings that need no kernel.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use warploom_engine::memory::{self, Allocation};
use warploom_engine::observe::Observer;

use crate::ledger::{Key, Ledger};
use crate::objects::{Object, Objects, Owner};
use crate::order::{Clock, Commands};
use crate::spots::{Spot, Spots};
use crate::undefined::Origins;
use crate::{Call, Finding, Kind, Scene, Standing, Trail, Watcher, Words};

/// The program's side. It is called from any thread.
pub trait Reporter: Send + Sync {
    /// The call of the API that this thread is in.
    fn caller(&self) -> Call;

    /// Those of the API that the program uses.
    fn words(&self) -> &'static Words;

    /// Gives the host's frames their files.
    fn resolve(&self, finding: &mut Finding);

    /// That call is going to fail, and a finding says why.
    fn call_explained(&self);

    /// Returns a number for the finding.
    fn found(&self, finding: Finding, count: u64) -> usize;

    fn recounted(&self, number: usize, count: u64);
    /// Where a long launch is, or that it has ended.
    fn running(&self, scene: Option<Scene>);
}

/// Stands between the engine and each launch's watcher, as a debugger does.
pub trait Interposer: Send + Sync {
    fn wrap<'a>(&'a self, watcher: Watcher<'a>) -> Box<dyn Observer + 'a>;
}

pub struct Checker {
    pub(crate) reporter: Arc<dyn Reporter>,
    /// A launch holds it while its warps run.
    pub(crate) state: Mutex<State>,
}

pub(crate) struct State {
    pub ledger: Ledger,
    pub spots: Spots,
    pub objects: Objects,
    pub commands: Commands,
    pub origins: Origins,
    /// What has been released to the whole device through each address.
    pub signals: FxHashMap<u64, Clock>,
    /// The failed calls that the program has not asked about, by their code. `None` stands for launches.
    unheeded: FxHashMap<Option<u32>, Vec<Key>>,
}

impl Checker {
    pub fn new(reporter: Arc<dyn Reporter>) -> Self {
        let (spots, objects, commands, origins, signals, unheeded) = Default::default();
        let ledger = Ledger::new(Arc::clone(&reporter));
        Self { reporter, state: Mutex::new(State { ledger, spots, objects, commands, origins, signals, unheeded }) }
    }

    pub fn caller(&self) -> Call {
        self.reporter.caller()
    }

    /// Runs `work` for the call that this thread is in.
    pub(crate) fn in_call<T>(&self, work: impl FnOnce(&mut State, Spot) -> T) -> T {
        self.in_given_call(self.caller(), work)
    }

    pub(crate) fn in_given_call<T>(&self, call: Call, work: impl FnOnce(&mut State, Spot) -> T) -> T {
        let state = &mut *self.state.lock();
        let spot = state.spots.number(Trail::Host(call));
        let result = work(state, spot);
        state.ledger.pass_on_counts();
        result
    }

    /// What the host can reach counts as written, since the host's own accesses cannot be seen.
    pub fn allocated(&self, allocation: Allocation) {
        let is_defined = allocation.kind != memory::Kind::Device;
        self.in_call(|state, spot| state.objects.add(Object::new(allocation, Owner::Call(spot), is_defined)));
    }

    /// For an allocation that is written where no check sees it.
    pub fn count_as_written(&self, address: u64) {
        let objects = &mut self.state.lock().objects;
        if let Some(id) = objects.holding(address) {
            objects[id].shadow.count_as_written();
        }
    }

    /// For a new allocation in device memory that the host can map.
    pub fn shared_with_host(&self, address: u64) {
        let objects = &mut self.state.lock().objects;
        if let Some(id) = objects.holding(address) {
            objects[id].shadow.count_as_written();
            objects[id].is_shared_with_host = true;
        }
    }

    pub fn has_rows(&self, address: u64, width: u64, pitch: u64) {
        let objects = &mut self.state.lock().objects;
        if let Some(id) = objects.holding(address) {
            objects[id].row_padding = Some(width..pitch);
        }
    }

    pub fn declared(&self, allocation: Allocation, name: &str) {
        self.state.lock().objects.add(Object::new(allocation, Owner::Variable(name.into()), true));
    }

    pub fn freed(&self, address: u64) {
        self.in_call(|state, spot| state.objects.free(address, spot));
    }

    /// The program has let go of an allocation without freeing it.
    pub fn leaked(&self, address: u64) {
        self.state.lock().report_leak(address);
    }

    /// The heap of kernels' `malloc` is going, with all that is left in it.
    pub fn heap_discarded(&self) {
        self.in_call(|state, spot| {
            for address in state.objects.heap_blocks() {
                state.report_leak(address);
                state.objects.free(address, spot);
            }
        });
    }

    pub fn free_refused(&self, address: u64) {
        self.reporter.call_explained();
        self.in_call(|state, spot| state.report_bad_free(address, spot, None));
    }

    pub fn launch_refused(&self, kernel: &str, message: &str) {
        self.reporter.call_explained();
        self.in_given_call(Call { kernel: Some(kernel.into()), ..self.caller() }, |state, spot| {
            state.ledger.has_lost_writes = true;
            let key = (Kind::BadLaunch, spot, spot);
            state.unheeded.entry(None).or_default().push(key);
            state.ledger.note(key, 1, || {
                let hint =
                    format!("the kernel did not run; {} tells a program so", self.reporter.words().launch_status);
                let finding = Finding::new(Kind::BadLaunch, message, state.spots.scene("launched", spot, None), hint);
                Finding { standing: Standing::UnlessCopedWith, ..finding }
            });
        });
    }

    /// A call breaks a rule of an API whose programs may not rely on being told so.
    pub fn call_misused(&self, message: &str) {
        self.in_call(|state, spot| {
            state.ledger.has_lost_writes = true;
            state.ledger.note((Kind::ApiError, spot, spot), 1, || {
                let hint = "the call was refused; another driver may crash on it";
                Finding::new(Kind::ApiError, message, state.spots.scene("refused", spot, None), hint)
            });
        });
    }

    /// It stands as a finding until [`Checker::error_heeded`].
    pub fn call_failed(&self, code: u32, message: &str) {
        self.in_call(|state, spot| {
            let key = (Kind::ApiError, spot, Spot(code));
            state.unheeded.entry(Some(code)).or_default().push(key);
            state.ledger.note(key, 1, || {
                let hint = "check what the call returns; if the error is expected, clear it with cudaGetLastError()";
                let finding = Finding::new(Kind::ApiError, message, state.spots.scene("fails", spot, None), hint);
                Finding { standing: Standing::Provisional, ..finding }
            });
        });
    }

    /// The program has asked for the last error, or for the name of this one.
    pub fn error_heeded(&self, code: u32) {
        let state = &mut *self.state.lock();
        [Some(code), None]
            .iter()
            .filter_map(|code| state.unheeded.remove(code))
            .flatten()
            .for_each(|key| state.ledger.withdraw(key));
        state.ledger.pass_on_counts();
    }
}

impl State {
    fn report_leak(&mut self, address: u64) {
        let Some(object) = self.objects.holding(address).map(|id| &self.objects[id]) else { return };
        let Some(spot) = object.owner.spot() else { return };
        self.ledger.note((Kind::Leak, spot, spot), 1, || {
            let (message, scene) = (format!("{object} is never freed"), self.spots.scene("allocated", spot, None));
            Finding {
                standing: Standing::UnlessFailing,
                ..Finding::new(Kind::Leak, message, scene, "free it after its last use")
            }
        });
        self.ledger.pass_on_counts();
    }

    pub fn report_bad_free(&mut self, address: u64, spot: Spot, thread: Option<crate::Thread>) {
        self.ledger.note((Kind::BadFree, spot, spot), 1, || {
            let object = self.objects.nearest(address).filter(|object| object.range().contains(&address));
            let (problem, hint) = match object {
                Some(object) if object.freed.is_some() => {
                    (format!("{object} is freed twice"), "free it once, and then forget every copy of the pointer")
                }
                Some(object) if object.range().start != address => {
                    (format!("a free of {}", object.locate(address)), "free the pointer that the allocation returned")
                }
                Some(object) => (
                    format!("{object} is freed by the wrong call"),
                    "use the call that matches the one which allocated it; a variable is never freed",
                ),
                None => (
                    format!("a free of {address:#x}, which is not an allocation of the device"),
                    "memory from the host's malloc or new goes back to free or delete",
                ),
            };
            let history: Vec<Scene> = object.map_or_else(Vec::new, |object| object.history(&self.spots));
            Finding::new(Kind::BadFree, problem, self.spots.scene("freed", spot, thread), hint).and(history)
        });
    }
}
