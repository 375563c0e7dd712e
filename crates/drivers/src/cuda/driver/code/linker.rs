//! Linking several images into one. The result holds their PTX rather than machine code.

use warploom_ptx::{ErrorKind, Image};

use super::logs::Logs;
use super::{image_in_file, link, target};
use crate::cuda::driver::prelude::*;

const PTX: u32 = 1;
const NVVM: u32 = 5;

static LINKERS: Table<kind::LinkState, Arc<Mutex<Linker>>> = Table::new();

struct Linker {
    logs: Logs,
    images: Vec<Image>,
    /// The program may read it until the linker is destroyed.
    output: Option<Vec<u8>>,
}

fn linker(handle: CUlinkState) -> Result<Arc<Mutex<Linker>>> {
    Ok(LINKERS.get(handle).ok_or(CUresult::INVALID_HANDLE)?)
}

fn add(handle: CUlinkState, kind: u32, image: impl FnOnce() -> Result<Image>) -> Result {
    let linker = linker(handle)?;
    let mut linker = linker.lock();
    CUresult::INVALID_VALUE.unless(kind <= NVVM && linker.output.is_none())?;
    if kind == NVVM {
        return Err(CUresult::NOT_SUPPORTED.because("NVVM IR cannot be linked; compile it to PTX"));
    }
    let image = linker.logs.record(|| {
        let image = image()?;
        // A mistake in PTX is reported by the call that brought it. What it leaves undefined may yet come.
        if kind == PTX
            && let Err(error) = warploom_ptx::link(std::slice::from_ref(&image), target()?)
            && error.kind != ErrorKind::UndefinedSymbol
        {
            return Err(error.into());
        }
        Ok(image)
    })?;
    linker.images.push(image);
    Ok(())
}

entry_points!(
    #[also(cuLinkCreate)]
    fn cuLinkCreate_v2(count: u32, options: List<u32>, values: OutList<*mut c_void>, linker: Out<CUlinkState>) {
        let logs = Logs::new(count, &options, &values)?;
        linker.set(LINKERS.insert(Arc::new(Mutex::new(Linker { logs, images: Vec::new(), output: None }))));
        Ok(())
    }

    /// The options of one input only tune its machine code.
    #[also(cuLinkAddData)]
    fn cuLinkAddData_v2(
        linker: CUlinkState,
        kind: u32,
        data: *const c_void,
        size: usize,
        name: Option<&CStr>,
        _count: u32,
        _options: *const u32,
        _values: *mut *mut c_void,
    ) {
        // SAFETY: the program gives `size` bytes.
        let data = unsafe { List::from_raw(data.cast::<u8>()) }?;
        add(linker, kind, || {
            let image = Image::parse(data.items(size)?)?;
            Ok(match name {
                Some(name) => image.named(&name.to_string_lossy()),
                None => image,
            })
        })
    }

    #[also(cuLinkAddFile)]
    fn cuLinkAddFile_v2(
        linker: CUlinkState,
        kind: u32,
        path: &CStr,
        _count: u32,
        _options: *const u32,
        _values: *mut *mut c_void,
    ) {
        add(linker, kind, || image_in_file(path))
    }

    fn cuLinkComplete(handle: CUlinkState, image: Out<*mut c_void>, size: Option<Out<usize>>) {
        let linker = linker(handle)?;
        let linker = &mut *linker.lock();
        let linked = linker.logs.record(|| link(&Image::join(&linker.images)))?;
        let output = linker.output.get_or_insert_with(|| linked.info.to_bytes());
        image.set(output.as_mut_ptr().cast());
        size.inspect(|size| size.set(output.len()));
        Ok(())
    }

    fn cuLinkDestroy(linker: CUlinkState) {
        CUresult::INVALID_HANDLE.unless(LINKERS.remove(linker).is_some())
    }
);
