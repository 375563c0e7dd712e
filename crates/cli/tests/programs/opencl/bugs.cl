// A comment names the kernel and the kind of finding that must point at its line. FIXED cures them all.

kernel void race(global int *values, local int *shared) {
    int i = get_local_id(0);
    shared[i] = values[get_global_id(0)];  // race: race-shared
#ifdef FIXED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    values[get_global_id(0)] = shared[99 - i];  // race: race-shared
}

#ifdef FIXED
#define NEXT(i) (i)
#else
#define NEXT(i) (i + 1)
#endif

void store(global int *place, int value) {
    *place = value;  // overrun: oob-global
}

kernel void overrun(global int *values) { store(values + NEXT(get_global_id(0)), 1); }

kernel void local_overrun(global int *values) {
    local int tile[100];
    tile[NEXT(get_local_id(0))] = 1;  // local_overrun: oob-shared
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) > 0) values[get_global_id(0)] = tile[get_local_id(0)];
}

kernel void constant_overrun(global int *values, constant int *table) {
    values[get_global_id(0)] = table[NEXT(get_global_id(0))];  // constant_overrun: oob-global
}

kernel void private_overrun(global int *values, constant int *table) {
    int own[8];
    for (int k = 0; k < 8; k++) own[table[k]] = k;
    values[get_global_id(0)] = own[NEXT(table[7])];  // private_overrun: oob-local
}
