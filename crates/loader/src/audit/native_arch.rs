//! Makes `nvcc -arch=native` build for our GPU.
//!
//! For `native`, nvcc embeds machine code alone, which we cannot run; for a named architecture it embeds PTX too.
//! Build systems call nvcc by its full path, and its environment variables cannot replace one flag only where it is
//! used, so the flag is replaced as the process starts.

use super::file_name;
use super::process::Process;

const FLAG: &[u8] = b"-arch=";

pub fn replace_in_arguments(process: &Process) {
    let [program, arguments @ ..] = process.arguments() else { return };
    if file_name(program.get().to_bytes()) != b"nvcc" {
        return;
    }
    let Some(flag) = process.variable(b"WARPLOOM_NATIVE_FLAG").filter(|flag| flag.to_bytes().starts_with(FLAG)) else {
        return;
    };
    let mut previous: &[u8] = b"";
    for argument in arguments {
        let text = argument.get().to_bytes();
        match (previous, text) {
            (_, b"-arch=native" | b"--gpu-architecture=native") => argument.set(flag),
            (b"-arch" | b"--gpu-architecture", b"native") => argument.set(&flag[FLAG.len()..]),
            _ => {}
        }
        previous = text;
    }
}
