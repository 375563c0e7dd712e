//! Ranges of addresses that are known to be valid, so that most accesses need no look-up.

use warploom_ir::Space;

use crate::address;
use crate::execute::Core;
use crate::memory::{Memory, Window};
use crate::run::Run;

const SHARED: u8 = 0;
const PARAM: u8 = 1;
const CONSTANT: u8 = 2;
/// The rest hold global memory, for the steps that last used them.
const FIRST_GLOBAL: u8 = 3;
const COUNT: usize = 32;

/// They last for one launch, during which no memory that they can name is unmapped.
pub(in crate::execute) struct Windows {
    all: [Window; COUNT],
    last_found: Window,
}

impl Windows {
    pub fn new(run: &Run) -> Self {
        let mut all = [Window::EMPTY; COUNT];
        all[usize::from(PARAM)] =
            Window { start: 0, size: run.launch.parameters.len() as u64, host: run.parameters.as_ptr().cast_mut() };
        Self { all, last_found: Window::EMPTY }
    }

    /// The window that the step at `site` tries first, in its space's own addresses.
    pub(super) fn index_for(space: Space, site: u32) -> u8 {
        match space {
            Space::Shared | Space::Cluster => SHARED,
            Space::Param => PARAM,
            Space::Constant => CONSTANT,
            Space::Generic | Space::Global | Space::Local => {
                FIRST_GLOBAL + (site % (COUNT as u32 - u32::from(FIRST_GLOBAL))) as u8
            }
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, index: u8) -> &Window {
        &self.all[usize::from(index) % COUNT]
    }

    pub(super) fn set(&mut self, index: u8, window: Window) {
        self.all[usize::from(index)] = window;
    }

    pub fn set_shared(&mut self, host: *mut u8, size: u32) {
        self.set(SHARED, Window { start: 0, size: size.into(), host });
    }

    /// The writable global memory around an address.
    #[inline]
    pub(super) fn find(&mut self, memory: &Memory, address: u64) -> Option<Window> {
        if !self.last_found.holds(address) {
            let known = self.all[usize::from(FIRST_GLOBAL)..].iter().find(|window| window.holds(address));
            self.last_found = known.copied().or_else(|| memory.window(address))?;
        }
        Some(self.last_found)
    }
}

impl Core<'_> {
    /// A window that holds an address, in the addresses of its space. The stack and other blocks' memory have none.
    pub(in crate::execute) fn window_around(&mut self, space: Space, address: u64, write: bool) -> Option<Window> {
        let memory = &self.run.machine.memory;
        let (found, resolved) = address::resolve(space, address, memory);
        let window = match found {
            // A journal is told of each write as it is located.
            Space::Global if write && self.stepping.journal.is_some() => return None,
            Space::Global => self.windows.find(memory, resolved)?,
            Space::Cluster => *self.windows.get(SHARED),
            Space::Param if !write => *self.windows.get(PARAM),
            _ => return None,
        };
        let start = window.start.wrapping_add(address.wrapping_sub(resolved));
        Some(Window { start, ..window }).filter(|window| window.holds(address))
    }
}
