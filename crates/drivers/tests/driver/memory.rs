use crate::support::*;

const DEVICE: CUmemLocation = CUmemLocation { kind: CU_MEM_LOCATION_TYPE_DEVICE, id: 0 };

fn attribute<T>(attribute: u32, address: CUdeviceptr) -> T {
    get!(|value| cuPointerGetAttribute(<*mut T>::cast(value), attribute, address))
}

#[test]
fn bad_copies_and_frees_are_refused() {
    let _fixture = Fixture::new();
    let (address, mut bytes) = (upload(&[7u8; 100]), [0u8; 101]);
    let host = bytes.as_mut_ptr().cast();
    fails!(INVALID_VALUE, cuMemcpyDtoH_v2(host, address, 101));
    fails!(INVALID_VALUE, cuMemcpyHtoD_v2(address + 1, host, 100));
    fails!(INVALID_VALUE, cuMemcpyHtoD_v2(host as u64, host, 1));
    fails!(INVALID_VALUE, cuMemcpyHtoD_v2(address, null(), 1));
    fails!(INVALID_VALUE, cuMemcpyHtoD_v2(address, 4096 as _, 1));
    fails!(INVALID_VALUE, cuMemcpyDtoH_v2(KERNELS.as_ptr() as _, address, 1));
    fails!(INVALID_VALUE, cuMemcpy(address, address, usize::MAX));
    fails!(INVALID_VALUE, cuMemsetD32_v2(address, 0, 26));
    fails!(INVALID_VALUE, cuMemFree_v2(address + 1));
    fails!(INVALID_VALUE, cuMemFreeHost(address as _));
    fails!(OUT_OF_MEMORY, cuMemAlloc_v2(&mut 0, usize::MAX));
    ok!(cuMemcpy(0, 0, 0));
    assert_eq!((bytes, download::<[u8; 100]>(address)), ([0; 101], [7; 100]));
}

#[test]
fn a_box_is_copied_between_pitches() {
    let _fixture = Fixture::new();
    let mut pitch = 0;
    let device = get!(|address| cuMemAllocPitch_v2(address, &mut pitch, 3, 4, 4));
    assert_eq!(pitch, 512);
    ok!(cuMemsetD2D8_v2(device, pitch, 99, 3, 4));
    let cube: Vec<u8> = (0..27).collect();
    let source = CopySide3D {
        x_bytes: 1,
        y: 1,
        z: 1,
        memory_type: CU_MEMORYTYPE_HOST,
        host: cube.as_ptr() as u64,
        pitch: 3,
        height: 3,
        ..Default::default()
    };
    let target = CopySide3D { memory_type: CU_MEMORYTYPE_DEVICE, device, pitch, height: 2, ..Default::default() };
    ok!(cuMemcpy3D_v2(&CUDA_MEMCPY3D { source, target, width_bytes: 2, height: 2, depth: 2 }));
    let rows = [0, 1, 2, 3].map(|row| download::<[u8; 3]>(device + row * 512));
    assert_eq!(rows, [[13, 14, 99], [16, 17, 99], [22, 23, 99], [25, 26, 99]]);
    fails!(INVALID_VALUE, cuMemcpy3D_v2(&CUDA_MEMCPY3D { source, target, width_bytes: 4, height: 2, depth: 1 }));
}

#[test]
fn a_batch_copies_all_or_nothing() {
    let _fixture = Fixture::new();
    let (address, values, queue) = (upload(&[0u32; 2]), [5u32, 6], stream(0));
    let (targets, sources) = ([address + 4, address], [0, 1].map(|index| &raw const values[index] as u64));
    let (attributes, mut failed) = (CUmemcpyAttributes { source_access_order: 1, ..Default::default() }, 0);
    let mut copy = |sizes: [usize; 2]| {
        code!(cuMemcpyBatchAsync(
            targets.as_ptr(),
            sources.as_ptr(),
            sizes.as_ptr(),
            2,
            &attributes,
            &0,
            1,
            &mut failed,
            queue
        ))
    };
    assert_eq!((copy([4, 4]), download(address)), (CUresult::SUCCESS, [6u32, 5]));
    ok!(cuMemsetD32_v2(address, 0, 2));
    assert_eq!((copy([4, 9]), download(address)), (CUresult::INVALID_VALUE, [0u32, 0]));
    assert_eq!(failed, 1);
}

