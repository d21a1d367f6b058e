// The geometric functions.

namespace ks {

// Whether a sum of squares has neither overflowed nor lost bits to underflow.
KS_BUILT_IN bool in_range(float squares) { return squares >= 0x1p-100f && squares < INFINITY; }
KS_BUILT_IN bool in_range(double squares) { return squares >= 0x1p-960 && squares < INFINITY; }

// A power of two that brings a vector whose squares are out of range back in.
KS_BUILT_IN float rescale(float squares) { return squares < 1 ? 0x1p100f : 0x1p-80f; }
KS_BUILT_IN double rescale(double squares) { return squares < 1 ? 0x1p700 : 0x1p-600; }

KS_BUILT_IN float dot(float a, float b) { return a * b; }
KS_BUILT_IN double dot(double a, double b) { return a * b; }

template <class T, int N> KS_BUILT_IN T dot(ks_vector<T, N> a, ks_vector<T, N> b) {
    static_assert(N <= 4 && is_real<T>, "the geometric functions take up to four floating-point components");
    T sum = a.x * b.x;
    KS_UNROLL for (int i = 1; i < N; ++i) sum += a.at(i) * b.at(i);
    return sum;
}

template <class T, int N> KS_BUILT_IN ks_vector<T, N> cross(ks_vector<T, N> a, ks_vector<T, N> b) {
    ks_vector<T, N> result = T(0);
    result.x = a.y * b.z - a.z * b.y;
    result.y = a.z * b.x - a.x * b.z;
    result.z = a.x * b.y - a.y * b.x;
    return result;
}

template <class V> KS_BUILT_IN auto length(V p) {
    const auto squares = dot(p, p);
    if (in_range(squares)) return sqrt(squares);
    p *= rescale(squares);
    return sqrt(dot(p, p)) / rescale(squares);
}

template <class V> KS_BUILT_IN V normalize(V p) {
    const auto squares = dot(p, p);
    if (in_range(squares)) return p * rsqrt(squares);
    p *= rescale(squares);
    if (dot(p, p) == 0) return p;
    if (dot(p, p) == INFINITY) {
        // An infinite component counts as 1, and the others vanish.
        const decltype(squares) limit = 1 / rescale(squares);
        p = trunc(clamp(p, -limit, limit) / limit);
    }
    return p * rsqrt(dot(p, p));
}

template <class V> KS_BUILT_IN auto distance(V a, V b) { return length(a - b); }
template <class V> KS_BUILT_IN float fast_length(V p) { return sqrt(dot(p, p)); }
template <class V> KS_BUILT_IN float fast_distance(V a, V b) { return fast_length(a - b); }

template <class V> KS_BUILT_IN V fast_normalize(V p) {
    const float squares = dot(p, p);
    return squares == 0 ? p : p * rsqrt(squares);
}

} // namespace ks

#define cross(...) ks::cross(__VA_ARGS__)
#define distance(...) ks::distance(__VA_ARGS__)
#define dot(...) ks::dot(__VA_ARGS__)
#define fast_distance(...) ks::fast_distance(__VA_ARGS__)
#define fast_length(...) ks::fast_length(__VA_ARGS__)
#define fast_normalize(...) ks::fast_normalize(__VA_ARGS__)
#define length(...) ks::length(__VA_ARGS__)
#define normalize(...) ks::normalize(__VA_ARGS__)
