// Kernels whose waves and work-groups wait for each other.

#define LOAD(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define STORE(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)

// Each group's word becomes the sum of its thread numbers.
KERNEL reduce(GLOBAL u32 *out) {
    SHARED u32 partial[256];
    partial[THREAD] = THREAD;
    for (u32 step = 128; step; step /= 2) {
        BARRIER();
        if (THREAD >= step) return;
        partial[THREAD] += partial[THREAD + step];
    }
    out[GROUP] = partial[0];
}

// Word 1 counts the waves, with plain accesses under the lock in word 0.
KERNEL lock(GLOBAL u32 *words) {
    if (THREAD % 32) return;
    while (__atomic_exchange_n(words, 1, __ATOMIC_ACQUIRE)) {}
    words[1]++;
    STORE(words, 0);
}

// Each group waits for the one after it, so all must be resident at once.
KERNEL countdown(GLOBAL u32 *words) {
    u32 later = 0;
    while (GROUP + 1 < GROUPS && !(later = LOAD(words + GROUP + 1))) {}
    STORE(words + GROUP, later + 1);
}

// Each group waits for the one before it, and counts its attempts, so that its state never repeats.
KERNEL look_back(GLOBAL u32 *words) {
    u32 earlier = 0;
    for (u32 attempts = 0; GROUP && !(earlier = LOAD(words + GROUP - 1)); attempts++)
        if (attempts == 1u << 30) return;
    STORE(words + GROUP, earlier + 1);
}

// After a barrier across the grid, each group reads what its neighbour wrote.
KERNEL grid_barrier(GLOBAL u32 *words) {
    GLOBAL u32 *mine = words + 1 + GROUP, *next = words + 1 + (GROUP + 1) % GROUPS;
    if (THREAD == 0) *mine = *next * 0 + GROUP;
    BARRIER();
    if (THREAD == 0) {
        __atomic_fetch_add(words, 1, __ATOMIC_RELEASE);
        while (LOAD(words) < GROUPS) __builtin_amdgcn_s_sleep(1);
    }
    BARRIER();
    if (THREAD == 40) mine[GROUPS] = *next;
}

// The first wave spins on LDS for the last.
KERNEL handshake(GLOBAL u32 *out) {
    SHARED volatile u32 flag;
    flag = 0;
    BARRIER();
    if (THREAD == THREADS - 1) flag = 5;
    if (THREAD == 0) {
        while (!flag) {}
        *out = flag;
    }
}

// The first wave takes the lock again and again, until the second has had it once.
#define CONTEND(lock, flag)                                            \
    for (u32 seen = THREAD % 32; !seen;) {                             \
        while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) {}      \
        if (THREAD) STORE(flag, 1);                                    \
        seen = LOAD(flag);                                             \
        STORE(lock, 0);                                                \
    }
KERNEL fairness(GLOBAL u32 *words) {
    SHARED u32 lock, flag;
    lock = flag = 0;
    BARRIER();
    CONTEND(&lock, &flag)
    BARRIER();
    CONTEND(words, words + 1)
}

// The first wave counts barriers in a register, while the second waits slowly for the last of them.
KERNEL lockstep(GLOBAL u32 *out) {
    SHARED u32 done;
    done = 0;
    BARRIER();
    if (__builtin_amdgcn_readfirstlane(THREAD) == 0) {
        for (u32 round = 0; round < 500; round++) BARRIER();
        STORE(&done, 1);
    } else {
        for (; !LOAD(&done); __builtin_amdgcn_s_sleep(1), __builtin_amdgcn_s_sleep(1)) BARRIER();
        *out = 1;
    }
}

// The order in which waves arrive.
KERNEL arrivals(GLOBAL u32 *words) {
    if (THREAD % 32 == 0) words[1 + __atomic_fetch_add(words, 1, __ATOMIC_RELAXED)] = GROUP * 4 + THREAD / 32;
}

KERNEL coordinates(GLOBAL u32 *out) {
    u32 x = GROUP * THREADS + THREAD, width = __builtin_amdgcn_grid_size_x();
    u32 y = __builtin_amdgcn_workgroup_id_y() * __builtin_amdgcn_workgroup_size_y() + __builtin_amdgcn_workitem_id_y();
    u32 z = __builtin_amdgcn_workgroup_id_z() * __builtin_amdgcn_workgroup_size_z() + __builtin_amdgcn_workitem_id_z();
    out[(z * __builtin_amdgcn_grid_size_y() + y) * width + x] += x | y << 8 | z << 16;
}
