//! Threads that wait for each other: they get through if they can, and are reported if they cannot.

use std::sync::Arc;

use warploom_engine::{Fault, FaultKind, Launch};

use crate::support::*;

/// Runs a kernel's body over 64 zeroed words at `data`.
fn words(width: u32, threads: usize, launch: Launch, body: &str) -> Result<Vec<u32>, Fault> {
    let mut data = [0; 256];
    run(&Arc::new(machine(width, threads)), kernel_of(body), launch, &mut data)?;
    Ok(data.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

fn deadlock(launch: Launch, body: &str) -> String {
    let fault = words(32, 2, launch, body).unwrap_err();
    assert_eq!(fault.kind, FaultKind::Deadlock, "{fault}");
    fault.message
}

/// Thread 0 of each block counts itself, waits for all blocks, and counts again.
const GRID_BARRIER: &str = "
    setp.ne.u32 p0, thread, 0; @p0 bra REST;
    red.global.add.u32 [data], 1; mov.u32 r1, %nctaid.x;
    SPIN: ld.acquire.gpu.global.u32 r0, [data]; setp.lt.u32 p1, r0, r1; @p1 bra SPIN;
    REST: bar.sync 0; red.global.add.u32 [data+4], 1;";

#[test]
fn every_thread_of_a_grid_gets_one_lock() {
    let body = "
        SPIN: atom.acquire.gpu.global.cas.b32 r0, [data], 0, 1; setp.ne.u32 p0, r0, 0; @p0 bra SPIN;
        ld.global.u32 r1, [data+4]; add.u32 r1, r1, 1; st.global.u32 [data+4], r1;
        st.release.gpu.global.u32 [data], 0;";
    for (width, threads) in [(32, 1), (32, 3), (64, 2)] {
        assert_eq!(words(width, threads, grid(20, 100), body).unwrap()[..2], [0, 2000]);
    }
}

#[test]
fn all_resident_blocks_can_meet() {
    for threads in [1, 3] {
        assert_eq!(words(32, threads, grid(1024, 64), GRID_BARRIER).unwrap()[..2], [1024, 1024 * 64]);
    }
}

#[test]
fn a_block_can_wait_for_a_later_one_while_it_counts() {
    // The counter makes each round differ, so this does not look like waiting.
    let body = "
        setp.eq.u32 p0, block, 2; @p0 st.volatile.global.u32 [data], 7;
        SPIN: atom.global.add.u32 r1, [data+4], 1; ld.volatile.global.u32 r0, [data]; add.u32 r2, r2, r1;
        setp.eq.u32 p1, r0, 0; @p1 bra SPIN;
        st.global.u32 [data+8], r2; red.global.add.u32 [data+12], r0;";
    assert_eq!(words(32, 1, grid(3, 1), body).unwrap()[3], 21);
}

#[test]
fn lanes_rejoin_after_a_loop_with_several_ways_round_and_out() {
    let body = "
        bra LOOP;
        OUT: add.u32 r0, r0, 100; bra END;
        LOOP: add.u32 r0, r0, 1; activemask.b32 r2; popc.b32 r2, r2; add.u32 r4, r4, r2;
        setp.gt.u32 p0, r0, thread; @p0 bra OUT;
        and.b32 r1, thread, 1; setp.eq.u32 p1, r1, 0; @p1 bra LOOP;
        red.global.add.u32 [data+8], 1; setp.lt.u32 p2, r0, 1000; @p2 bra LOOP;
        END: activemask.b32 r3; red.global.min.s32 [data], r3; red.global.max.u32 [data+4], r4;";
    // The last lane sees 32, 31, … 1 lanes at the loop's head.
    assert_eq!(words(32, 1, grid(1, 32), body).unwrap()[..2], [u32::MAX, 32 * 33 / 2]);
}

#[test]
fn warps_at_different_barriers_are_reported() {
    let message = deadlock(grid(1, 96), "setp.lt.u32 p0, thread, 64; @p0 bra LOW;\nbar.sync 2; ret;\nLOW: bar.sync 1;");
    assert!(
        message.contains("warps 0 to 1, lanes 0xffffffff: waiting at barrier 1, which 2 of 3 warps have reached"),
        "{message}"
    );
    assert!(
        message.contains("warp 2, lanes 0xffffffff: waiting at barrier 2, which 1 of 3 warps have reached"),
        "{message}"
    );
}

#[test]
fn lanes_that_a_shuffle_lacks_are_reported() {
    let message =
        deadlock(grid(1, 32), "setp.lt.u32 p0, thread, 8; @p0 shfl.sync.idx.b32 r0, thread, 0, 31, -1; bar.sync 0;");
    assert!(message.contains("lanes 0x000000ff: waiting for lanes 0xffffff00 of the mask"), "{message}");
    assert!(message.contains("lanes 0xffffff00: waiting for the rest of the warp at a barrier"), "{message}");
}

#[test]
fn a_grid_barrier_over_more_blocks_than_the_chip_holds_is_reported() {
    let message = deadlock(Launch { resident_blocks: 8, ..grid(40, 64) }, GRID_BARRIER);
    assert!(message.contains("warp 0, lanes 0x00000001: spinning"), "{message}");
    assert!(message.contains("the chip holds 8 of the grid's blocks"), "{message}");
}

#[test]
fn a_spin_around_a_barrier_is_reported() {
    let body = "SPIN: ld.volatile.global.u32 r0, [data]; bar.sync 0; setp.eq.u32 p0, r0, 0; @p0 bra SPIN;";
    assert!(deadlock(grid(2, 96), body).contains("spinning"));
}

#[test]
fn a_wait_for_a_flag_that_is_read_only_once_is_reported() {
    let body = "ld.global.u32 r0, [data]; setp.eq.u32 p0, r0, 0; SPIN: @p0 bra SPIN;";
    assert!(deadlock(grid(3, 64), body).contains("warps 0 to 1, lanes 0xffffffff: spinning"));
}

#[test]
fn lanes_can_wait_for_each_other_without_volatile() {
    for read in ["ld.global.cv.u32 r0, [data];", "membar.gl; ld.global.u32 r0, [data];", "ld.global.u32 r0, [data];"] {
        let body = format!(
            "SPIN: {read} setp.ne.u32 p0, r0, thread; @p0 bra SPIN; add.u32 r0, r0, 1; st.global.u32 [data], r0;"
        );
        assert_eq!(words(32, 1, grid(1, 3), &body).unwrap()[0], 3, "{read}");
    }
}

#[test]
fn a_short_loop_of_volatile_reads_leaves_the_warp_whole() {
    let body = "
        setp.lt.u32 p0, thread, 16; @p0 bra END;
        LOOP: ld.volatile.global.u32 r0, [data+4]; add.u32 r1, r1, 1; setp.lt.u32 p1, r1, 50; @p1 bra LOOP;
        END: activemask.b32 r2; popc.b32 r2, r2; red.global.add.u32 [data], r2;";
    assert_eq!(words(32, 1, grid(1, 32), body).unwrap()[0], 32 * 32);
}
