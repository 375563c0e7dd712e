// Where a work-item is. The driver keeps every global id below 2^32, since a GPU takes twice as long over longer sums.

// The launch's environment words, as kernel/launch.rs sets them.
#define ENVIRONMENT(NAME, WORD) __attribute__((const)) uint NAME(void) __asm("llvm.nvvm.read.ptx.sreg.envreg" #WORD);
ENVIRONMENT(dimensions, 0)
ENVIRONMENT(offset_x, 1)
ENVIRONMENT(offset_y, 2)
ENVIRONMENT(offset_z, 3)

#define SPECIAL(NAME) __nvvm_read_ptx_sreg_##NAME()
// LLVM takes a grid to have at most 65,535 blocks along y and z, which OpenCL does not promise.
#define UNBOUNDED(NAME) ({ uint value; __asm("mov.u32 %0, %%" NAME ";" : "=r"(value)); value; })

HELPER uint along(uint axis, uint x, uint y, uint z, uint beyond) {
    return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond;
}

BUILTIN uint get_work_dim(void) { return dimensions(); }
BUILTIN size_t get_global_offset(uint axis) { return along(axis, offset_x(), offset_y(), offset_z(), 0); }
BUILTIN size_t get_local_id(uint axis) { return along(axis, SPECIAL(tid_x), SPECIAL(tid_y), SPECIAL(tid_z), 0); }
BUILTIN size_t get_local_size(uint axis) { return along(axis, SPECIAL(ntid_x), SPECIAL(ntid_y), SPECIAL(ntid_z), 1); }
BUILTIN size_t get_enqueued_local_size(uint axis) { return get_local_size(axis); }

BUILTIN size_t get_group_id(uint axis) {
    return along(axis, SPECIAL(ctaid_x), UNBOUNDED("ctaid.y"), UNBOUNDED("ctaid.z"), 0);
}

BUILTIN size_t get_num_groups(uint axis) {
    return along(axis, SPECIAL(nctaid_x), UNBOUNDED("nctaid.y"), UNBOUNDED("nctaid.z"), 1);
}

BUILTIN size_t get_global_size(uint axis) { return (uint)get_num_groups(axis) * (uint)get_local_size(axis); }

BUILTIN size_t get_global_id(uint axis) {
    return (uint)get_group_id(axis) * (uint)get_local_size(axis) + (uint)get_global_offset(axis) + (uint)get_local_id(axis);
}

BUILTIN size_t get_local_linear_id(void) {
    return (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0));
}

HELPER size_t past_offset(uint axis) { return get_global_id(axis) - get_global_offset(axis); }
HELPER uint group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

BUILTIN size_t get_global_linear_id(void) {
    return (past_offset(2) * get_global_size(1) + past_offset(1)) * get_global_size(0) + past_offset(0);
}
