// The collective functions of a work-group. Its sub-groups meet through local memory.

// Eight bytes for each sub-group. Only a kernel may declare local memory in OpenCL C.
HELPER local void *scratch(void) {
    local void *start;
    __asm volatile("{ .shared .align 8 .b8 work_group_scratch[256]; mov.u64 %0, work_group_scratch; }" : "=l"(start));
    return start;
}

#define GROUP_BROADCASTS(T)                                                                              \
    BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                              \
        local T *shared = scratch();                                                                     \
        if (get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z) *shared = value;       \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                    \
        value = *shared;                                                                                 \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                    \
        return value;                                                                                    \
    }                                                                                                    \
    BUILTIN T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); } \
    BUILTIN T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }
GROUP_BROADCASTS(int) GROUP_BROADCASTS(uint) GROUP_BROADCASTS(long) GROUP_BROADCASTS(ulong)
GROUP_BROADCASTS(float) GROUP_BROADCASTS(double)

#define GROUP_SCANS(T, OPERATION, NEUTRAL)                                                                     \
    /* Combines the values of the first so many sub-groups. */                                                 \
    HELPER T of_sub_groups_##OPERATION(T x, uint count) {                                                      \
        local T *totals = scratch();                                                                           \
        x = sub_group_scan_inclusive_##OPERATION(x);                                                           \
        if (get_sub_group_local_id() == get_sub_group_size() - 1) totals[get_sub_group_id()] = x;              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
        T total = NEUTRAL;                                                                                     \
        for (uint i = 0; i < count; i++) total = COMBINE_##OPERATION(total, totals[i]);                        \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
        return total;                                                                                          \
    }                                                                                                          \
    BUILTIN T work_group_reduce_##OPERATION(T x) { return of_sub_groups_##OPERATION(x, get_num_sub_groups()); } \
    GROUP_SCAN(T, OPERATION, inclusive) GROUP_SCAN(T, OPERATION, exclusive)
#define GROUP_SCAN(T, OPERATION, KIND)                                                                         \
    BUILTIN T work_group_scan_##KIND##_##OPERATION(T x) {                                                      \
        T earlier = of_sub_groups_##OPERATION(x, get_sub_group_id());                                          \
        return COMBINE_##OPERATION(earlier, sub_group_scan_##KIND##_##OPERATION(x));                           \
    }
FOR_WORD_OPERATIONS(GROUP_SCANS)

BUILTIN int work_group_any(int vote) { return __nvvm_bar0_or(vote); }
BUILTIN int work_group_all(int vote) { return __nvvm_bar0_and(vote); }
