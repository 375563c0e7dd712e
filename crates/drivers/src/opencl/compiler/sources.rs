//! Gives source texts files, from which findings and reports quote once the program has ended.

use std::os::unix::ffi::OsStrExt;
use std::path::{self, Component, Path, PathBuf};
use std::{env, fs};

use super::{Header, Outcome, store};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// So much of a folder is searched for the user's own file.
const MOST_ENTRIES: usize = 2000;

/// The source, after a line that tells clang which file it is.
pub fn with_name(source: &[u8]) -> Outcome<Vec<u8>> {
    let file = users_file(source).map_or_else(|| save(source), Ok)?;
    let name: String = file.as_os_str().as_bytes().iter().map(|byte| format!("\\{byte:03o}")).collect();
    Ok([format!("#line 1 \"{name}\"\n").as_bytes(), source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source)].concat())
}

/// The path of a file with that text.
pub fn save_source(text: &str) -> Option<String> {
    users_file(text.as_bytes()).or_else(|| save(text.as_bytes()).ok())?.into_os_string().into_string().ok()
}

/// A file with just this text: one that the command line names, or a `.cl` file in the current folder or beside those.
fn users_file(source: &[u8]) -> Option<PathBuf> {
    let named: Vec<_> =
        env::args_os().flat_map(path::absolute).chain(env::current_exe()).filter(|it| it.is_file()).collect();
    let mut folders: Vec<_> =
        env::current_dir().into_iter().chain(named.iter().filter_map(|it| Some(it.parent()?.into()))).collect();
    folders.dedup();
    let entries = folders.iter().flat_map(fs::read_dir).flat_map(|entries| entries.take(MOST_ENTRIES).flatten());
    let beside = entries.map(|entry| entry.path()).filter(|file| file.extension().is_some_and(|it| it == "cl"));
    named.into_iter().chain(beside).find(|file| {
        // PyOpenCL adds a line of its own at the end.
        let fits = |length: u64| length > 0 && (length..length + 100).contains(&(source.len() as u64));
        fs::metadata(file).is_ok_and(|it| it.is_file() && fits(it.len()))
            && fs::read(file).is_ok_and(|text| source.strip_prefix(&text[..]).is_some_and(is_no_code))
    })
}

fn is_no_code(ending: &[u8]) -> bool {
    !ending.contains(&b'{') && (ending.is_empty() || ending[0].is_ascii_whitespace())
}

fn save(source: &[u8]) -> Outcome<PathBuf> {
    let file = store::folder()?.join("sources").join(store::digest(source)).join("program.cl");
    if !file.exists() {
        store::write(&file, source)?;
    }
    Ok(file)
}

/// Returns the folder in which they are found. Of two with one name, the first counts.
pub fn save_headers(headers: &[Header]) -> Outcome<PathBuf> {
    let key: Vec<_> = headers.iter().map(|header| (header.name, header.text)).collect();
    let folder = store::folder()?.join("sources").join(store::digest(key));
    for Header { name, text } in headers {
        if !is_below(name) {
            return Err(format!("the header `{}` must have a relative name without `..`", name.display()));
        }
        if !folder.join(name).exists() {
            store::write(&folder.join(name), text)?;
        }
    }
    Ok(folder)
}

fn is_below(name: &Path) -> bool {
    name.file_name().is_some() && name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
