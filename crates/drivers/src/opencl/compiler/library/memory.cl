// Fences, barriers, address spaces, and the copies of three-element vectors.

HELPER void fence(cl_mem_fence_flags flags, memory_scope scope) {
    if (flags == 0 || scope == memory_scope_work_item) return;
    if (flags == CLK_LOCAL_MEM_FENCE || scope == memory_scope_work_group || scope == memory_scope_sub_group)
        __nvvm_membar_cta();
    else if (scope == memory_scope_device)
        __nvvm_membar_gl();
    else
        __nvvm_membar_sys();
}

// OpenCL C 1.2 has no other fence for one group to publish to another with, so programs use these for that.
BUILTIN void mem_fence(cl_mem_fence_flags flags) { fence(flags, memory_scope_device); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (order != memory_order_relaxed) fence(flags, scope);
}

// A barrier itself orders memory among those who meet at it.
HELPER void fence_beyond_group(cl_mem_fence_flags flags, memory_scope scope) {
    if (scope == memory_scope_device || scope == memory_scope_all_devices) fence(flags & ~CLK_LOCAL_MEM_FENCE, scope);
}

BUILTIN void barrier(cl_mem_fence_flags flags);
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fence_beyond_group(flags, scope);
    barrier(flags);
    fence_beyond_group(flags, scope);
}

#define IS_IN(SPACE, POINTER) ({                                                                         \
    uint is;                                                                                             \
    __asm("{ .reg .pred is; isspacep." SPACE " is, %1; selp.u32 %0, 1, 0, is; }" : "=r"(is) : "l"(POINTER)); \
    is;                                                                                                  \
})

// Clang calls these for to_global and its like.
__attribute__((always_inline)) global void *__to_global(void *p) { return IS_IN("global", p) ? (global void *)p : 0; }
__attribute__((always_inline)) local void *__to_local(void *p) { return IS_IN("shared", p) ? (local void *)p : 0; }
__attribute__((always_inline)) private void *__to_private(void *p) { return IS_IN("local", p) ? (private void *)p : 0; }

BUILTIN cl_mem_fence_flags get_fence(const void *p) {
    return IS_IN("shared", p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(void *p) { return get_fence((const void *)p); }

// Vectors of three elements are copied as those of four.
#define COPIES_OF_THREE(T, TO, FROM)                                                                              \
    BUILTIN event_t async_work_group_strided_copy(TO T##4 *, const FROM T##4 *, size_t, size_t, event_t);         \
    BUILTIN event_t async_work_group_strided_copy(TO T##3 *to, const FROM T##3 *from, size_t count, size_t stride, \
                                                  event_t event) {                                                \
        return async_work_group_strided_copy((TO T##4 *)to, (const FROM T##4 *)from, count, stride, event);       \
    }                                                                                                             \
    BUILTIN event_t async_work_group_copy(TO T##3 *to, const FROM T##3 *from, size_t count, event_t event) {      \
        return async_work_group_strided_copy(to, from, count, 1, event);                                          \
    }
FOR_NUMBERS(COPIES_OF_THREE, local, global)
FOR_NUMBERS(COPIES_OF_THREE, global, local)

// It is a hint, which libclc ignores for the other types too.
#define PREFETCH_OF_THREE(T, ...) BUILTIN void prefetch(const global T##3 *p, size_t count) {}
FOR_NUMBERS(PREFETCH_OF_THREE)
