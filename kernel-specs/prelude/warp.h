// Exchanges between the work-items of a warp, for scalars of 32 and 64 bits.
//
// Every work-item of the warp must make the call. One whose source lane does not exist, beyond the
// warp or beyond the end of the group, gets its own value back.

#ifdef KS_HIP

namespace ks {

KS_BUILT_IN uint group_items() { return uint(blockDim.x) * uint(blockDim.y) * uint(blockDim.z); }
KS_BUILT_IN uint item() { return uint(threadIdx.x) + uint(blockDim.x) * (uint(threadIdx.y) + uint(blockDim.y) * uint(threadIdx.z)); }
KS_BUILT_IN uint warp_lane() { return item() % KS_WARP_SIZE; }

// Whether a lane of a full warp is missing from this one.
KS_BUILT_IN bool is_missing(uint lane) { return group_items() % KS_WARP_SIZE != 0 && item() - warp_lane() + lane >= group_items(); }

} // namespace ks

#ifdef KS_CUDA
#define KS_EXCHANGE(name, bits, n) name##_sync(0xffffffffu, bits, n)
#else
#define KS_EXCHANGE(name, bits, n) name(bits, n, KS_WARP_SIZE)
#endif

#define KS_SHUFFLE(name, exchange, source)                                                          \
    template <class T> KS_BUILT_IN T warp_shuffle_##name(T value, uint n) {                         \
        static_assert(sizeof(T) == 4 || sizeof(T) == 8, "a warp shuffles scalars of 32 or 64 bits"); \
        struct { int words[sizeof(T) / 4]; } parts;                                                 \
        parts = ks::bit_cast<decltype(parts)>(value);                                               \
        KS_UNROLL for (uint i = 0; i < sizeof(T) / 4; ++i) parts.words[i] = KS_EXCHANGE(exchange, parts.words[i], n); \
        return ks::is_missing(source) ? value : ks::bit_cast<T>(parts);                             \
    }

KS_SHUFFLE(xor, __shfl_xor, ks::warp_lane() ^ n)
KS_SHUFFLE(down, __shfl_down, ks::warp_lane() + n)
KS_SHUFFLE(up, __shfl_up, 0)
KS_SHUFFLE(index, __shfl, n % KS_WARP_SIZE)

#endif
