//! This process's side of `warploom profile`.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Once, OnceLock, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use warploom_chip::Chip;
use warploom_device::{Limit, Observer, Profiling};
use warploom_records::{Event, FOLDER_VARIABLE, Finished, LeftOut, Process, Request, Selector, Writer};
use warploom_timing::profile::{Listing, Moved, Picture, Progress, Timed};

use crate::cuda::driver::in_host_function;
use crate::ffi::{catch_panic, fork, message};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

static RECORDER: OnceLock<Recorder> = OnceLock::new();

/// A destructor runs after all of the program's exit handlers, which may still launch kernels.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = time_what_is_queued;

extern "C" fn time_what_is_queued() {
    // A host function that calls `exit` would wait for itself.
    if RECORDER.get().is_some() && !fork::in_child() && !in_host_function() {
        catch_panic("exit", || crate::device::if_open().inspect(|device| device.finish_profile()));
    }
}

/// The chip and the settings that the command asks for, if this process is being profiled.
pub fn start() -> Result<Option<(Chip, Profiling)>, String> {
    let Some(folder) = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()) else { return Ok(None) };
    let folder = Path::new(&folder);
    let Request { chip, selection, wishes, copies, progress } = Request::load(folder).map_err(|error| {
        format!("cannot read {FOLDER_VARIABLE}, {}: {error}; has `warploom profile` ended?", folder.display())
    })?;
    let chip = Chip::from_toml(&chip, folder).map_err(|error| error.to_string())?;
    let recorder = RECORDER.get_or_init(|| Recorder {
        writer: Writer::new(folder),
        began: Once::new(),
        selector: Mutex::new(Selector::new(selection)),
        reasons_given: Mutex::default(),
        listings: Mutex::default(),
        copies,
        quiet_since: progress.then(|| Mutex::new(Instant::now())),
    });
    Ok(Some((chip, Profiling { wishes, observer: Box::new(recorder) })))
}

pub fn is_on() -> bool {
    RECORDER.get().is_some()
}

/// The command learns of it, whatever the program does with its error.
pub fn note_refusal(limit: Limit) {
    static SAID: [Once; 2] = [Once::new(), Once::new()];
    let (said, event) = if limit == Limit::Feature { (&SAID[0], Event::Refused) } else { (&SAID[1], Event::OverLimit) };
    RECORDER.get().inspect(|recorder| said.call_once(|| recorder.say(event)));
}

struct Recorder {
    writer: Writer,
    began: Once,
    selector: Mutex<Selector>,
    reasons_given: Mutex<BTreeSet<LeftOut>>,
    /// Those that have been recorded, in order.
    listings: Mutex<Vec<Weak<Listing>>>,
    copies: bool,
    /// Absent when nobody watches the progress.
    quiet_since: Option<Mutex<Instant>>,
}

impl Recorder {
    fn say(&self, event: Event) {
        let append = |event| {
            if let Err(error) = self.writer.append(event) {
                message::say_once(&format!("cannot record a launch for `warploom profile`: {error}"));
            }
        };
        self.began.call_once(|| append(Event::Began(Process::current())));
        append(event);
        self.quiet_since.as_ref().inspect(|since| *since.lock() = Instant::now());
    }
}

impl Observer for &'static Recorder {
    fn select(&self, _: u64, symbol: &str) -> bool {
        let verdict = self.selector.lock().admit(symbol);
        match verdict {
            Ok(()) => self.say(Event::Selected),
            Err(reason) if self.reasons_given.lock().insert(reason) => self.say(Event::LeftOut(reason)),
            Err(_) => {}
        }
        verdict.is_ok()
    }

    fn progress(&self, launch: u64, symbol: &str, progress: Progress) {
        if self.quiet_since.as_ref().is_some_and(|since| since.lock().elapsed() >= PROGRESS_INTERVAL) {
            self.say(Event::Progress { launch, symbol: symbol.into(), progress });
        }
    }

    fn finished(&self, launch: u64, stream: Option<u64>, Timed { profile, detail, listing }: Timed) {
        let mut listings = self.listings.lock();
        let listing = listings.iter().rposition(|known| known.as_ptr() == Arc::as_ptr(&listing)).unwrap_or_else(|| {
            listings.push(Arc::downgrade(&listing));
            self.say(Event::Listed(listings.len() - 1, listing));
            listings.len() - 1
        });
        self.say(Event::Finished(Box::new(Finished { launch, stream, listing, profile, detail })));
    }

    fn was_empty(&self, _: u64) {
        self.say(Event::Empty);
    }

    fn cannot_draw(&self) {
        static SAID: Once = Once::new();
        SAID.call_once(|| self.say(Event::CannotDraw));
    }

    fn pictured(&self, picture: Picture) {
        self.say(Event::Pictured(picture));
    }

    fn moved(&self, stream: Option<u64>, moved: Moved) {
        if self.copies {
            self.say(Event::Moved { stream, moved });
        }
    }
}
