// `convert_int`, `convert_uchar4_sat_rte` and their kin.

namespace ks {

// The sign of `rounded - exact`, where `rounded` is `exact` to the nearest.
template <class To, class From> KS_BUILT_IN int excess(To rounded, From exact) {
    if constexpr (!is_real<From>) {
        if (rounded >= 2 * To(highest<From> / 2 + 1)) return 1;
    }
    return (From(rounded) > exact) - (From(rounded) < exact);
}

template <class To, bool saturate, rounding mode, class From> KS_BUILT_IN To convert(From x) {
    if constexpr (is_real<To>) {
        const To nearest = x;
        if (mode == by_default || mode == rte) return nearest;
        const int wanted = mode == rtp || (mode == rtz && x <= 0) ? 1 : -1;
        if (excess(nearest, x) != -wanted) return nearest;
        const signed_of<To> bits = bit_cast<signed_of<To>>(nearest);
        return bit_cast<To>(bits + (bits < 0 ? -wanted : wanted));
    } else if constexpr (is_real<From>) {
#ifdef KS_CUDA
        // The hardware rounds, saturates and turns NaN into 0 in one instruction.
        if constexpr (sizeof(From) == 4 && sizeof(To) <= 4 && is_signed<To>) {
            return convert<To, saturate, mode>(mode == rte ? __float2int_rn(x) : mode == rtp ? __float2int_ru(x) : mode == rtn ? __float2int_rd(x) : __float2int_rz(x));
        } else if constexpr (sizeof(From) == 4 && sizeof(To) <= 4) {
            return convert<To, saturate, mode>(mode == rte ? __float2uint_rn(x) : mode == rtp ? __float2uint_ru(x) : mode == rtn ? __float2uint_rd(x) : __float2uint_rz(x));
        }
#endif
        const From whole = mode == rte ? rint(x) : mode == rtp ? ceil(x) : mode == rtn ? floor(x) : x;
        if (!saturate) return whole;
        return whole >= From(highest<To>) ? highest<To> : whole <= From(lowest<To>) ? lowest<To> : x != x ? To(0) : To(whole);
    } else {
        if (!saturate) return x;
        constexpr From low = long(lowest<To>) > long(lowest<From>) ? From(lowest<To>) : lowest<From>;
        constexpr From high = ulong(highest<To>) < ulong(highest<From>) ? From(highest<To>) : highest<From>;
        return clamp(x, low, high);
    }
}

template <class To, bool saturate, rounding mode, class From, int N> KS_BUILT_IN ks_vector<To, N> convert(ks_vector<From, N> x) {
    ks_vector<To, N> result = To(0);
    KS_UNROLL for (int i = 0; i < N; ++i) result.at(i) = convert<To, saturate, mode>(x.at(i));
    return result;
}

} // namespace ks

#define KS_CONVERT_VECTOR(name, N, suffix, ...) \
    template <class S> KS_BUILT_IN auto name##N##suffix(ks_vector<S, N> x) { return ks::convert<__VA_ARGS__>(x); }

#define KS_CONVERT_WIDTHS(name, suffix, T, ...)                                                       \
    template <class S> KS_BUILT_IN T name##suffix(S x) { return ks::convert<T, __VA_ARGS__>(+x); }    \
    KS_CONVERT_VECTOR(name, 2, suffix, T, __VA_ARGS__) KS_CONVERT_VECTOR(name, 3, suffix, T, __VA_ARGS__) \
    KS_CONVERT_VECTOR(name, 4, suffix, T, __VA_ARGS__) KS_CONVERT_VECTOR(name, 8, suffix, T, __VA_ARGS__) \
    KS_CONVERT_VECTOR(name, 16, suffix, T, __VA_ARGS__)

#define KS_CONVERT_MODES(name, sat, T, saturate)                                                            \
    KS_CONVERT_WIDTHS(name, sat, T, saturate, ks::by_default)                                               \
    KS_CONVERT_WIDTHS(name, sat##_rte, T, saturate, ks::rte) KS_CONVERT_WIDTHS(name, sat##_rtz, T, saturate, ks::rtz) \
    KS_CONVERT_WIDTHS(name, sat##_rtp, T, saturate, ks::rtp) KS_CONVERT_WIDTHS(name, sat##_rtn, T, saturate, ks::rtn)

#define KS_CONVERT_REAL(T, f) KS_CONVERT_MODES(convert_##T, , T, false)
#define KS_CONVERT_INTEGER(T) KS_CONVERT_MODES(convert_##T, , T, false) KS_CONVERT_MODES(convert_##T, _sat, T, true)

KS_EACH_INTEGER(KS_CONVERT_INTEGER)
KS_EACH_REAL(KS_CONVERT_REAL)
