//! What the kernel hands a new process: its arguments, its environment and the auxiliary vector.

use core::cell::Cell;
use core::ffi::{CStr, c_char};

use crate::sys;

const AT_NULL: usize = 0;
pub const AT_PAGESZ: usize = 6;

#[derive(Clone, Copy)]
pub struct Process {
    arguments: &'static [Text],
    environment: &'static [Text],
}

/// One string of the arguments or of the environment.
#[repr(transparent)]
pub struct Text(Cell<*const c_char>);

impl Text {
    pub fn get(&self) -> &'static CStr {
        // SAFETY: a `Text` points at one of the kernel's strings, or at one given to `set`.
        unsafe { CStr::from_ptr(self.0.get()) }
    }

    pub fn set(&self, text: &'static CStr) {
        self.0.set(text.as_ptr());
    }
}

impl Process {
    /// # Safety
    /// Both must be the kernel's own vectors, and the result must not be used once the program runs.
    pub unsafe fn new(arguments: *mut *const c_char, environment: *const *const c_char) -> Self {
        // SAFETY: each vector ends with a null pointer.
        let up_to_null = |vector: *const *const c_char| unsafe {
            let length = (0..).take_while(|&i| !vector.add(i).read().is_null()).count();
            core::slice::from_raw_parts(vector.cast(), length)
        };
        Self { arguments: up_to_null(arguments), environment: up_to_null(environment) }
    }

    pub fn arguments(&self) -> &[Text] {
        self.arguments
    }

    pub fn environment(&self) -> &[Text] {
        self.environment
    }

    /// Runs `program` in place of this process, with the same arguments and one more variable. Returns on failure.
    pub fn restart(&self, program: &CStr, variable: &CStr) -> Option<()> {
        let environment = sys::zeroed_words(self.environment.len() + 2)?;
        let strings = self.environment.iter().map(|text| text.0.get()).chain([variable.as_ptr()]);
        environment.iter_mut().zip(strings).for_each(|(word, text)| *word = text as usize);
        // SAFETY: both vectors hold strings and end with a null pointer.
        unsafe { sys::execute(program, self.arguments.as_ptr().cast(), environment.as_ptr().cast()) }
    }

    pub fn variable(&self, name: &[u8]) -> Option<&'static CStr> {
        self.environment.iter().find_map(|entry| {
            let value = entry.get().to_bytes_with_nul().strip_prefix(name)?.strip_prefix(b"=")?;
            CStr::from_bytes_with_nul(value).ok()
        })
    }

    pub fn auxiliary(&self, wanted: usize) -> Option<usize> {
        let pairs = self.environment.as_ptr_range().end.wrapping_add(1).cast::<[usize; 2]>();
        // SAFETY: the vector follows the environment's null pointer, and reading stops at its last pair.
        let pairs = (0..).map(|i| unsafe { pairs.add(i).read() }).take_while(|&[key, _]| key != AT_NULL);
        pairs.filter_map(|[key, value]| (key == wanted).then_some(value)).next()
    }
}
