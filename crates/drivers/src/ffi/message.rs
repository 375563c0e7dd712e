//! Messages for the user on standard error, and the program's own output.

use std::collections::BTreeSet;

use parking_lot::Mutex;

/// Past this many different messages, those that are said once are dropped.
const MOST_REMEMBERED: usize = 1000;

/// Writes a text as it is, in one piece and with no lock that a fork could leave held.
pub fn write(text: &str) {
    // SAFETY: the pointer and length are the text's own. A closed stream loses the message and nothing else.
    unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
}

/// Adds to C's own buffer of standard output and flushes it, so that the text keeps its place among the program's.
pub fn print(text: &[u8]) {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
    }
    // SAFETY: the C library keeps `stdout` valid, and locks it for each call.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}

pub fn say(message: &str) {
    write(&format!("warploom: {}\n", message.trim_end()));
}

/// For mistakes that a program may repeat in a loop.
pub fn say_once(message: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut said = SAID.lock();
    if said.len() < MOST_REMEMBERED && said.insert(message.to_owned()) {
        say(message);
    }
}
