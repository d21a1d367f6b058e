// Atomics on global and local memory: `atomic_*` for 32 bits, and `atom_*` for 32 and 64. Each gives
// the old value, and orders no other access.

namespace ks {

#if defined KS_CUDA

// CUDA's own overloads are for `long long`, and most of them only for unsigned values.
template <class T> struct cuda_atomic { typedef T ordered; typedef unsigned_of<T> bits; };
template <> struct cuda_atomic<long> { typedef long long ordered; typedef unsigned long long bits; };
template <> struct cuda_atomic<ulong> { typedef unsigned long long ordered, bits; };

#define KS_FETCH(name, cuda, as)                                           \
    template <class T> KS_BUILT_IN T name(T *p, T value) {                 \
        typedef typename cuda_atomic<T>::as Word;                          \
        return cuda((Word *)p, Word(value));                               \
    }

template <class T> KS_BUILT_IN T compare_exchange(T *p, T expected, T value) {
    typedef typename cuda_atomic<T>::bits Word;
    return atomicCAS((Word *)p, Word(expected), Word(value));
}

#elif defined KS_AMD

#define KS_FETCH(name, cuda, as) \
    template <class T> KS_BUILT_IN T name(T *p, T value) { return __hip_atomic_##name(p, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }

template <class T> KS_BUILT_IN T compare_exchange(T *p, T expected, T value) {
    __hip_atomic_compare_exchange_strong(p, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    return expected;
}

#else

#define KS_FETCH(name, cuda, as) \
    template <class T> KS_BUILT_IN T name(T *p, T value) { return __atomic_##name(p, value, __ATOMIC_RELAXED); }

template <class T> KS_BUILT_IN T compare_exchange(T *p, T expected, T value) {
    __atomic_compare_exchange_n(p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

#endif

KS_FETCH(fetch_add, atomicAdd, bits)
KS_FETCH(fetch_and, atomicAnd, bits)
KS_FETCH(fetch_or, atomicOr, bits)
KS_FETCH(fetch_xor, atomicXor, bits)

#ifdef KS_HOST

template <class T> KS_BUILT_IN T exchange(T *p, T value) { return __atomic_exchange_n(p, value, __ATOMIC_RELAXED); }

template <bool greater, class T> KS_BUILT_IN T fetch_extreme(T *p, T value) {
    T old = __atomic_load_n(p, __ATOMIC_RELAXED);
    while ((greater ? value > old : value < old) && !__atomic_compare_exchange_n(p, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
    return old;
}

template <class T> KS_BUILT_IN T fetch_min(T *p, T value) { return fetch_extreme<false>(p, value); }
template <class T> KS_BUILT_IN T fetch_max(T *p, T value) { return fetch_extreme<true>(p, value); }

#else

KS_FETCH(exchange, atomicExch, bits)
KS_FETCH(fetch_min, atomicMin, ordered)
KS_FETCH(fetch_max, atomicMax, ordered)

#endif

} // namespace ks

#define KS_ATOMICS_OF(prefix, T)                                                                          \
    KS_BUILT_IN T prefix##add(volatile T *p, T value) { return ks::fetch_add((T *)p, value); }            \
    KS_BUILT_IN T prefix##sub(volatile T *p, T value) { return ks::fetch_add((T *)p, T(0 - ks::unsigned_of<T>(value))); } \
    KS_BUILT_IN T prefix##inc(volatile T *p) { return ks::fetch_add((T *)p, T(1)); }                      \
    KS_BUILT_IN T prefix##dec(volatile T *p) { return ks::fetch_add((T *)p, T(-1)); }                     \
    KS_BUILT_IN T prefix##min(volatile T *p, T value) { return ks::fetch_min((T *)p, value); }            \
    KS_BUILT_IN T prefix##max(volatile T *p, T value) { return ks::fetch_max((T *)p, value); }            \
    KS_BUILT_IN T prefix##and(volatile T *p, T value) { return ks::fetch_and((T *)p, value); }            \
    KS_BUILT_IN T prefix##or(volatile T *p, T value) { return ks::fetch_or((T *)p, value); }              \
    KS_BUILT_IN T prefix##xor(volatile T *p, T value) { return ks::fetch_xor((T *)p, value); }            \
    KS_BUILT_IN T prefix##xchg(volatile T *p, T value) { return ks::exchange((T *)p, value); }            \
    KS_BUILT_IN T prefix##cmpxchg(volatile T *p, T expected, T value) { return ks::compare_exchange((T *)p, expected, value); }

KS_ATOMICS_OF(atomic_, int)
KS_ATOMICS_OF(atomic_, uint)
KS_ATOMICS_OF(atom_, int)
KS_ATOMICS_OF(atom_, uint)
KS_ATOMICS_OF(atom_, long)
KS_ATOMICS_OF(atom_, ulong)

KS_BUILT_IN float atomic_xchg(volatile float *p, float value) {
    return ks::bit_cast<float>(ks::exchange((uint *)p, ks::bit_cast<uint>(value)));
}
