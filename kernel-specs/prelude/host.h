// The core of the dialect on a CPU, in place of gpu.h.
//
// The build defines these, each as 0 or 1:
//   KS_BARRIERS    the text can reach a barrier
//   KS_ATOMICS     the text uses atomics or volatile memory
//   KS_GROUP_IDS   the text asks for local or group ids
//   KS_VECTORIZED  this is the copy for the CPU's vector units
//   KS_CHECKED     accesses and barriers are checked
// KS_COUNTER is the type in which the text compares its global id with its bound.

// These three mirror src/device/host_abi.rs.
struct ks_triple {
    size_t x, y, z;
};

struct ks_launch {
    ks_triple groups, group;
    size_t dimensions;
    const void *const *params;
    const void *const *constants;
};

struct ks_worker {
    char *local, *dynamic_local;
    ks_triple item;
    void (*suspend)(const void *context, uint event, const void *detail);
    const void *context;
    char *const *stacks;
};

typedef void (*ks_runner)(const ks_launch *, const ks_worker *, size_t first, size_t end);

enum { KS_AT_BARRIER, KS_GROUP_DONE, KS_AT_CHECK };

// The switch of host_turns.h names each register, so it is only for CPUs that have no others.
// Tests define KS_COROUTINES to run what other CPUs do.
#if KS_BARRIERS && !KS_CHECKED && defined __x86_64__ && !defined __AVX512F__ && !defined __APX_F__ && \
    !defined KS_COROUTINES
#define KS_OWN_TURNS 1
#else
#define KS_OWN_TURNS 0
#endif

// Nothing takes the address of these, so that no store to a buffer can change them and the
// optimiser keeps them in registers. Checked code runs on one thread at a time.
#if KS_CHECKED
#define KS_STATE static
#else
#define KS_STATE static thread_local
#endif
KS_STATE ks_triple ks_global_id, ks_local_id, ks_group_id, ks_group, ks_groups;
KS_STATE bool ks_alone;
KS_STATE char *ks_local, *ks_dynamic;
KS_STATE const ks_worker *ks_self;

#define KS_INLINE static inline __attribute__((always_inline, artificial))

#if KS_CHECKED
#define KS_UNCHECKED __attribute__((__no_sanitize__("kernel-address")))
#define KS_KERNEL
#define KS_FUNCTION
#elif defined __clang__
// Clang's `flatten` reaches only one call deep.
#define KS_UNCHECKED
#define KS_KERNEL __attribute__((always_inline))
#define KS_FUNCTION __attribute__((always_inline))
#else
#define KS_UNCHECKED
#define KS_KERNEL
#define KS_FUNCTION
#endif

#define KS_LAUNCH_BOUNDS(...)
#define KS_CONSTANT(type, name) KS_STATE type name;
#define KS_TABLE static const

// Across a barrier, other work-items write through their own copies of a pointer.
#if KS_BARRIERS
#define restrict
#else
#define restrict __restrict__
#endif

// Work-item functions

#define KS_PICK(triple, beyond) (dim == 0 ? triple.x : dim == 1 ? triple.y : dim == 2 ? triple.z : beyond)

KS_INLINE size_t get_global_id(uint dim) { return KS_PICK(ks_global_id, 0); }
KS_INLINE size_t get_local_size(uint dim) { return KS_PICK(ks_group, 1); }
KS_INLINE size_t get_num_groups(uint dim) { return KS_PICK(ks_groups, 1); }
KS_INLINE size_t get_global_size(uint dim) { return get_num_groups(dim) * get_local_size(dim); }
KS_INLINE size_t get_global_offset(uint) { return 0; }

#if KS_GROUP_IDS
KS_INLINE size_t get_local_id(uint dim) { return KS_PICK(ks_local_id, 0); }
KS_INLINE size_t get_group_id(uint dim) { return KS_PICK(ks_group_id, 0); }
#endif

// Local memory

// Each declaration takes its place in the thread's arena as the program starts.
static size_t ks_local_bytes;

// Kernels cast arrays to vectors, so each is aligned for the largest that it can hold.
KS_UNCHECKED static inline size_t ks_reserve(size_t bytes) {
    size_t alignment = 128;
    while (alignment > 1 && alignment > bytes) alignment /= 2;
    const size_t offset = (ks_local_bytes + alignment - 1) / alignment * alignment;
    ks_local_bytes = offset + bytes;
    return offset;
}

template <int id, class T> struct ks_slot {
    static const size_t offset;
};
template <int id, class T> const size_t ks_slot<id, T>::offset = ks_reserve(sizeof(T));

#if !KS_CHECKED
#define KS_LOCAL_ADDRESS(type, name) (ks_local + ks_slot<__COUNTER__, type>::offset)
#endif
#define KS_LOCAL(type, name, bounds)      \
    typedef type ks_local_##name bounds; \
    ks_local_##name &name = *(ks_local_##name *)KS_LOCAL_ADDRESS(ks_local_##name, name)

KS_INLINE char *ks_dynamic_local() { return ks_dynamic; }

// Fences; host_turns.h has the barrier

#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

KS_INLINE void mem_fence(uint) { __atomic_thread_fence(__ATOMIC_ACQ_REL); }
KS_INLINE void read_mem_fence(uint) { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
KS_INLINE void write_mem_fence(uint) { __atomic_thread_fence(__ATOMIC_RELEASE); }
KS_INLINE void device_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

// printf

extern "C" int fflush(void *);

// C's buffer is not Rust's, so without a flush the two would print out of order.
KS_INLINE int ks_printed(int count) { return fflush(nullptr) != 0 || count < 0 ? -1 : 0; }
#define printf(...) ks_printed(__builtin_printf(__VA_ARGS__))

// The strided loop

// Marks a loop whose rounds do not depend on each other through memory. Clang finds that out at
// run time instead.
#if KS_ATOMICS || defined __clang__
#define KS_INDEPENDENT
#else
#define KS_INDEPENDENT _Pragma("GCC ivdep")
#endif

// Where the piece of a work-item starts. Long pieces start on whole cache lines.
KS_INLINE ulong ks_piece(ulong n, ulong item) {
    const ulong items = get_global_size(0);
    const ulong even = n / items, rest = n % items;
    const ulong start = item * even + (item < rest ? item : rest);
    return even >= 256 && item < items ? start & ~(ulong)31 : start;
}

KS_INLINE ulong stride_first(ulong n) { return ks_piece(n, get_global_id(0)); }
KS_INLINE ulong stride_end(ulong n) { return ks_piece(n, get_global_id(0) + 1); }
KS_INLINE ulong stride_step() { return 1; }

#define for_each(i, n) \
    KS_INDEPENDENT for (ulong i = stride_first(n), ks_end_##i = stride_end(n); i < ks_end_##i; ++i)
