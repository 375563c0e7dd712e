// The 64-bit atom_ functions, and C11's atomics: a relaxed operation between the fences that its order asks for.

#define RELAXED __ATOMIC_RELAXED

#define WIDE_ATOM(T, SPACE, NAME, OPERATION) \
    BUILTIN T atom_##NAME(volatile SPACE T *p, T value) { return __atomic_##OPERATION(p, value, RELAXED); }
#define WIDE_ATOMS(T, SPACE)                                                               \
    WIDE_ATOM(T, SPACE, add, fetch_add) WIDE_ATOM(T, SPACE, sub, fetch_sub)                \
    WIDE_ATOM(T, SPACE, min, fetch_min) WIDE_ATOM(T, SPACE, max, fetch_max)                \
    WIDE_ATOM(T, SPACE, and, fetch_and) WIDE_ATOM(T, SPACE, or, fetch_or)                  \
    WIDE_ATOM(T, SPACE, xor, fetch_xor) WIDE_ATOM(T, SPACE, xchg, exchange_n)              \
    BUILTIN T atom_inc(volatile SPACE T *p) { return atom_add(p, (T)1); }                  \
    BUILTIN T atom_dec(volatile SPACE T *p) { return atom_sub(p, (T)1); }                  \
    BUILTIN T atom_cmpxchg(volatile SPACE T *p, T expected, T value) {                     \
        return __sync_val_compare_and_swap(p, expected, value);                            \
    }
WIDE_ATOMS(long, global) WIDE_ATOMS(ulong, global) WIDE_ATOMS(long, local) WIDE_ATOMS(ulong, local)

HELPER void release(memory_order order, memory_scope scope) {
    if (order != memory_order_relaxed && order != memory_order_acquire) fence(CLK_GLOBAL_MEM_FENCE, scope);
}

HELPER void acquire(memory_order order, memory_scope scope) {
    if (order != memory_order_relaxed && order != memory_order_release) fence(CLK_GLOBAL_MEM_FENCE, scope);
}

// LLVM would make these volatile, which says less to the checker.
#define RELAXED_ACCESSES(BITS, REGISTER, TYPE, SPACE, PTX_SPACE)                                               \
    HELPER BITS load(volatile SPACE BITS *p) {                                                                 \
        BITS value;                                                                                            \
        __asm volatile("ld.relaxed.sys" PTX_SPACE TYPE " %0, [%1];" : "=" REGISTER(value) : "l"(p) : "memory"); \
        return value;                                                                                          \
    }                                                                                                          \
    HELPER void store(volatile SPACE BITS *p, BITS value) {                                                    \
        __asm volatile("st.relaxed.sys" PTX_SPACE TYPE " [%0], %1;" : : "l"(p), REGISTER(value) : "memory");   \
    }

#define LIST(...) __VA_ARGS__

// The three forms of a function: with an order and a scope, with an order, and with neither.
#define ORDERED(RESULT, NAME, PARAMETERS, ARGUMENTS, BODY)                                           \
    BUILTIN RESULT NAME##_explicit(LIST PARAMETERS, memory_order order, memory_scope scope) BODY     \
    BUILTIN RESULT NAME##_explicit(LIST PARAMETERS, memory_order order) {                            \
        return NAME##_explicit(LIST ARGUMENTS, order, memory_scope_device);                          \
    }                                                                                                \
    BUILTIN RESULT NAME(LIST PARAMETERS) { return NAME##_explicit(LIST ARGUMENTS, memory_order_seq_cst); }
#define FENCED(T, VALUE) { release(order, scope); T result = VALUE; acquire(order, scope); return result; }

#define COMPARE_EXCHANGE(NAME, T, BITS, SPACE, OTHER)                                                                \
    BUILTIN bool NAME##_explicit(volatile SPACE atomic_##T *p, OTHER T *expected, T value, memory_order order,       \
                                 memory_order failure, memory_scope scope) {                                         \
        BITS wanted = as_##BITS(*expected);                                                                          \
        release(order, scope);                                                                                       \
        BITS found = __sync_val_compare_and_swap((volatile SPACE BITS *)p, wanted, as_##BITS(value));                \
        acquire(failure == memory_order_relaxed ? order : failure, scope);                                           \
        if (found != wanted) *expected = as_##T(found);                                                              \
        return found == wanted;                                                                                      \
    }                                                                                                                \
    BUILTIN bool NAME##_explicit(volatile SPACE atomic_##T *p, OTHER T *expected, T value, memory_order order,       \
                                 memory_order failure) {                                                             \
        return NAME##_explicit(p, expected, value, order, failure, memory_scope_device);                             \
    }                                                                                                                \
    BUILTIN bool NAME(volatile SPACE atomic_##T *p, OTHER T *expected, T value) {                                    \
        return NAME##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst);                      \
    }
