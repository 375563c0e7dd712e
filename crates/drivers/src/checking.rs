//! This process's side of `warploom check` and `warploom debug`.

use std::cell::Cell;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Once, OnceLock};

use parking_lot::Mutex;
use warploom_check::{Call, Checker, Finding, HostFrame, Reporter, Scene, Trail, Words};
use warploom_debug::Debugger;
use warploom_device::{Checking, Fault};
use warploom_records::checking::{Event, FOLDER_VARIABLE, Request};
use warploom_records::{Process, Writer};

use crate::cuda::driver::{self, CUresult, Error, in_host_function};
use crate::cuda::runtime;
use crate::ffi::{catch_panic, fork, libraries, message};

/// Programs make calls with these in their names to find out whether they fail.
const PROBES: [&str; 7] =
    ["GetExportTable", "GetAttribute", "Query", "ProcAddress", "EntryPoint", "DeviceCount", "GetError"];

thread_local! {
    /// The entry point that the program called, and whether a finding has explained why it fails.
    static CALL: Cell<Option<(&'static str, bool)>> = const { Cell::new(None) };
}

/// What the latest failure came with. One entry point passes on only another's code.
static LAST_CAUSE: Mutex<Option<(CUresult, String)>> = Mutex::new(None);

/// The error of a kernel's fault, which every later call returns, needs no more reports.
static IS_FAULT_KNOWN: AtomicBool = AtomicBool::new(false);

static HAS_SEEN_FAULT: AtomicBool = AtomicBool::new(false);

static WORDS: OnceLock<&Words> = OnceLock::new();

/// A destructor runs after all of the program's exit handlers, which may still free memory.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = check_what_is_left;

extern "C" fn check_what_is_left() {
    // A host function that calls `exit` would wait for itself.
    if let Some(device) = crate::device::if_open().filter(|_| checker().is_some() && !in_host_function()) {
        catch_panic("exit", || {
            device.finish_checks();
            driver::report_leaks_at_exit();
            crate::opencl::report_leaks_at_exit();
            checker().inspect(|checker| checker.heap_discarded());
        });
    }
}

/// What the command asks for, if this process is being checked.
pub fn start() -> Result<Option<Checking>, String> {
    let Some(folder) = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()) else { return Ok(None) };
    let folder = Path::new(&folder);
    let Request { seed, debugs } = Request::load(folder).map_err(|error| {
        format!("cannot read {FOLDER_VARIABLE}, {}: {error}; has `warploom check` ended?", folder.display())
    })?;
    let log = Log { writer: Writer::new(folder), findings: AtomicUsize::new(0) };
    log.say(Event::Began(Process::current()));
    let debugger = debugs.then(|| Box::new(Debugger::new(folder)) as _);
    Ok(Some(Checking { reporter: Arc::new(log), seed, debugger }))
}

/// Findings are in these words from now on.
pub fn use_words(words: &'static Words) {
    WORDS.get_or_init(|| words);
}

pub fn checker() -> Option<&'static Checker> {
    crate::device::if_open()?.checker().filter(|_| !fork::in_child())
}

/// Runs an entry point of any API, whose name findings then give. Only the outermost is the program's.
/// The body must not unwind.
#[inline]
pub fn in_named_call<T>(name: &'static str, body: impl FnOnce() -> T) -> T {
    let outer = CALL.get();
    CALL.set(outer.or(Some((name, false))));
    let result = body();
    if outer.is_none() {
        CALL.set(None);
    }
    result
}

/// The same for CUDA, where a failure that the program never asks about is a finding.
#[inline]
pub fn in_call(name: &'static str, body: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
    let is_outermost = CALL.get().is_none();
    in_named_call(name, || {
        body().inspect_err(|error| _ = checker().inspect(|checker| note_failure(checker, error, is_outermost)))
    })
}

#[cold]
fn note_failure(checker: &Checker, error: &Error, is_outermost: bool) {
    static FIRST_FAULT: Once = Once::new();
    if let Some(message) = &error.message {
        *LAST_CAUSE.lock() = Some((error.code, message.clone()));
    }
    let Some((name, is_explained)) = CALL.get().filter(|_| is_outermost) else { return };
    let cause = LAST_CAUSE.lock().take().filter(|(code, _)| *code == error.code);
    if is_explained || error.code == CUresult::NOT_READY || PROBES.iter().any(|probe| name.contains(probe)) {
        return;
    }
    let report = || {
        let cause = cause.map_or_else(String::new, |(_, cause)| format!(" ({cause})"));
        let message =
            format!("{name} fails with {}{cause}, and the program never asks", runtime::error_name(error.code));
        checker.call_failed(error.code.0, &message);
    };
    match error.code.is_sticky() {
        true if IS_FAULT_KNOWN.load(Ordering::Relaxed) => {}
        true => FIRST_FAULT.call_once(report),
        false => report(),
    }
}

/// The program has asked about an error.
pub fn heed(error: CUresult) {
    (error != CUresult::SUCCESS).then(checker).flatten().inspect(|checker| checker.error_heeded(error.0));
}

/// Says whether the checker has a finding for it.
pub fn note_fault(fault: &Fault) -> bool {
    let is_covered = fault.kind.is_bug() && checker().is_some();
    IS_FAULT_KNOWN.fetch_or(is_covered, Ordering::Relaxed);
    HAS_SEEN_FAULT.store(true, Ordering::Relaxed);
    is_covered
}

pub fn has_seen_fault() -> bool {
    HAS_SEEN_FAULT.load(Ordering::Relaxed)
}

struct Log {
    writer: Writer,
    findings: AtomicUsize,
}

impl Log {
    fn say(&self, event: Event) {
        if let Err(error) = self.writer.append(event) {
            message::say_once(&format!("cannot record a finding for `warploom check`: {error}"));
        }
    }
}

impl Reporter for Log {
    fn caller(&self) -> Call {
        let frames = libraries::return_addresses().into_iter().map(|address| HostFrame { file: None, address });
        Call { name: CALL.get().map_or("", |(name, _)| name).into(), kernel: None, frames: frames.collect() }
    }

    fn words(&self) -> &'static Words {
        WORDS.get().unwrap_or(&&Words::CUDA)
    }

    fn resolve(&self, finding: &mut Finding) {
        for scene in &mut finding.scenes {
            let Trail::Host(Call { frames, .. }) = &mut scene.trail else { continue };
            let in_file = |frame: &HostFrame| libraries::place_in_other_file(frame.address);
            *frames = frames
                .iter()
                .filter_map(in_file)
                .map(|(file, address)| HostFrame { file: Some(file), address })
                .collect();
        }
    }

    fn found(&self, finding: Finding, count: u64) -> usize {
        let number = self.findings.fetch_add(1, Ordering::Relaxed);
        self.say(Event::Found { number, finding, count });
        number
    }

    fn recounted(&self, number: usize, count: u64) {
        self.say(Event::Recounted { number, count });
    }

    fn running(&self, scene: Option<Scene>) {
        self.say(Event::Running(scene));
    }

    fn call_explained(&self) {
        CALL.set(CALL.get().map(|(name, _)| (name, true)));
    }
}
