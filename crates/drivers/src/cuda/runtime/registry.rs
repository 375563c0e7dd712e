//! The device code that the program carries, and its kernels and variables by their host addresses.
//! Registering only notes pointers. A binary is loaded, as a driver library, when one of its symbols is first used.

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::prelude::*;
use crate::ffi::{Handle, Table};

pub type BinaryHandle = Handle<Binary>;

/// What CUDA promises of any variable in global memory.
const VARIABLE_ALIGNMENT: usize = 256;

static BINARIES: Table<Binary, Arc<Binary>> = Table::new();

/// A template's host stub is shared by all the binaries that instantiate it, and any of them may be unloaded first.
static SYMBOLS: RwLock<FxHashMap<HostAddress, SmallVec<[Symbol; 1]>>> =
    RwLock::new(FxHashMap::with_hasher(FxBuildHasher));

/// A pointer into the program's own data, which stays valid until its binary is unregistered.
struct Borrowed<T>(*mut T);

// SAFETY: the data belongs to no thread.
unsafe impl<T> Send for Borrowed<T> {}
// SAFETY: it is only read, but for a managed variable's slot, which is written with its binary locked.
unsafe impl<T> Sync for Borrowed<T> {}

impl<T> Clone for Borrowed<T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

pub struct Binary {
    image: Borrowed<c_void>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Null until the first use.
    library: CUlibrary,
    addresses: Vec<HostAddress>,
    managed: Vec<ManagedVariable>,
}

struct ManagedVariable {
    /// Host code reaches the variable through the address that is stored here.
    slot: Borrowed<CUdeviceptr>,
    bytes: usize,
    name: Borrowed<c_char>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Kernel,
    Variable,
    ManagedVariable,
}

#[derive(Clone)]
struct Symbol {
    binary: Arc<Binary>,
    kind: Kind,
    name: Borrowed<c_char>,
}

/// A device variable's place.
pub struct Variable {
    pub address: CUdeviceptr,
    pub bytes: usize,
}

pub fn add_binary(image: *const c_void) -> BinaryHandle {
    BINARIES.insert(Arc::new(Binary { image: Borrowed(image.cast_mut()), state: Mutex::default() }))
}

pub fn binary(handle: BinaryHandle) -> Result<Arc<Binary>> {
    Ok(BINARIES.get(handle).ok_or(CUresult::INVALID_HANDLE)?)
}

pub fn remove_binary(handle: BinaryHandle) -> Result {
    let binary = BINARIES.remove(handle).ok_or(CUresult::INVALID_HANDLE)?;
    let state = std::mem::take(&mut *binary.state.lock());
    let mut symbols = SYMBOLS.write();
    for address in state.addresses {
        let mut others = symbols.remove(&address).unwrap_or_default();
        others.retain(|symbol| !Arc::ptr_eq(&symbol.binary, &binary));
        if !others.is_empty() {
            symbols.insert(address, others);
        }
    }
    drop(symbols);
    if state.library.is_null() { Ok(()) } else { driver!(cuLibraryUnload(state.library)) }
}

impl Binary {
    pub fn add_symbol(self: &Arc<Self>, address: HostAddress, kind: Kind, name: *const c_char) {
        self.index(&mut self.state.lock().addresses, address, kind, Borrowed(name.cast_mut()));
    }

    pub fn add_managed_variable(&self, slot: *mut CUdeviceptr, bytes: usize, name: *const c_char) {
        let (slot, name) = (Borrowed(slot), Borrowed(name.cast_mut()));
        self.state.lock().managed.push(ManagedVariable { slot, bytes, name });
    }

