// The common functions, and the maths that is a few instructions on every device.

namespace ks {

#define KS_COMMON_INTEGER(T)                                              \
    KS_BUILT_IN T min(T a, T b) { return b < a ? b : a; }                 \
    KS_BUILT_IN T max(T a, T b) { return a < b ? b : a; }                 \
    KS_BUILT_IN T clamp(T x, T low, T high) { return min(max(x, low), high); } \
    KS_BUILT_IN unsigned_of<T> abs(T x) { return x < T(1) ? unsigned_of<T>(0) - unsigned_of<T>(x) : unsigned_of<T>(x); }

KS_EACH_INTEGER(KS_COMMON_INTEGER)

#ifdef KS_HOST
// A CPU's compiler would call the library for these, and then not vectorise.
#define KS_EXTREMES(T, f)                                                   \
    KS_BUILT_IN T fmin(T a, T b) { return ((b < a) | (a != a)) ? b : a; }     \
    KS_BUILT_IN T fmax(T a, T b) { return ((a < b) | (a != a)) ? b : a; }     \
    KS_BUILT_IN T round(T x) { return KS_LIBM(trunc##f)(x + KS_LIBM(copysign##f)(KS_LIBM(nextafter##f)(0.5, 0), x)); } \
    KS_BUILT_IN T rsqrt(T x) { return 1 / KS_LIBM(sqrt##f)(x); }
#else
#define KS_EXTREMES(T, f)                                            \
    KS_BUILT_IN T fmin(T a, T b) { return ::fmin##f(a, b); }         \
    KS_BUILT_IN T fmax(T a, T b) { return ::fmax##f(a, b); }         \
    KS_BUILT_IN T round(T x) { return ::round##f(x); }               \
    KS_BUILT_IN T rsqrt(T x) { return ::rsqrt##f(x); }
#endif

#define KS_COMMON_REAL(T, f)                                                          \
    KS_EXTREMES(T, f)                                                                 \
    KS_BUILT_IN T fabs(T x) { return KS_LIBM(fabs##f)(x); }                           \
    KS_BUILT_IN T sqrt(T x) { return KS_LIBM(sqrt##f)(x); }                           \
    KS_BUILT_IN T floor(T x) { return KS_LIBM(floor##f)(x); }                         \
    KS_BUILT_IN T ceil(T x) { return KS_LIBM(ceil##f)(x); }                           \
    KS_BUILT_IN T trunc(T x) { return KS_LIBM(trunc##f)(x); }                         \
    KS_BUILT_IN T rint(T x) { return KS_LIBM(rint##f)(x); }                           \
    KS_BUILT_IN T copysign(T x, T sign) { return KS_LIBM(copysign##f)(x, sign); }     \
    KS_BUILT_IN T fma(T a, T b, T c) { return KS_LIBM(fma##f)(a, b, c); }             \
    KS_BUILT_IN T mad(T a, T b, T c) { return a * b + c; }                            \
    KS_BUILT_IN T min(T a, T b) { return fmin(a, b); }                                \
    KS_BUILT_IN T max(T a, T b) { return fmax(a, b); }                                \
    KS_BUILT_IN T clamp(T x, T low, T high) { return fmin(fmax(x, low), high); }      \
    KS_BUILT_IN T degrees(T x) { return x * T(180 / M_PI); }                          \
    KS_BUILT_IN T radians(T x) { return x * T(M_PI / 180); }                          \
    KS_BUILT_IN T mix(T x, T y, T a) { return x + (y - x) * a; }                      \
    KS_BUILT_IN T step(T edge, T x) { return x < edge ? 0 : 1; }                      \
    KS_BUILT_IN T sign(T x) { return x > 0 ? 1 : x < 0 ? -1 : x == x ? x : 0; }       \
    KS_BUILT_IN T smoothstep(T low, T high, T x) {                                    \
        const T t = clamp((x - low) / (high - low), T(0), T(1));                      \
        return t * t * (3 - 2 * t);                                                   \
    }

KS_EACH_REAL(KS_COMMON_REAL)

// C++ would call the integer overloads "ambiguous".
template <class T, typename only_if<!__is_class(T)>::type = 0, typename only_if<is_real<T>>::type = 0> KS_BUILT_IN T abs(T x) {
    static_assert(!is_real<T>, "`abs` takes integers; use `fabs`");
    return x;
}

KS_LIFT(abs) KS_LIFT(ceil) KS_LIFT(clamp) KS_LIFT(copysign) KS_LIFT(degrees) KS_LIFT(fabs) KS_LIFT(floor)
KS_LIFT(fma) KS_LIFT(fmax) KS_LIFT(fmin) KS_LIFT(mad) KS_LIFT(max) KS_LIFT(min) KS_LIFT(mix) KS_LIFT(radians)
KS_LIFT(rint) KS_LIFT(round) KS_LIFT(rsqrt) KS_LIFT(sign) KS_LIFT(smoothstep) KS_LIFT(sqrt) KS_LIFT(step)
KS_LIFT(trunc)

} // namespace ks

#define abs(...) ks::abs(__VA_ARGS__)
#define ceil(...) ks::ceil(__VA_ARGS__)
#define clamp(...) ks::clamp(__VA_ARGS__)
#define copysign(...) ks::copysign(__VA_ARGS__)
#define degrees(...) ks::degrees(__VA_ARGS__)
#define fabs(...) ks::fabs(__VA_ARGS__)
#define floor(...) ks::floor(__VA_ARGS__)
#define fma(...) ks::fma(__VA_ARGS__)
#define fmax(...) ks::fmax(__VA_ARGS__)
#define fmin(...) ks::fmin(__VA_ARGS__)
#define mad(...) ks::mad(__VA_ARGS__)
#define max(...) ks::max(__VA_ARGS__)
#define min(...) ks::min(__VA_ARGS__)
#define mix(...) ks::mix(__VA_ARGS__)
#define radians(...) ks::radians(__VA_ARGS__)
#define rint(...) ks::rint(__VA_ARGS__)
#define round(...) ks::round(__VA_ARGS__)
#define rsqrt(...) ks::rsqrt(__VA_ARGS__)
#define sign(...) ks::sign(__VA_ARGS__)
#define smoothstep(...) ks::smoothstep(__VA_ARGS__)
#define sqrt(...) ks::sqrt(__VA_ARGS__)
#define step(...) ks::step(__VA_ARGS__)
#define trunc(...) ks::trunc(__VA_ARGS__)
