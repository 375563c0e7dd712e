//! The options of loading and linking. Only those that ask for something back matter: the rest tune machine code.

use std::time::Instant;

use crate::cuda::driver::prelude::*;

const WALL_TIME: u32 = 2;
const INFO_LOG: u32 = 3;
const INFO_LOG_SIZE: u32 = 4;
const ERROR_LOG: u32 = 5;
const ERROR_LOG_SIZE: u32 = 6;
const GLOBAL_SYMBOL_NAMES: u32 = 17;
const LINK_TIME_OPTIMIZATION: u32 = 20;

/// One of the program's option values, which it keeps for as long as its options apply.
#[derive(Clone, Copy)]
struct Slot(usize);

impl Slot {
    fn get(self) -> usize {
        // SAFETY: see the type.
        unsafe { (self.0 as *const usize).read() }
    }

    fn set(self, value: usize) {
        // SAFETY: see the type; the header says that these values are overwritten.
        unsafe { (self.0 as *mut usize).write(value) }
    }
}

#[derive(Clone, Copy)]
struct Log {
    buffer: usize,
    capacity: usize,
    /// It gave the capacity, and receives the length.
    size: Slot,
}

impl Log {
    fn write(self, text: &str) -> Result {
        // SAFETY: the program gave this buffer with this capacity.
        let buffer = unsafe { OutList::from_raw(self.buffer as *mut c_char) }?;
        self.size.set(buffer.fill_text(self.capacity, text));
        Ok(())
    }
}

#[derive(Clone, Copy, Default)]
pub struct Logs {
    info: Option<Log>,
    errors: Option<Log>,
    wall_time: Option<Slot>,
}

impl Logs {
    pub fn new(count: u32, options: &List<u32>, values: &OutList<*mut c_void>) -> Result<Self> {
        let options = options.items(count as usize)?;
        CUresult::INVALID_VALUE.unless(options.is_empty() || !values.is_null())?;
        let slot = |wanted| {
            options
                .iter()
                .position(|&option| option == wanted)
                .map(|index| Slot(values.raw().wrapping_add(index) as usize))
        };
        let is_set = |option| slot(option).is_some_and(|slot| slot.get() != 0);
        if is_set(GLOBAL_SYMBOL_NAMES) || is_set(LINK_TIME_OPTIMIZATION) {
            return Err(
                CUresult::NOT_SUPPORTED.because("CU_JIT_GLOBAL_SYMBOL_NAMES and CU_JIT_LTO are not implemented")
            );
        }
        let log = |buffer, size| {
            let (buffer, size): (Slot, Slot) = slot(buffer).zip(slot(size))?;
            Some(Log { buffer: buffer.get(), capacity: size.get() as u32 as usize, size })
        };
        Ok(Self {
            info: log(INFO_LOG, INFO_LOG_SIZE),
            errors: log(ERROR_LOG, ERROR_LOG_SIZE),
            wall_time: slot(WALL_TIME),
        })
    }

    /// Does a piece of work, and tells the program how it went.
    pub fn record<T>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let result = work();
        let problem = result.as_ref().err().and_then(|error| error.message.as_deref());
        for (log, text) in [(self.info, None), (self.errors, problem)] {
            log.map(|log| log.write(text.unwrap_or_default())).transpose()?;
        }
        self.wall_time.inspect(|slot| slot.set((start.elapsed().as_secs_f32() * 1e3).to_bits() as usize));
        result
    }
}