#[test]
fn kernels_reach_host_memory_of_every_kind() {
    let fixture = Fixture::new();
    let mut own = Box::new(0u64);
    let registered = &raw mut *own as u64;
    fails!(
        INVALID_VALUE,
        cuPointerGetAttribute([0u32].as_mut_ptr().cast(), CU_POINTER_ATTRIBUTE_MEMORY_TYPE, registered)
    );
    ok!(cuMemHostRegister_v2(registered as _, 8, 0));
    fails!(HOST_MEMORY_ALREADY_REGISTERED, cuMemHostRegister_v2(registered as _, 4, 0));
    let pinned = get!(|pointer| cuMemAllocHost_v2(pointer, 8)) as u64;
    let managed = get!(|address| cuMemAllocManaged(address, 8, 1));
    for (address, memory_type) in
        [(registered, CU_MEMORYTYPE_HOST), (pinned, CU_MEMORYTYPE_HOST), (managed, CU_MEMORYTYPE_DEVICE)]
    {
        fixture.launch(c"append", DEFAULT_STREAM, address, 4);
        ok!(cuCtxSynchronize());
        assert_eq!(code!((address as *const u64).read()), 4);
        assert_eq!(attribute::<u32>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address + 1), memory_type);
        assert_eq!(attribute::<u32>(CU_POINTER_ATTRIBUTE_IS_MANAGED, address), u32::from(address == managed));
        assert_eq!(attribute::<CUcontext>(CU_POINTER_ATTRIBUTE_CONTEXT, address), fixture.context);
    }
    ok!(cuMemHostUnregister(registered as _));
    fails!(HOST_MEMORY_NOT_REGISTERED, cuMemHostUnregister(registered as _));
}

#[test]
fn advice_is_reported_where_all_pages_have_it() {
    const SET_PREFERRED_LOCATION: u32 = 3;
    const PREFERRED_LOCATION: u32 = 2;
    let _fixture = Fixture::new();
    let address = get!(|address| cuMemAllocManaged(address, 3 * 4096, 1));
    let preferred =
        |size| get!(|value| cuMemRangeGetAttribute(<*mut i32>::cast(value), 4, PREFERRED_LOCATION, address, size));
    ok!(cuMemAdvise_v2(address, 4097, SET_PREFERRED_LOCATION, DEVICE));
    assert_eq!([preferred(8192), preferred(8193)], [0, CU_DEVICE_INVALID]);
    fails!(INVALID_VALUE, cuMemPrefetchAsync_v2(upload(&[0u8]), 1, DEVICE, 0, DEFAULT_STREAM));
}

#[test]
fn a_pool_frees_in_stream_order_and_keeps_to_its_maximum() {
    const USED_NOW: u32 = 7;
    let fixture = Fixture::new();
    let properties = CUmemPoolProps {
        allocation_type: CU_MEM_ALLOCATION_TYPE_PINNED,
        location: DEVICE,
        max_size: 1024,
        ..Default::default()
    };
    let (pool, gate, queue) = (get!(|pool| cuMemPoolCreate(pool, &properties)), upload(&[0u64]), stream(1));
    let used = || get!(|value| cuMemPoolGetAttribute(pool, USED_NOW, <*mut u64>::cast(value)));
    let address = get!(|address| cuMemAllocFromPoolAsync(address, 1000, pool, queue));
    fails!(OUT_OF_MEMORY, cuMemAllocFromPoolAsync(&mut 0, 1000, pool, queue));
    fixture.launch(c"await", queue, gate, 1);
    fixture.launch(c"append", queue, address, 1);
    ok!(cuMemFreeAsync(address, queue));
    fails!(INVALID_VALUE, cuMemFreeAsync(address, queue));
    assert_eq!(used(), 1000);
    fixture.launch(c"append", DEFAULT_STREAM, gate, 1);
    ok!(cuStreamSynchronize(queue));
    assert_eq!(used(), 0);
}

#[test]
fn mapped_memory_keeps_its_contents_when_it_moves() {
    let fixture = Fixture::new();
    let properties =
        CUmemAllocationProp { allocation_type: CU_MEM_ALLOCATION_TYPE_PINNED, location: DEVICE, ..Default::default() };
    let page = get!(|size| cuMemGetAllocationGranularity(size, &properties, 0));
    let start = get!(|address| cuMemAddressReserve(address, 2 * page, 0, 0, 0));
    let physical = get!(|handle| cuMemCreate(handle, page, &properties, 0));
    for (address, expected) in [(start, 1), (start + page as u64, 11)] {
        ok!(cuMemMap(address, page, 0, physical, 0));
        fails!(INVALID_VALUE, cuMemMap(address, page, 0, physical, 0));
        fails!(INVALID_VALUE, cuMemsetD8_v2(address, 0, 1));
        ok!(cuMemSetAccess(address, page, &CUmemAccessDesc { location: DEVICE, flags: CU_MEM_ACCESS_READ_WRITE }, 1));
        fixture.launch(c"append", DEFAULT_STREAM, address, 1);
        assert_eq!(download::<u64>(address), expected);
        fails!(INVALID_VALUE, cuMemAddressFree(start, 2 * page));
        ok!(cuMemUnmap(address, page));
    }
    ok!(cuMemRelease(physical));
    ok!(cuMemAddressFree(start, 2 * page));
}
