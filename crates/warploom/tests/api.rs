//! The API as its users meet it.

use warploom::{Error, ErrorKind, Gpu, Launch, Options};

const HEADER: &str = ".version 8.0\n.target sm_90\n.address_size 64\n";
/// Stores `value` at `address`, by way of the last word of 100 KiB of dynamic shared memory.
const STORE: &str = "
    .extern .shared .align 4 .b8 room[];
    .entry store(.param .u32 value, .param .u64 address) {
        .reg .b32 r;
        .reg .b64 at;
        ld.param.u32 r, [value];
        ld.param.u64 at, [address];
        st.volatile.shared.u32 [room+102396], r;
        ld.volatile.shared.u32 r, [room+102396];
        st.u32 [at], r;
        ret;
    }";

fn one_thread() -> Launch {
    Launch::new([1; 3], [1; 3]).shared_bytes(100 << 10)
}

#[track_caller]
fn assert_fails<T>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("it should fail");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[test]
fn buffers_are_copied_within_their_bounds() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    drop(gpu.upload(&[[9u16; 2]; 3])?);
    let buffer = gpu.zeroed::<[u16; 2]>(3)?;
    buffer.write(1, &[[1, 2]])?;
    assert_eq!(buffer.to_vec(), [[0, 0], [1, 2], [0, 0]]);
    assert_fails(buffer.write(3, &[[0; 2]]), ErrorKind::InvalidArgument, "past the end");
    assert_fails(buffer.read(usize::MAX, &mut [[0; 2]]), ErrorKind::InvalidArgument, "past the end");
    assert_fails(gpu.zeroed::<u64>(usize::MAX), ErrorKind::OutOfMemory, "cannot allocate");
    assert!(gpu.zeroed::<u8>(0)?.to_vec().is_empty());
    Ok(())
}

#[test]
fn a_kernel_cannot_reach_the_host_and_a_fault_ends_only_its_launch() -> Result<(), Error> {
    let gpu = Gpu::with(Options::default().threads(1))?;
    let store = gpu.load([HEADER, STORE].concat())?.kernel("store")?;
    let on_host = Box::new(1u32);
    let address = &raw const *on_host as u64;
    assert_fails(store.launch(one_thread(), &[&7u32, &address]), ErrorKind::IllegalAddress, &format!("{address:#x}"));
    assert_eq!(*std::hint::black_box(on_host), 1);

    let on_device = gpu.zeroed::<u32>(1)?;
    store.launch(one_thread(), &[&7u32, &on_device])?;
    assert_eq!(on_device.to_vec(), [7]);
    Ok(())
}

#[test]
fn mistakes_are_named() -> Result<(), Error> {
    assert_fails(Gpu::with(Options::default().chip("abacus")), ErrorKind::InvalidArgument, "abacus");
    let gpu = Gpu::new()?;
    assert_fails(gpu.load([HEADER, ".entry broken("].concat()), ErrorKind::InvalidProgram, "line 4");
    let module = gpu.load([HEADER, STORE].concat())?;
    assert_fails(module.kernel("load"), ErrorKind::InvalidArgument, "no kernel named load");
    let store = module.kernel("store")?;
    assert_fails(store.launch(one_thread(), &[&7u32]), ErrorKind::InvalidArgument, "takes 2 arguments");
    assert_fails(store.launch(one_thread(), &[&7u64, &0u64]), ErrorKind::InvalidArgument, "4 bytes for value");
    let too_many = Launch::new([1; 3], [1025, 1, 1]);
    assert_fails(store.launch(too_many, &[&7u32, &0u64]), ErrorKind::InvalidLaunch, "1024");
    Ok(())
}
