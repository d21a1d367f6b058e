// The integer functions that common.h does not have.

namespace ks {

#ifdef KS_CUDA
KS_BUILT_IN int leading_zeros(uint x) { return __clz(x); }
KS_BUILT_IN int leading_zeros(ulong x) { return __clzll(x); }
KS_BUILT_IN int ones(uint x) { return __popc(x); }
KS_BUILT_IN int ones(ulong x) { return __popcll(x); }
KS_BUILT_IN long high_product(long a, long b) { return __mul64hi(a, b); }
KS_BUILT_IN ulong high_product(ulong a, ulong b) { return __umul64hi(a, b); }
#else
KS_BUILT_IN int leading_zeros(uint x) { return x ? __builtin_clz(x) : 32; }
KS_BUILT_IN int leading_zeros(ulong x) { return x ? __builtin_clzl(x) : 64; }
KS_BUILT_IN int ones(uint x) { return __builtin_popcount(x); }
KS_BUILT_IN int ones(ulong x) { return __builtin_popcountl(x); }
KS_BUILT_IN long high_product(long a, long b) { return (__int128)a * b >> 64; }
KS_BUILT_IN ulong high_product(ulong a, ulong b) { return (unsigned __int128)a * b >> 64; }
#endif

template <class T> KS_BUILT_IN T high_product(T a, T b) { return ulong(a) * ulong(b) >> 8 * sizeof(T); }

// A value's bits, in a `uint` or `ulong`.
template <class T> KS_BUILT_IN auto word(T x) { return unsigned_of<T>(x) + 0u; }

template <class T> KS_BUILT_IN T saturated_product_sum(T a, T b, T c) {
    // The sum in two halves, each as wide as T.
    const unsigned_of<T> low = word(a) * word(b) + word(c);
    const T high = word(high_product(a, b)) + (low < word(c)) - (is_signed<T> && c < T(1) && c != 0);
    if (high == (is_signed<T> && signed_of<T>(low) < 0 ? T(-1) : T(0))) return low;
    return is_signed<T> && signed_of<T>(high) < 0 ? lowest<T> : highest<T>;
}

#define KS_INTEGER(T)                                                                                        \
    KS_BUILT_IN unsigned_of<T> abs_diff(T a, T b) { return word(max(a, b)) - word(min(a, b)); }              \
    KS_BUILT_IN T hadd(T a, T b) { return (a & b) + ((a ^ b) >> 1); }                                        \
    KS_BUILT_IN T rhadd(T a, T b) { return (a | b) - ((a ^ b) >> 1); }                                       \
    KS_BUILT_IN T clz(T x) { return leading_zeros(word(x)) - 8 * (sizeof word(x) - sizeof x); }              \
    KS_BUILT_IN T popcount(T x) { return ones(word(x)); }                                                    \
    KS_BUILT_IN T mul_hi(T a, T b) { return high_product(a, b); }                                            \
    KS_BUILT_IN T mad_hi(T a, T b, T c) { return word(mul_hi(a, b)) + word(c); }                             \
    KS_BUILT_IN T mad_sat(T a, T b, T c) { return saturated_product_sum(a, b, c); }                          \
    KS_BUILT_IN T add_sat(T a, T b) { return (b > 0 ? min(a, T(highest<T> - b)) : max(a, T(lowest<T> - b))) + b; } \
    KS_BUILT_IN T sub_sat(T a, T b) { return (b > 0 ? max(a, T(lowest<T> + b)) : min(a, T(highest<T> + b))) - b; } \
    KS_BUILT_IN T rotate(T x, T n) {                                                                         \
        return word(x) << (word(n) & (8 * sizeof x - 1)) | word(x) >> ((0 - word(n)) & (8 * sizeof x - 1));  \
    }

KS_EACH_INTEGER(KS_INTEGER)

#define KS_UPSAMPLE(T, Wide) \
    KS_BUILT_IN Wide upsample(T high, unsigned_of<T> low) { return unsigned_of<Wide>(high) << 8 * sizeof(T) | low; }

KS_UPSAMPLE(char, short) KS_UPSAMPLE(uchar, ushort) KS_UPSAMPLE(short, int)
KS_UPSAMPLE(ushort, uint) KS_UPSAMPLE(int, long) KS_UPSAMPLE(uint, ulong)

// Today's devices multiply 32 bits as fast as 24.
KS_BUILT_IN int mul24(int a, int b) { return uint(a) * uint(b); }
KS_BUILT_IN uint mul24(uint a, uint b) { return a * b; }
KS_BUILT_IN int mad24(int a, int b, int c) { return uint(a) * uint(b) + uint(c); }
KS_BUILT_IN uint mad24(uint a, uint b, uint c) { return a * b + c; }

KS_LIFT(abs_diff) KS_LIFT(add_sat) KS_LIFT(clz) KS_LIFT(hadd) KS_LIFT(mad24) KS_LIFT(mad_hi) KS_LIFT(mad_sat)
KS_LIFT(mul24) KS_LIFT(mul_hi) KS_LIFT(popcount) KS_LIFT(rhadd) KS_LIFT(rotate) KS_LIFT(sub_sat) KS_LIFT(upsample)

} // namespace ks

#define abs_diff(...) ks::abs_diff(__VA_ARGS__)
#define add_sat(...) ks::add_sat(__VA_ARGS__)
#define clz(...) ks::clz(__VA_ARGS__)
#define hadd(...) ks::hadd(__VA_ARGS__)
#define mad24(...) ks::mad24(__VA_ARGS__)
#define mad_hi(...) ks::mad_hi(__VA_ARGS__)
#define mad_sat(...) ks::mad_sat(__VA_ARGS__)
#define mul24(...) ks::mul24(__VA_ARGS__)
#define mul_hi(...) ks::mul_hi(__VA_ARGS__)
#define popcount(...) ks::popcount(__VA_ARGS__)
#define rhadd(...) ks::rhadd(__VA_ARGS__)
#define rotate(...) ks::rotate(__VA_ARGS__)
#define sub_sat(...) ks::sub_sat(__VA_ARGS__)
#define upsample(...) ks::upsample(__VA_ARGS__)
