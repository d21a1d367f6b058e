// Copies between global and local memory by a whole group. Each work-item copies its share at once,
// so waiting is a barrier.

typedef int event_t;

namespace ks {

// This work-item's place in its group.
struct share {
    size_t first, step;
};

template <class T> KS_BUILT_IN event_t copy(share mine, T *to, const T *from, size_t count, event_t event) {
    for (size_t i = mine.first; i < count; i += mine.step) to[i] = from[i];
    return event;
}

template <class T> KS_BUILT_IN void prefetch(const T *, size_t) {}

} // namespace ks

#define KS_SHARE                                                                                      \
    ks::share{get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)), \
              get_local_size(0) * get_local_size(1) * get_local_size(2)}

#define async_work_group_copy(...) ks::copy(KS_SHARE, __VA_ARGS__)
#define prefetch(...) ks::prefetch(__VA_ARGS__)
#define wait_group_events(count, events) ((void)(events), barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))
