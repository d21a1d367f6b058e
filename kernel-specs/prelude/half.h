// `vload_half`, `vstore_half` and their kin.

namespace ks {

#if defined KS_CUDA

KS_BUILT_IN float from_half(ushort bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

KS_BUILT_IN ushort nearest_half(float value) {
    ushort bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

#elif defined KS_AMD

KS_BUILT_IN float from_half(ushort bits) { return bit_cast<_Float16>(bits); }
KS_BUILT_IN ushort nearest_half(float value) { return bit_cast<ushort>(_Float16(value)); }

#else

// Compilers do not vectorise a CPU's own conversions, so these use neither them nor branches. No
// float in them is subnormal, which would be slow.

KS_BUILT_IN float from_half(ushort bits) {
    const int size = (bits & 0x7fff) << 13;
    const int normal = size + (size >= 31 << 23 ? 224 << 23 : 112 << 23);
    const int tiny = bit_cast<int>(bit_cast<float>(size + (113 << 23)) - 0x1p-14f);
    return bit_cast<float>((size < 1 << 23 ? tiny : normal) | uint(bits & 0x8000) << 16);
}

KS_BUILT_IN ushort nearest_half(float value) {
    const int bits = bit_cast<int>(value), size = bits & 0x7fffffff;
    // A half's subnormal step is the last place of 0.5f, so this sum does the rounding.
    const int tiny = bit_cast<int>(bit_cast<float>(size) + 0.5f) - bit_cast<int>(0.5f);
    const int normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    const int finite = size < 113 << 23 ? tiny : normal < 0x7c00 ? normal : 0x7c00;
    return (size > 255 << 23 ? 0x7e00 : finite) | (bits >> 16 & 0x8000);
}

#endif

// Rounds to a float with an odd last bit where that is inexact, so that the second rounding is right.
KS_BUILT_IN ushort nearest_half(double value) {
    const float near = value;
    const int bits = bit_cast<int>(near);
    const bool beyond = value < 0 ? near < value : near > value, inexact = near < value || near > value;
    return nearest_half(bit_cast<float>((bits - beyond) | inexact));
}

template <rounding mode, class T> KS_BUILT_IN ushort to_half(T value) {
    const ushort bits = nearest_half(value);
    if (mode == rte) return bits;
    const bool up = mode == rtp || (mode == rtz && value < 0), wrong = up ? from_half(bits) < value : from_half(bits) > value;
    return bits + (!wrong ? 0 : up == (bits < 0x8000) ? 1 : -1);
}

// N halves, aligned to their size or only to one's.
template <int N, bool aligned> struct alignas(aligned ? 2 * N : 2) halves {
    ushort bits[N];
};

template <int N, bool aligned> KS_BUILT_IN ks_vector<float, N> load_halves(size_t offset, const half *p) {
    constexpr int stride = aligned && N == 3 ? 4 : N;
    const halves<stride, aligned> stored = ((const halves<stride, aligned> *)p)[offset];
    ks_vector<float, N> value = 0;
    KS_UNROLL for (int i = 0; i < N; ++i) value.at(i) = from_half(stored.bits[i]);
    return value;
}

template <rounding mode, bool aligned, class T, int N> KS_BUILT_IN void store_halves(ks_vector<T, N> value, size_t offset, half *p) {
    halves<N, aligned && N != 3> stored;
    KS_UNROLL for (int i = 0; i < N; ++i) stored.bits[i] = to_half<mode>(value.at(i));
    *(decltype(stored) *)(p + offset * (aligned && N == 3 ? 4 : N)) = stored;
}

} // namespace ks

KS_BUILT_IN float vload_half(size_t offset, const half *p) { return ks::from_half(p[offset].bits); }

#define KS_LOAD_HALVES(N)                                                                                             \
    template <int n = N> KS_BUILT_IN auto vload_half##N(size_t offset, const half *p) { return ks::load_halves<n, false>(offset, p); } \
    template <int n = N> KS_BUILT_IN auto vloada_half##N(size_t offset, const half *p) { return ks::load_halves<n, true>(offset, p); }

KS_LOAD_HALVES(2) KS_LOAD_HALVES(3) KS_LOAD_HALVES(4) KS_LOAD_HALVES(8) KS_LOAD_HALVES(16)

#define KS_STORE_HALVES(N, suffix, mode)                                                                   \
    template <class T> KS_BUILT_IN void vstore_half##N##suffix(ks_vector<T, N> value, size_t offset, half *p) { \
        ks::store_halves<mode, false>(value, offset, p);                                                   \
    }                                                                                                      \
    template <class T> KS_BUILT_IN void vstorea_half##N##suffix(ks_vector<T, N> value, size_t offset, half *p) { \
        ks::store_halves<mode, true>(value, offset, p);                                                    \
    }

#define KS_STORE_HALF(suffix, mode)                                                                         \
    template <class T> KS_BUILT_IN void vstore_half##suffix(T value, size_t offset, half *p) {              \
        p[offset].bits = ks::to_half<mode>(value);                                                          \
    }                                                                                                       \
    KS_STORE_HALVES(2, suffix, mode) KS_STORE_HALVES(3, suffix, mode) KS_STORE_HALVES(4, suffix, mode)      \
    KS_STORE_HALVES(8, suffix, mode) KS_STORE_HALVES(16, suffix, mode)

KS_STORE_HALF(, ks::rte)
KS_STORE_HALF(_rte, ks::rte)
KS_STORE_HALF(_rtz, ks::rtz)
KS_STORE_HALF(_rtp, ks::rtp)
KS_STORE_HALF(_rtn, ks::rtn)
