use crate::support::*;

const HEADER: &str = ".version 8.0\n.target sm_90\n.address_size 64\n";
const PTX_INPUT: u32 = 1;

#[test]
fn arguments_may_come_as_one_buffer() {
    let fixture = Fixture::new();
    let (function, digits) = (fixture.function(c"append"), upload(&[4u64]));
    let (mut buffer, mut size) = ([digits, 2], 16usize);
    let size = &raw mut size;
    let mut extra: [*mut c_void; 5] =
        [std::ptr::without_provenance_mut(1), buffer.as_mut_ptr().cast(), 2 as _, size.cast(), null_mut()];
    ok!(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, DEFAULT_STREAM, null_mut(), extra.as_mut_ptr()));
    assert_eq!(download::<u64>(digits), 42);
    code!(size.write(8));
    fails!(
        LAUNCH_OUT_OF_RESOURCES,
        cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, DEFAULT_STREAM, null_mut(), extra.as_mut_ptr())
    );
    fails!(INVALID_VALUE, cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, DEFAULT_STREAM, null_mut(), null_mut()));
}

#[test]
fn a_cooperative_grid_of_clusters_meets_in_a_fresh_workspace() {
    let fixture = Fixture::new();
    let (function, mut sum) = (fixture.function(c"meet"), upload(&[0u32]));
    let mut cluster = CUlaunchAttributeValue::default();
    cluster.0[..3].copy_from_slice(&[2, 1, 1]);
    let attributes = [
        CUlaunchAttribute { id: CU_LAUNCH_ATTRIBUTE_COOPERATIVE, value: CUlaunchAttributeValue::word(1) },
        CUlaunchAttribute { id: CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, value: cluster },
    ];
    let mut arguments = [(&raw mut sum).cast(); 2];
    let mut launch = |blocks| {
        let config = CUlaunchConfig {
            grid: [blocks, 1, 1],
            block: [1; 3],
            shared_bytes: 0,
            stream: DEFAULT_STREAM,
            attributes: attributes.as_ptr(),
            attribute_count: 2,
        };
        code!(cuLaunchKernelEx(&config, function, arguments.as_mut_ptr(), null_mut()))
    };
    let outcomes = [2000, 6, 7, 132 * 32 + 2].map(&mut launch);
    assert_eq!(
        outcomes,
        [CUresult::SUCCESS, CUresult::SUCCESS, CUresult::INVALID_CLUSTER_SIZE, CUresult::COOPERATIVE_LAUNCH_TOO_LARGE]
    );
    assert_eq!(download::<u32>(sum), 2 * 2006);
}

#[test]
fn occupancy_follows_a_functions_attributes() {
    let fixture = Fixture::new();
    let function = fixture.function(c"append");
    let blocks = |shared| get!(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, 256, shared));
    assert_eq!([blocks(0), blocks(100 << 10)], [8, 0]);
    ok!(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 200 << 10));
    assert_eq!(blocks(100 << 10), 2);
    assert_eq!(get!(|bytes| cuOccupancyAvailableDynamicSMemPerBlock(bytes, function, 2, 256)), 113 << 10);
    let mut grid = 0;
    let block = get!(|block| cuOccupancyMaxPotentialBlockSize(&mut grid, block, function, None, 0, 0));
    assert_eq!((grid, block), (264, 1024));
    fails!(INVALID_VALUE, cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, 8));
    assert_eq!(get!(|offset| cuFuncGetParamInfo(function, 1, offset, null_mut())), 8);
}

#[test]
fn a_library_has_its_own_variables_in_each_context() {
    ok!(cuInit(0));
    let library = get!(|library| cuLibraryLoadData(
        library,
        KERNELS.as_ptr().cast(),
        null(),
        null_mut(),
        0,
        null(),
        null_mut(),
        0
    ));
    let kernel = get!(|kernel| cuLibraryGetKernel(kernel, library, c"append".as_ptr()));
    fails!(NOT_FOUND, cuLibraryGetKernel(&mut CUkernel::default(), library, c"absent".as_ptr()));
    for digit in [1, 2] {
        let _fixture = Fixture::new();
        let counter = get!(|address| cuLibraryGetGlobal(address, null_mut(), library, c"counter".as_ptr()));
        assert_eq!(launch(kernel.cast(), DEFAULT_STREAM, counter, digit), CUresult::SUCCESS);
        assert_eq!(download::<u64>(counter), 50 + digit);
    }
    ok!(cuLibraryUnload(library));
    assert_eq!(launch(kernel.cast(), DEFAULT_STREAM, 0, 0), CUresult::INVALID_HANDLE);
}

#[test]
fn the_linker_joins_files_and_logs_what_is_wrong() {
    let _fixture = Fixture::new();
    let mut log = [0u8; 256];
    let (options, mut values) = ([5, 6], [log.as_mut_ptr().cast(), log.len() as *mut c_void]);
    let linker = get!(|linker| cuLinkCreate_v2(2, options.as_ptr(), values.as_mut_ptr(), linker));
    let add = |name: &CStr, body: &str| {
        let text = format!("{HEADER}{body}");
        code!(cuLinkAddData_v2(
            linker,
            PTX_INPUT,
            text.as_ptr().cast(),
            text.len(),
            name.as_ptr(),
            0,
            null(),
            null_mut()
        ))
    };
    let logged = || CStr::from_bytes_until_nul(std::hint::black_box(&log)).unwrap().to_string_lossy().into_owned();
    assert_eq!(add(c"broken.ptx", ".entry k( {"), CUresult::INVALID_PTX);
    assert!(logged().contains("broken.ptx line 4"), "{}", logged());
    let caller = ".extern .func put(.reg .u64 %a);
        .visible .entry k(.param .u64 a, .param .u64 b) { .reg .u64 %a; ld.param.u64 %a, [a]; call put, (%a); }";
    assert_eq!(add(c"caller.ptx", caller), CUresult::SUCCESS);
    fails!(INVALID_PTX, cuLinkComplete(linker, &mut null_mut(), null_mut()));
    assert!(logged().contains("put"), "{}", logged());
    assert_eq!(add(c"callee.ptx", ".visible .func put(.reg .u64 %a) { st.u64 [%a], 9; }"), CUresult::SUCCESS);
    let image = get!(|image| cuLinkComplete(linker, image, null_mut()));
    let module = get!(|module| cuModuleLoadData(module, image));
    ok!(cuLinkDestroy(linker));
    let (function, result) = (get!(|function| cuModuleGetFunction(function, module, c"k".as_ptr())), upload(&[0u64]));
    assert_eq!(launch(function, DEFAULT_STREAM, result, 0), CUresult::SUCCESS);
    ok!(cuModuleUnload(module));
    assert_eq!(download::<u64>(result), 9);
    fails!(FILE_NOT_FOUND, cuModuleLoad(&mut CUmodule::default(), c"/no/such.ptx".as_ptr()));
}
