// Runs a range of a launch's groups on one thread of the CPU.

// GCC splits the loop over work-items at a guard such as `if (i < n)`, in place of masking each
// access, if the counter has the guard's type and provably does not wrap. Launches that are wider
// than this mask go to the portable copy.
#if KS_VECTORIZED
typedef KS_COUNTER ks_counter;
#define KS_NARROW(id) ((id) & 0x3fffffff)
#else
typedef size_t ks_counter;
#define KS_NARROW(id) (id)
#endif

// A buffer arrives as its address, and anything else as the address of its bytes.
template <class T> struct ks_param {
    KS_UNCHECKED static T from(const void *bytes) {
        T value;
        __builtin_memcpy((void *)&value, bytes, sizeof value);
        return value;
    }
};
template <class T> struct ks_param<T *> {
    static T *from(const void *address) { return (T *)address; }
};

template <class T> KS_UNCHECKED static inline T ks_constant(const ks_launch *launch, size_t index) {
    return ks_param<T>::from(launch->constants[index]);
}

KS_INLINE bool ks_has_stacks(const ks_worker *worker) { return worker->stacks; }

KS_INLINE void ks_enter_group(size_t index) {
    const size_t row = index < ks_groups.x ? 0 : index / ks_groups.x;
    const size_t plane = row < ks_groups.y ? 0 : row / ks_groups.y;
    ks_group_id.x = KS_NARROW(index - row * ks_groups.x);
    ks_group_id.y = row - plane * ks_groups.y;
    ks_group_id.z = plane;
}

#if KS_BARRIERS

// Plays one work-item in each group. The group's others are coroutines on this thread, and the
// first of them moves all on to the next group.
template <auto kernel, class... Args>
KS_UNCHECKED static inline void ks_run_items(size_t first, size_t end, Args... args) {
    const size_t x = ks_self->item.x, y = ks_self->item.y, z = ks_self->item.z;
    ks_local_id.x = x, ks_local_id.y = y, ks_local_id.z = z;
    for (size_t index = first; index < end; ++index) {
        if (index > first && !ks_alone) ks_wait(KS_GROUP_DONE, nullptr);
        if ((x | y | z) == 0) ks_enter_group(index);
        ks_global_id.x = ks_group_id.x * ks_group.x + x;
        ks_global_id.y = ks_group_id.y * ks_group.y + y;
        ks_global_id.z = ks_group_id.z * ks_group.z + z;
        kernel(args...);
    }
}

#else

// Plays every work-item. Groups that the text cannot tell apart merge into long rows.
template <auto kernel, class... Args>
KS_UNCHECKED static inline void ks_run_items(size_t first, size_t end, Args... args) {
    for (size_t index = first, count; index < end; index += count) {
        ks_enter_group(index);
        const size_t in_row = ks_groups.x - ks_group_id.x;
        count = KS_GROUP_IDS ? 1 : end - index < in_row ? end - index : in_row;
        const ks_counter from = KS_NARROW(ks_group_id.x * ks_group.x);
        const ks_counter to = KS_NARROW((ks_group_id.x + count) * ks_group.x);
        for (size_t z = 0; z < ks_group.z; ++z) {
            for (size_t y = 0; y < ks_group.y; ++y) {
                ks_global_id.y = ks_group_id.y * ks_group.y + y;
                ks_global_id.z = ks_group_id.z * ks_group.z + z;
                ks_local_id.y = y;
                ks_local_id.z = z;
                KS_INDEPENDENT for (ks_counter x = from; x < to; ++x) {
                    ks_global_id.x = x;
                    if (KS_GROUP_IDS) ks_local_id.x = (size_t)x - (size_t)from;
                    kernel(args...);
                }
            }
        }
    }
}

#endif

template <size_t... index> struct ks_indices {};
template <size_t count, size_t... index> struct ks_count : ks_count<count - 1, count - 1, index...> {};
template <size_t... index> struct ks_count<0, index...> : ks_indices<index...> {};

template <auto kernel, class... Args, size_t... index>
KS_UNCHECKED static inline void ks_unpack(const void *const *params, size_t first, size_t end,
                                          ks_indices<index...>) {
    ks_run_items<kernel, Args...>(first, end, ks_param<Args>::from(params[index])...);
}

// The last parameter only brings the types of the kernel's own.
template <auto kernel, class... Args>
KS_UNCHECKED static inline void ks_run(const ks_launch *launch, const ks_worker *worker, size_t first,
                                       size_t end, void (*)(Args...)) {
    ks_groups = launch->groups;
    ks_group = launch->group;
    ks_group.x = KS_NARROW(launch->group.x);
    ks_alone = ks_group.x * ks_group.y * ks_group.z == 1;
    ks_local = worker->local;
    ks_dynamic = worker->dynamic_local;
    ks_self = worker;
    ks_unpack<kernel, Args...>(launch->params, first, end, ks_count<sizeof...(Args)>());
}
