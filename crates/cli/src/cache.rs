//! The user's cache folder. Anything in it may be deleted, and is made again when it is needed.

use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{env, path};

use anyhow::{Context, Result, ensure};

/// Changes with the layout of the cache or the format of a file in it.
const FORMAT: &str = "v1";

pub struct Cache(PathBuf);

impl Cache {
    pub fn open() -> Result<Self> {
        let folder = match env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute()) {
            Some(chosen) => create_in(&chosen)?,
            // Containers and batch jobs often run with a home that they cannot write to.
            None => match env::home_dir().and_then(|home| create_in(&home.join(".cache")).ok()) {
                Some(folder) => folder,
                None => create_in(&private_temporary_folder()?)?,
            },
        };
        Ok(Self(folder))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// The folder of a `kind` of entry that belongs to `key`.
    pub fn entry(&self, kind: &str, key: impl Hash) -> PathBuf {
        self.path(kind).join(digest(key))
    }
}

fn create_in(base: &Path) -> Result<PathBuf> {
    let folder = base.join("warploom").join(FORMAT);
    fs::create_dir_all(&folder)
        .with_context(|| format!("cannot make the cache folder {}; set XDG_CACHE_HOME to another", folder.display()))?;
    Ok(folder)
}

/// Libraries are loaded from the cache, so nobody else may be able to write to it.
fn private_temporary_folder() -> Result<PathBuf> {
    // SAFETY: the call has no arguments and cannot fail.
    let user = unsafe { libc::geteuid() };
    let folder = path::absolute(env::temp_dir().join(format!("warploom-{user}")))?;
    let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder).and_then(|()| folder.symlink_metadata());
    ensure!(
        made.is_ok_and(|it| it.is_dir() && it.uid() == user && it.mode() & 0o022 == 0),
        "neither the home folder nor {} can hold the cache; set XDG_CACHE_HOME to a folder of your own",
        folder.display()
    );
    Ok(folder)
}

pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// What tells one version of a file from the next.
pub fn version_of(file: &Metadata) -> impl Hash + use<> {
    (file.ino(), file.size(), file.mtime(), file.mtime_nsec())
}

/// Makes `folder`, and keeps other processes from changing it until the result is dropped.
pub fn lock(folder: &Path) -> Result<File> {
    let locked = || -> io::Result<File> {
        fs::create_dir_all(folder)?;
        let file = File::create(folder.join("lock"))?;
        file.lock()?;
        Ok(file)
    };
    locked().with_context(|| format!("cannot write to {}; set XDG_CACHE_HOME to another folder", folder.display()))
}

/// Has `make` write a new file or folder, and only then moves it to `path`. The caller holds the [`lock`].
pub fn replace(path: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let partial = path.with_file_name("partial");
    // A process that was killed leaves one behind; mostly there is nothing to remove.
    let discard = || _ = fs::remove_file(&partial).or_else(|_| fs::remove_dir_all(&partial));
    discard();
    make(&partial).inspect_err(|_| discard())?;
    fs::rename(&partial, path).with_context(|| format!("cannot write {}", path.display()))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, |partial| fs::write(partial, bytes).with_context(|| format!("cannot write {}", path.display())))
}
