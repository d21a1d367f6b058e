// The relational functions and `shuffle`. True is 1 for a scalar, and -1 in a vector.

namespace ks {

#define KS_RELATIONAL(T, f)                                                                 \
    KS_BUILT_IN int isequal(T a, T b) { return a == b; }                                    \
    KS_BUILT_IN int isnotequal(T a, T b) { return a != b; }                                 \
    KS_BUILT_IN int isgreater(T a, T b) { return a > b; }                                   \
    KS_BUILT_IN int isgreaterequal(T a, T b) { return a >= b; }                             \
    KS_BUILT_IN int isless(T a, T b) { return a < b; }                                      \
    KS_BUILT_IN int islessequal(T a, T b) { return a <= b; }                                \
    KS_BUILT_IN int islessgreater(T a, T b) { return (a < b) | (a > b); }                   \
    KS_BUILT_IN int isordered(T a, T b) { return (a == a) & (b == b); }                     \
    KS_BUILT_IN int isunordered(T a, T b) { return (a != a) | (b != b); }                   \
    KS_BUILT_IN int isnan(T x) { return x != x; }                                           \
    KS_BUILT_IN int isinf(T x) { return fabs(x) == INFINITY; }                              \
    KS_BUILT_IN int isfinite(T x) { return fabs(x) < INFINITY; }                            \
    KS_BUILT_IN int isnormal(T x) { return isfinite(x) & (fabs(x) >= T(sizeof x == 4 ? FLT_MIN : DBL_MIN)); } \
    KS_BUILT_IN int signbit(T x) { return bit_cast<signed_of<T>>(x) < 0; }

KS_EACH_REAL(KS_RELATIONAL)

#define KS_SELECT(T, ...)                                                                      \
    template <class C, class = decltype(C() ? 0 : 0)> KS_BUILT_IN T select(T a, T b, C c) { return c ? b : a; } \
    KS_BUILT_IN T bitselect(T a, T b, T c) {                                                   \
        typedef unsigned_of<T> Bits;                                                           \
        return bit_cast<T>(Bits(bit_cast<Bits>(a) ^ ((bit_cast<Bits>(a) ^ bit_cast<Bits>(b)) & bit_cast<Bits>(c)))); \
    }

KS_EACH_INTEGER(KS_SELECT)
KS_EACH_REAL(KS_SELECT)

// These three read a lane's top bit. A comparison of scalars is a `bool` here, but 1 in OpenCL.
template <class T> KS_BUILT_IN int any(T x) { return +x < 0; }
template <class T> KS_BUILT_IN int all(T x) { return +x < 0; }

template <class T, int N> KS_BUILT_IN int any(ks_vector<T, N> x) {
    T bits = 0;
    KS_UNROLL for (int i = 0; i < N; ++i) bits |= x.at(i);
    return bits < 0;
}

template <class T, int N> KS_BUILT_IN int all(ks_vector<T, N> x) { return !any(~x); }

template <class A, class B, class C, int N, class T = typename shape<A, B>::element>
KS_BUILT_IN ks_vector<T, N> select(A a, B b, ks_vector<C, N> c) {
    static_assert(sizeof(C) == sizeof(T), "`select` needs a condition whose elements are as wide as the values'");
    ks_vector<T, N> result = a, other = b;
    KS_UNROLL for (int i = 0; i < N; ++i) result.at(i) = signed_of<C>(c.at(i)) < 0 ? other.at(i) : result.at(i);
    return result;
}

template <class T, int M, class C, int N>
KS_BUILT_IN ks_vector<T, N> shuffle2(ks_vector<T, M> a, ks_vector<T, M> b, ks_vector<C, N> mask) {
    ks_vector<T, N> result = T(0);
    KS_UNROLL for (int i = 0; i < N; ++i) result.at(i) = (mask.at(i) & M ? b : a).at(mask.at(i) & (M - 1));
    return result;
}

template <class T, int M, class C, int N> KS_BUILT_IN ks_vector<T, N> shuffle(ks_vector<T, M> a, ks_vector<C, N> mask) {
    return shuffle2(a, a, mask);
}

#define KS_LIFT_TEST(name) KS_LIFT_AS(name, signed_of<T>, -it)

KS_LIFT_TEST(isequal) KS_LIFT_TEST(isnotequal) KS_LIFT_TEST(isgreater) KS_LIFT_TEST(isgreaterequal)
KS_LIFT_TEST(isless) KS_LIFT_TEST(islessequal) KS_LIFT_TEST(islessgreater) KS_LIFT_TEST(isordered)
KS_LIFT_TEST(isunordered) KS_LIFT_TEST(isnan) KS_LIFT_TEST(isinf) KS_LIFT_TEST(isfinite) KS_LIFT_TEST(isnormal)
KS_LIFT_TEST(signbit)
KS_LIFT(bitselect)

} // namespace ks

#define all(...) ks::all(__VA_ARGS__)
#define any(...) ks::any(__VA_ARGS__)
#define bitselect(...) ks::bitselect(__VA_ARGS__)
#define isequal(...) ks::isequal(__VA_ARGS__)
#define isfinite(...) ks::isfinite(__VA_ARGS__)
#define isgreater(...) ks::isgreater(__VA_ARGS__)
#define isgreaterequal(...) ks::isgreaterequal(__VA_ARGS__)
#define isinf(...) ks::isinf(__VA_ARGS__)
#define isless(...) ks::isless(__VA_ARGS__)
#define islessequal(...) ks::islessequal(__VA_ARGS__)
#define islessgreater(...) ks::islessgreater(__VA_ARGS__)
#define isnan(...) ks::isnan(__VA_ARGS__)
#define isnormal(...) ks::isnormal(__VA_ARGS__)
#define isnotequal(...) ks::isnotequal(__VA_ARGS__)
#define isordered(...) ks::isordered(__VA_ARGS__)
#define isunordered(...) ks::isunordered(__VA_ARGS__)
#define select(...) ks::select(__VA_ARGS__)
#define shuffle(...) ks::shuffle(__VA_ARGS__)
#define shuffle2(...) ks::shuffle2(__VA_ARGS__)
#define signbit(...) ks::signbit(__VA_ARGS__)
