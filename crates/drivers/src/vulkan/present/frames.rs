//! Saves presented images as PNG files, numbered in the order in which they come.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use warploom_device::Device as Gpu;
use warploom_device::image::Swizzle;

use crate::vulkan::prelude::*;
use crate::vulkan::resource::part::Part;

/// The command names it.
pub static FOLDER: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("WARPLOOM_FRAMES").filter(|path| !path.is_empty()).map(PathBuf::from));

pub fn save(folder: &Path, gpu: &Gpu, image: Part) -> Result {
    let mut texels = vec![0; image.plane.slice_pitch as usize];
    gpu.memory().read(image.plane.address, &mut texels)?;
    if image.format.order == Swizzle::BGRA {
        texels.chunks_exact_mut(4).for_each(|texel| texel.swap(0, 2));
    }
    let [width, height, _] = image.plane.extent;
    encode(width, height, &texels).and_then(|file| add(folder, &file)).map_err(|error| {
        Error::new(Status::ERROR_SURFACE_LOST_KHR, format!("cannot save a frame in {}: {error}", folder.display()))
    })
}

/// Surfaces are opaque, so alpha is left out.
fn encode(width: u32, height: u32, texels: &[u8]) -> io::Result<Vec<u8>> {
    let (mut file, mut pixels) = (Vec::new(), Vec::with_capacity(texels.len()));
    texels.chunks_exact(4).for_each(|texel| pixels.extend_from_slice(&texel[..3]));
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(file)
}

/// A file takes its name only when it is whole, and never one that another run or process has taken.
fn add(folder: &Path, bytes: &[u8]) -> io::Result<()> {
    static NEXT: Mutex<Option<u64>> = Mutex::new(None);
    let mut builder = tempfile::Builder::new();
    let partial = builder.prefix(".warploom-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
    // Its own error would name a file that the user has never heard of.
    let mut partial = partial.map_err(|error| error.kind())?;
    partial.as_file_mut().write_all(bytes)?;
    let mut next = NEXT.lock();
    let mut number = next.map_or_else(|| after_the_last(folder), Ok)?;
    while let Err(refusal) = partial.persist_noclobber(folder.join(format!("frame-{number:05}.png"))) {
        if refusal.error.kind() != io::ErrorKind::AlreadyExists {
            return Err(refusal.error);
        }
        (partial, number) = (refusal.file, number + 1);
    }
    *next = Some(number + 1);
    Ok(())
}

fn after_the_last(folder: &Path) -> io::Result<u64> {
    let number = |name: &str| name.strip_prefix("frame-")?.strip_suffix(".png")?.parse::<u32>().ok();
    let taken = fs::read_dir(folder)?.flatten().filter_map(|entry| number(entry.file_name().to_str()?));
    Ok(taken.max().map_or(0, |last| u64::from(last) + 1))
}