#define COMPARE_EXCHANGES(...) \
    COMPARE_EXCHANGE(atomic_compare_exchange_strong, __VA_ARGS__) COMPARE_EXCHANGE(atomic_compare_exchange_weak, __VA_ARGS__)

#define MOVES(T, BITS, SPACE)                                                                                        \
    BUILTIN void atomic_init(volatile SPACE atomic_##T *p, T value) { *(SPACE T *)p = value; }                       \
    ORDERED(T, atomic_load, (volatile SPACE atomic_##T *p), (p), FENCED(T, as_##T(load((volatile SPACE BITS *)p))))  \
    ORDERED(void, atomic_store, (volatile SPACE atomic_##T *p, T value), (p, value),                                 \
            { release(order, scope); store((volatile SPACE BITS *)p, as_##BITS(value)); })                           \
    ORDERED(T, atomic_exchange, (volatile SPACE atomic_##T *p, T value), (p, value),                                 \
            FENCED(T, as_##T(__atomic_exchange_n((volatile SPACE BITS *)p, as_##BITS(value), RELAXED))))             \
    COMPARE_EXCHANGES(T, BITS, SPACE, generic) COMPARE_EXCHANGES(T, BITS, SPACE, global)                             \
    COMPARE_EXCHANGES(T, BITS, SPACE, local)

#define FETCH(NAME, T, OPERAND, SPACE)                                                   \
    ORDERED(T, atomic_##NAME, (volatile SPACE atomic_##T *p, OPERAND value), (p, value), \
            FENCED(T, __atomic_##NAME((volatile SPACE T *)p, (T)value, RELAXED)))
#define FETCHES(...)                                                                                      \
    FETCH(fetch_add, __VA_ARGS__) FETCH(fetch_sub, __VA_ARGS__) FETCH(fetch_min, __VA_ARGS__)             \
    FETCH(fetch_max, __VA_ARGS__) FETCH(fetch_and, __VA_ARGS__) FETCH(fetch_or, __VA_ARGS__)              \
    FETCH(fetch_xor, __VA_ARGS__)

// A private pointer has the name of a generic one. The mixed types are for atomic_uintptr_t and atomic_intptr_t.
#define ATOMICS(SPACE, PTX_SPACE)                                                                                \
    RELAXED_ACCESSES(uint, "r", ".u32", SPACE, PTX_SPACE) RELAXED_ACCESSES(ulong, "l", ".u64", SPACE, PTX_SPACE) \
    MOVES(int, uint, SPACE) MOVES(uint, uint, SPACE) MOVES(float, uint, SPACE)                                   \
    MOVES(long, ulong, SPACE) MOVES(ulong, ulong, SPACE) MOVES(double, ulong, SPACE)                             \
    FETCHES(int, int, SPACE) FETCHES(uint, uint, SPACE) FETCHES(long, long, SPACE) FETCHES(ulong, ulong, SPACE)  \
    FETCHES(ulong, long, SPACE) FETCHES(long, ulong, SPACE)                                                      \
    ORDERED(bool, atomic_flag_test_and_set, (volatile SPACE atomic_flag *p), (p),                                \
            { return atomic_exchange_explicit(p, 1, order, scope); })                                            \
    ORDERED(void, atomic_flag_clear, (volatile SPACE atomic_flag *p), (p), { atomic_store_explicit(p, 0, order, scope); })
ATOMICS(global, ".global")
ATOMICS(local, ".shared")
ATOMICS(generic, "")
