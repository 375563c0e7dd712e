//! What needs a process to itself: its start, its streams, its end.

use std::process::Command;

use crate::support::*;

const IN_CHILD: &str = "DRIVER_TEST_CHILD";

/// Runs the calling test again in a new process, where `body` is all it does. Returns its output and its errors.
fn in_own_process(environment: &[(&str, &str)], body: impl FnOnce()) -> (String, String) {
    if std::env::var_os(IN_CHILD).is_some() {
        body();
        std::process::exit(0);
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([&test, "--exact", "--nocapture"]).env(IN_CHILD, "1").envs(environment.iter().copied());
    let output = command.output().unwrap();
    let [printed, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{}: {errors}", output.status);
    (printed, errors)
}

#[test]
fn nothing_works_before_initialisation() {
    let (_, errors) = in_own_process(&[("WARPLOOM_GPU", "h9000")], || {
        assert_eq!(get!(|version| cuDriverGetVersion(version)), 13000);
        fails!(NOT_INITIALIZED, cuMemAlloc_v2(&mut 0, 4));
        fails!(NO_DEVICE, cuInit(0));
        let name = get!(|name| cuGetErrorName(CUresult::NO_DEVICE, name));
        assert_eq!(code!(CStr::from_ptr(name)), c"CUDA_ERROR_NO_DEVICE");
    });
    assert!(errors.starts_with("warploom: WARPLOOM_GPU: unknown GPU `h9000`"), "{errors}");
}

#[test]
fn kernels_print_at_synchronisation_in_order_with_the_host() {
    let (printed, _) = in_own_process(&[], || {
        let fixture = Fixture::new();
        code!(libc::puts(c"before".as_ptr()));
        fixture.launch(c"speak", DEFAULT_STREAM, 0, 0);
        std::thread::sleep(std::time::Duration::from_millis(20));
        code!(libc::puts(c"between".as_ptr()));
        ok!(cuCtxSynchronize());
        code!(libc::puts(c"after".as_ptr()));
    });
    assert!(printed.ends_with("before\nbetween\ndevice\nafter\n"), "{printed}");
}

#[test]
fn a_reset_recovers_from_a_fault_and_frees_everything() {
    const HEAP_SIZE: u32 = 2;
    let (_, errors) = in_own_process(&[], || {
        let free = || get!(|free| cuMemGetInfo_v2(free, null_mut()));
        let (fixture, at_first) = (Fixture::primary(), free());
        let pointer = upload(&[0u64]);
        fixture.launch(c"allocate", DEFAULT_STREAM, pointer, 16);
        fails!(INVALID_VALUE, cuCtxSetLimit(HEAP_SIZE, 64 << 20));
        fixture.launch(c"append", DEFAULT_STREAM, 8, 0);
        fails!(ILLEGAL_ADDRESS, cuCtxSynchronize());
        fails!(ILLEGAL_ADDRESS, cuCtxSynchronize());
        ok!(cuDevicePrimaryCtxReset_v2(0));
        fails!(CONTEXT_IS_DESTROYED, cuCtxSynchronize());
        let fixture = Fixture::primary();
        assert_eq!(free(), at_first);
        ok!(cuCtxSetLimit(HEAP_SIZE, 64 << 20));
        let pointer = upload(&[0u64]);
        fixture.launch(c"allocate", DEFAULT_STREAM, pointer, 32 << 20);
        assert_ne!(download::<u64>(pointer), 0);
    });
    assert_eq!(errors.matches("append").count(), 1, "{errors}");
}

#[test]
fn a_forked_child_is_refused_and_work_in_flight_does_not_hold_up_the_exit() {
    let (_, errors) = in_own_process(&[], || {
        let fixture = Fixture::new();
        fixture.launch(c"await", DEFAULT_STREAM, upload(&[0u64]), 1);
        let child = code!(libc::fork());
        if child == 0 {
            code!(libc::_exit((cuCtxSynchronize().0 * 10 + cuInit(0).0) as i32));
        }
        let mut status = 0;
        code!(libc::waitpid(child, &mut status, 0));
        assert_eq!(libc::WEXITSTATUS(status), 33);
        fails!(NOT_READY, cuStreamQuery(DEFAULT_STREAM));
    });
    assert!(errors.contains("forked"), "{errors}");
}

#[test]
fn a_spin_is_a_deadlock_only_when_no_host_thread_can_end_it() {
    let (printed, errors) = in_own_process(&[], || {
        // A forked process has only the calling thread, and not the test harness's.
        if code!(libc::fork()) != 0 {
            code!(libc::wait(null_mut()));
            return;
        }
        let fixture = Fixture::new();
        let flag = get!(|pointer| cuMemAllocHost_v2(pointer, 8)) as u64;
        fixture.launch(c"await", DEFAULT_STREAM, flag, 1);
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_secs(3));
            code!((flag as *mut u64).write_volatile(1));
        });
        let helped = code!(cuCtxSynchronize());
        fixture.launch(c"await", DEFAULT_STREAM, flag, 2);
        println!("{} {}", helped.0, code!(cuCtxSynchronize()).0);
    });
    assert!(printed.ends_with("0 719\n") && errors.contains("await"), "{printed}{errors}");
}

#[test]
fn refusals_say_why_once() {
    let (_, errors) = in_own_process(&[], || {
        let fixture = Fixture::new();
        let mut value = 0u64;
        let mut arguments = [(&raw mut value).cast(); 2];
        for _ in 0..2 {
            let function = fixture.function(c"append");
            fails!(
                INVALID_VALUE,
                cuLaunchKernel(function, 1, 1, 1, 2048, 1, 1, 0, DEFAULT_STREAM, arguments.as_mut_ptr(), null_mut())
            );
            fails!(NOT_SUPPORTED, cuGetExportTable(&mut null(), &CUuuid::default()));
            let refuser: extern "C" fn() -> CUresult =
                code!(std::mem::transmute(crate::exports::symbol("cuGreenCtxCreate")));
            assert_eq!(refuser(), CUresult::NOT_SUPPORTED);
        }
    });
    let lines: Vec<_> = errors.lines().collect();
    assert_eq!(lines.len(), 3, "{errors}");
    assert_eq!(lines[0], "warploom: cannot launch kernel append: 2048 threads in a block; the limit is 1024");
    assert!(lines[1].contains("cuGetExportTable"), "{errors}");
    assert_eq!(lines[2], "warploom: cuGreenCtxCreate is not implemented");
}

#[test]
fn a_blocking_launch_returns_its_own_fault() {
    in_own_process(&[("CUDA_LAUNCH_BLOCKING", "1")], || {
        let fixture = Fixture::primary();
        assert_eq!(launch(fixture.function(c"append"), DEFAULT_STREAM, 8, 0), CUresult::ILLEGAL_ADDRESS);
    });
}
