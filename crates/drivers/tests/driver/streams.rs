use std::sync::atomic::{AtomicU32, Ordering};

use crate::support::*;

const NON_BLOCKING: u32 = 1;

#[test]
fn default_streams_differ_in_what_they_wait_for() {
    let fixture = Fixture::new();
    let (gate, digits, held) = (upload(&[0u64]), upload(&[0u64]), stream(0));
    ok!(cuCtxSynchronize());
    ok!(cuStreamWaitValue64_v2(held, gate, 1, 1));
    fixture.launch(c"append", held, digits, 2);
    fixture.launch(c"append", CU_STREAM_PER_THREAD, digits, 1);
    ok!(cuStreamSynchronize_ptsz(DEFAULT_STREAM));
    fails!(NOT_READY, cuStreamQuery(DEFAULT_STREAM));
    fixture.launch(c"append", DEFAULT_STREAM, digits, 3);
    ok!(cuStreamWriteValue64_v2(stream(NON_BLOCKING), gate, 1, 0));
    assert_eq!(download::<u64>(digits), 123);
}

#[test]
fn events_time_and_order_work() {
    let fixture = Fixture::new();
    let (gate, queue, start, end) = (upload(&[0u64]), stream(NON_BLOCKING), event(), event());
    fails!(INVALID_HANDLE, cuEventElapsedTime_v2(&mut 0.0, start, end));
    ok!(cuEventRecord(start, queue));
    fixture.launch(c"await", queue, gate, 1);
    ok!(cuEventRecord(end, queue));
    fails!(NOT_READY, cuEventQuery(end));
    fails!(NOT_READY, cuEventElapsedTime_v2(&mut 0.0, start, end));
    std::thread::sleep(std::time::Duration::from_millis(5));
    ok!(cuMemcpyHtoD_v2(gate, [1u64].as_ptr().cast(), 8));
    ok!(cuEventSynchronize(end));
    assert!(get!(|time| cuEventElapsedTime_v2(time, start, end)) >= 5.0);
    assert!(get!(|time| cuEventElapsedTime_v2(time, end, start)) <= -5.0);
}

#[test]
fn a_fault_is_sticky_and_has_cudas_code() {
    let cases = [
        (c"append", Some(8), CUresult::ILLEGAL_ADDRESS),
        (c"append", None, CUresult::MISALIGNED_ADDRESS),
        (c"give_up", None, CUresult::LAUNCH_FAILED),
    ];
    unsafe extern "C" fn note(_: CUstream, status: CUresult, seen: *mut c_void) {
        code!(&*seen.cast::<AtomicU32>()).store(status.0, Ordering::Relaxed);
    }
    for (kernel, address, error) in cases {
        let (fixture, seen) = (Fixture::new(), AtomicU32::new(0));
        fixture.launch(kernel, DEFAULT_STREAM, address.unwrap_or(upload(&[0u64; 2]) + 1), 0);
        ok!(cuStreamAddCallback(DEFAULT_STREAM, Some(note), seen.as_ptr().cast(), 0));
        assert_eq!([code!(cuCtxSynchronize()), code!(cuMemAlloc_v2(&mut 0, 4))], [error; 2]);
        assert_eq!(seen.into_inner(), error.0);
        ok!(cuCtxDestroy_v2(fixture.context));
    }
}

#[test]
fn a_host_function_may_not_call_cuda() {
    unsafe extern "C" fn wait_for_itself(status: *mut c_void) {
        code!(status.cast::<CUresult>().write(cuCtxSynchronize()));
    }
    let (_fixture, mut status) = (Fixture::new(), CUresult::SUCCESS);
    ok!(cuLaunchHostFunc(DEFAULT_STREAM, Some(wait_for_itself), (&raw mut status).cast()));
    ok!(cuCtxSynchronize());
    assert_eq!(status, CUresult::NOT_PERMITTED);
}

#[test]
fn stale_and_made_up_handles_are_refused() {
    let outer = Fixture::new();
    let fixture = Fixture::new();
    let (queue, point, function, address) = (stream(0), event(), fixture.function(c"append"), upload(&[0u64]));
    fails!(INVALID_HANDLE, cuStreamQuery(point.cast()));
    fails!(INVALID_HANDLE, cuEventQuery(CUevent::from_bits(0xdead_beef)));
    fails!(INVALID_VALUE, cuStreamCreate(null_mut(), 0));
    ok!(cuCtxDestroy_v2(fixture.context));
    assert_eq!(get!(|context| cuCtxGetCurrent(context)), outer.context);
    fails!(INVALID_CONTEXT, cuCtxPushCurrent_v2(fixture.context));
    fails!(INVALID_HANDLE, cuStreamSynchronize(queue));
    fails!(INVALID_HANDLE, cuEventRecord(point, DEFAULT_STREAM));
    assert_eq!(launch(function, DEFAULT_STREAM, address, 0), CUresult::INVALID_HANDLE);
    ok!(cuCtxPopCurrent_v2(null_mut()));
    fails!(INVALID_CONTEXT, cuMemAlloc_v2(&mut 0, 4));
}
