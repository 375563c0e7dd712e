// A sub-group is a warp.

#if WIDTH == 64
typedef ulong lanes;
#else
typedef uint lanes;
#endif

// The PTX front end knows these.
lanes __warploom_active_lanes(void);
void __warploom_sync_lanes(lanes members);
__attribute__((const)) lanes __warploom_ballot(lanes members, uint vote);
__attribute__((const)) uint __warploom_shuffle(lanes members, uint value, uint source, uint last_lane);

BUILTIN uint get_sub_group_local_id(void) { return get_local_linear_id() % WIDTH; }
BUILTIN uint get_sub_group_id(void) { return get_local_linear_id() / WIDTH; }
BUILTIN uint get_num_sub_groups(void) { return (group_size() + WIDTH - 1) / WIDTH; }
BUILTIN uint get_enqueued_num_sub_groups(void) { return get_num_sub_groups(); }
BUILTIN uint get_max_sub_group_size(void) { return __builtin_elementwise_min(group_size(), (uint)WIDTH); }

BUILTIN uint get_sub_group_size(void) {
    return __builtin_elementwise_min(group_size() - get_sub_group_id() * WIDTH, (uint)WIDTH);
}

HELPER lanes lanes_below(uint count) { return count >= WIDTH ? ~(lanes)0 : ((lanes)1 << count) - 1; }
HELPER lanes whole(void) { return lanes_below(get_sub_group_size()); }
HELPER lanes active(void) { return __warploom_active_lanes(); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __warploom_sync_lanes(whole()); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fence_beyond_group(flags, scope);
    sub_group_barrier(flags);
    fence_beyond_group(flags, scope);
}

BUILTIN int sub_group_any(int vote) { return __warploom_ballot(whole(), vote) != 0; }
BUILTIN int sub_group_all(int vote) { return !sub_group_any(!vote); }
BUILTIN int sub_group_non_uniform_any(int vote) { return __warploom_ballot(active(), vote) != 0; }
BUILTIN int sub_group_non_uniform_all(int vote) { return !sub_group_non_uniform_any(!vote); }
BUILTIN int sub_group_elect(void) { return get_sub_group_local_id() == __builtin_ctzl(active()); }

#define FROM_LANE(T, ...)                                                     \
    HELPER T from_lane(lanes members, T x, uint lane) {                       \
        union { T value; uint words[2]; } both = {.words = {0, 0}};           \
        both.value = x;                                                       \
        both.words[0] = __warploom_shuffle(members, both.words[0], lane, WIDTH - 1); \
        if (sizeof x == 8) both.words[1] = __warploom_shuffle(members, both.words[1], lane, WIDTH - 1); \
        return both.value;                                                    \
    }
FOR_NUMBERS(FROM_LANE)

#define BROADCASTS(T, ...)                                                                                     \
    BUILTIN T sub_group_broadcast(T x, uint lane) { return from_lane(whole(), x, lane); }                      \
    BUILTIN T sub_group_non_uniform_broadcast(T x, uint lane) { return from_lane(active(), x, lane); }         \
    FOR_LENGTHS(VECTOR_BROADCAST, T, sub_group_broadcast)                                                      \
    FOR_LENGTHS(VECTOR_BROADCAST, T, sub_group_non_uniform_broadcast)                                          \
    BUILTIN T sub_group_broadcast_first(T x) { return from_lane(active(), x, __builtin_ctzl(active())); }      \
    BUILTIN int sub_group_non_uniform_all_equal(T x) { return sub_group_non_uniform_all(x == sub_group_broadcast_first(x)); }
#define VECTOR_BROADCAST(N, T, NAME) BUILTIN T##N NAME(T##N x, uint lane) EACH_ELEMENT(N, T, NAME(x[i], lane))
FOR_NUMBERS(BROADCASTS)

#define SHUFFLES(T, ...)                                                                                           \
    BUILTIN T sub_group_shuffle(T x, uint lane) { return from_lane(active(), x, lane); }                           \
    BUILTIN T sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle(x, get_sub_group_local_id() ^ mask); } \
    BUILTIN T sub_group_shuffle_up(T x, uint by) { return sub_group_shuffle(x, get_sub_group_local_id() - by); }   \
    BUILTIN T sub_group_shuffle_down(T x, uint by) { return sub_group_shuffle(x, get_sub_group_local_id() + by); }