    /// Host code uses its managed variables even if their binary could not be loaded. Plain memory lets the program
    /// live to see the error of its launch.
    pub fn stand_in_for_managed_variables(&self) {
        let state = self.state.lock();
        for ManagedVariable { slot, bytes, .. } in state.managed.iter().filter(|_| state.library.is_null()) {
            let memory = vec![0u8; bytes + VARIABLE_ALIGNMENT].leak();
            // SAFETY: the program registered the slot for this.
            unsafe { slot.0.write(memory.as_mut_ptr().addr().next_multiple_of(VARIABLE_ALIGNMENT) as CUdeviceptr) };
        }
    }

    /// A context must be current.
    pub fn load(self: &Arc<Self>) -> Result<CUlibrary> {
        let mut state = self.state.lock();
        if state.library.is_null() {
            state.library = query!(cuLibraryLoadData(self.image.0, null(), null_mut(), 0, null(), null_mut(), 0))?;
            self.place_managed_variables(&mut state)?;
        }
        Ok(state.library)
    }

    fn place_managed_variables(self: &Arc<Self>, state: &mut State) -> Result {
        let State { library, addresses, managed } = state;
        for ManagedVariable { slot, name, .. } in managed {
            let address = query!(cuLibraryGetManaged(null_mut(), *library, name.0))?;
            // SAFETY: the program registered the slot for this.
            unsafe { slot.0.write(address) };
            // Host code has no stand-in for it, and names it by its real address.
            self.index(addresses, address as HostAddress, Kind::ManagedVariable, name.clone());
        }
        Ok(())
    }

    fn index(self: &Arc<Self>, own: &mut Vec<HostAddress>, address: HostAddress, kind: Kind, name: Borrowed<c_char>) {
        own.push(address);
        SYMBOLS.write().entry(address).or_default().push(Symbol { binary: self.clone(), kind, name });
    }
}

/// A reset frees managed variables, and host code may touch them again with no call in between.
pub fn replace_managed_variables() -> Result {
    let is_managed = |all: &[Symbol]| all.iter().any(|symbol| symbol.kind == Kind::ManagedVariable);
    let freed: Vec<_> = SYMBOLS.write().extract_if(|_, all| is_managed(all)).flat_map(|(_, all)| all).collect();
    let binaries: FxHashMap<_, _> = freed.into_iter().map(|it| (Arc::as_ptr(&it.binary), it.binary)).collect();
    binaries.values().try_for_each(|binary| binary.place_managed_variables(&mut binary.state.lock()))
}

fn symbol(address: HostAddress) -> Option<Symbol> {
    SYMBOLS.read().get(&address)?.first().cloned()
}

/// `None` when no kernel is registered at this address.
pub fn kernel(address: HostAddress) -> Option<Result<CUkernel>> {
    let symbol = symbol(address).filter(|symbol| symbol.kind == Kind::Kernel)?;
    Some(symbol.binary.load().and_then(|library| query!(cuLibraryGetKernel(library, symbol.name.0))))
}

/// The host address of a kernel that has been loaded from a registered binary.
pub fn find_kernel(is_wanted: impl Fn(CUkernel) -> bool) -> Option<HostAddress> {
    let kernels: Vec<_> = (SYMBOLS.read().iter())
        .filter_map(|(&address, all)| Some((address, all.first().filter(|first| first.kind == Kind::Kernel)?.clone())))
        .collect();
    kernels.into_iter().find_map(|(address, symbol)| {
        let library = symbol.binary.state.lock().library;
        is_wanted(query!(cuLibraryGetKernel(library, symbol.name.0)).ok()?).then_some(address)
    })
}

pub fn variable(address: HostAddress) -> Result<Variable> {
    let symbol = symbol(address).filter(|symbol| symbol.kind != Kind::Kernel).ok_or(CUresult::INVALID_SYMBOL)?;
    let (library, name, mut bytes) = (symbol.binary.load()?, symbol.name.0, 0);
    let address = match symbol.kind {
        Kind::ManagedVariable => query!(cuLibraryGetManaged(&raw mut bytes, library, name)),
        _ => query!(cuLibraryGetGlobal(&raw mut bytes, library, name)),
    }?;
    Ok(Variable { address, bytes })
}
