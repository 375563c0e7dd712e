// The optional parts of OpenCL C 3.0. WIDTH is the chip's warp width.
#include "expect.h"

global atomic_int arrived = 0;
global int published[2];

int first_of(const int *anywhere) { return *anywhere; }

kernel void generic_pointers(global int *values, local int *shared) {
    int i = get_local_id(0), own = -i;
    shared[i] = 1000 + i;
    int *any = i % 3 == 0 ? (int *)&values[i] : i % 3 == 1 ? (int *)&shared[i] : &own;
    EXPECT(first_of(any) == (i % 3 == 0 ? i : i % 3 == 1 ? 1000 + i : -i));
    EXPECT(!!to_global(any) == (i % 3 == 0) && !!to_local(any) == (i % 3 == 1) && !!to_private(any) == (i % 3 == 2));
    EXPECT(get_global_linear_id() == get_global_id(0) && ctz((short)values[8]) == 3 && ctz((char)values[0]) == 8);
}

kernel void the_last_group_sees_what_the_other_published(void) {
    if (get_local_id(0) > 0) return;
    published[get_group_id(0)] = 5 + get_group_id(0);
    if (atomic_fetch_add_explicit(&arrived, 1, memory_order_acq_rel) == 1) EXPECT(published[0] + published[1] == 11);
}

kernel void c11_atomics(void) {
    local atomic_float sum;
    local atomic_ulong most;
    local atomic_flag taken;
    if (get_local_id(0) == 0) atomic_init(&sum, 0), atomic_store(&most, 0), atomic_flag_clear(&taken);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    float old = atomic_load_explicit(&sum, memory_order_relaxed, memory_scope_work_group);
#ifdef __SPIR__  // The translator to SPIR-V cannot compare and exchange floats.
    for (float held = 0.5f; held != 0;) held += atomic_exchange(&sum, 0), held = atomic_exchange(&sum, held);
#else
    while (!atomic_compare_exchange_weak(&sum, &old, old + 0.5f)) {}
#endif
    atomic_fetch_max(&most, get_local_id(0) << 35);
    EXPECT(work_group_reduce_add((int)!atomic_flag_test_and_set(&taken)) == 1);
    EXPECT(atomic_load(&sum) == 50 && atomic_load(&most) == 99UL << 35);
}

kernel void sub_groups(global int *values) {
    int i = get_local_id(0), lane = i % WIDTH, first = i - lane, size = min(100 - first, WIDTH), one = values[1];
    EXPECT(get_sub_group_local_id() == lane && get_sub_group_id() == i / WIDTH && get_sub_group_size() == size);
    EXPECT(get_max_sub_group_size() == WIDTH && get_num_sub_groups() == 100 / WIDTH + 1);
    EXPECT(sub_group_reduce_add(one) == size && sub_group_reduce_max((double)i) == first + size - 1);
    EXPECT(sub_group_scan_inclusive_add((long)one << 40) == (lane + 1L) << 40);
    EXPECT(sub_group_scan_exclusive_min(-i) == (lane ? 1 - i : INT_MAX));
    EXPECT(sub_group_broadcast((float2)(i, -i), size - 1).y == 1 - first - size);
    EXPECT(sub_group_any(lane == size - 1) && !sub_group_all(lane < size - 1) && sub_group_all(lane < size));
    EXPECT(sub_group_shuffle((char)i, size - 1 - lane) == first + size - 1 - lane && sub_group_shuffle_xor(i, 1) == (i ^ 1));
    EXPECT(sub_group_ballot_bit_count(sub_group_ballot(lane % 2)) == size / 2);
    if (lane % 2) {
        EXPECT(sub_group_elect() == (lane == 1) && sub_group_broadcast_first(i) == first + 1);
        EXPECT(sub_group_ballot_find_msb(sub_group_ballot(1)) == size - 1 && sub_group_non_uniform_all_equal(lane % 2));
    }
}

kernel void a_sub_group_meets(local int *shared) {
    int i = get_local_id(0);
    shared[i] = i;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(shared[i ^ 1] == (i ^ 1));
}

kernel void work_groups(global int *values) {
    int i = get_local_id(0), own = values[i];
    EXPECT(work_group_scan_exclusive_add(own) == i * (i - 1) / 2 && work_group_scan_inclusive_max((float)own) == i);
    EXPECT(work_group_reduce_min(-(long)own) == -99 && work_group_broadcast(own, 70) == 70);
    EXPECT(work_group_any(i == 99) && !work_group_all(i < 99));
}