FOR_NUMBERS(SHUFFLES)

// Each calls F(type, name of the operation, its neutral value) for the operations of scans.
#define FOR_OPERATIONS(F, T, LEAST, GREATEST) F(T, add, 0) F(T, min, GREATEST) F(T, max, LEAST)
#define FOR_WORD_OPERATIONS(F)                                                          \
    FOR_OPERATIONS(F, int, INT_MIN, INT_MAX) FOR_OPERATIONS(F, uint, 0, UINT_MAX)       \
    FOR_OPERATIONS(F, long, LONG_MIN, LONG_MAX) FOR_OPERATIONS(F, ulong, 0, ULONG_MAX)  \
    FOR_OPERATIONS(F, float, -INFINITY, INFINITY) FOR_OPERATIONS(F, double, -INFINITY, INFINITY)
#define COMBINE_add(A, B) (A + B)
#define COMBINE_min(A, B) __builtin_elementwise_min(A, B)
#define COMBINE_max(A, B) __builtin_elementwise_max(A, B)

#define SCANS(T, OPERATION, NEUTRAL)                                                         \
    BUILTIN T sub_group_scan_inclusive_##OPERATION(T x) {                                    \
        uint lane = get_sub_group_local_id();                                                \
        _Pragma("unroll") for (uint distance = 1; distance < WIDTH; distance *= 2) {         \
            T earlier = from_lane(whole(), x, lane >= distance ? lane - distance : lane);    \
            x = lane >= distance ? COMBINE_##OPERATION(earlier, x) : x;                      \
        }                                                                                    \
        return x;                                                                            \
    }                                                                                        \
    BUILTIN T sub_group_scan_exclusive_##OPERATION(T x) {                                    \
        uint lane = get_sub_group_local_id();                                                \
        x = from_lane(whole(), sub_group_scan_inclusive_##OPERATION(x), lane ? lane - 1 : 0); \
        return lane ? x : (T)NEUTRAL;                                                        \
    }                                                                                        \
    BUILTIN T sub_group_reduce_##OPERATION(T x) {                                            \
        return sub_group_broadcast(sub_group_scan_inclusive_##OPERATION(x), get_sub_group_size() - 1); \
    }
FOR_WORD_OPERATIONS(SCANS)
FOR_OPERATIONS(SCANS, char, CHAR_MIN, CHAR_MAX) FOR_OPERATIONS(SCANS, uchar, 0, UCHAR_MAX)
FOR_OPERATIONS(SCANS, short, SHRT_MIN, SHRT_MAX) FOR_OPERATIONS(SCANS, ushort, 0, USHRT_MAX)

HELPER uint4 as_ballot(ulong mask) { return (uint4)(mask, mask >> 32, 0, 0); }
HELPER lanes in_ballot(uint4 ballot) { return as_ulong(ballot.xy) & whole(); }
HELPER lanes before(void) { return lanes_below(get_sub_group_local_id()); }
HELPER lanes up_to(void) { return lanes_below(get_sub_group_local_id() + 1); }

BUILTIN uint4 sub_group_ballot(int vote) { return as_ballot(__warploom_ballot(active(), vote)); }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return ballot[lane / 32 % 4] >> lane % 32 & 1; }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return in_ballot(ballot) >> get_sub_group_local_id() & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return __builtin_popcountl(in_ballot(ballot)); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) { return __builtin_popcountl(in_ballot(ballot) & up_to()); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) { return __builtin_popcountl(in_ballot(ballot) & before()); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return ctz(in_ballot(ballot)); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 63 - __builtin_clzg((ulong)in_ballot(ballot), 64); }
BUILTIN uint4 get_sub_group_eq_mask(void) { return as_ballot(up_to() & ~before()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return as_ballot(before()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return as_ballot(up_to()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return as_ballot(whole() & ~up_to()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return as_ballot(whole() & ~before()); }
