// The maths functions that common.h does not have.

namespace ks {

#define KS_UNARY(name)                                              \
    KS_BUILT_IN float name(float x) { return KS_LIBM(name##f)(x); } \
    KS_BUILT_IN double name(double x) { return KS_LIBM(name)(x); }
#define KS_BINARY(name)                                                         \
    KS_BUILT_IN float name(float x, float y) { return KS_LIBM(name##f)(x, y); } \
    KS_BUILT_IN double name(double x, double y) { return KS_LIBM(name)(x, y); }

KS_UNARY(acos) KS_UNARY(acosh) KS_UNARY(asin) KS_UNARY(asinh) KS_UNARY(atan) KS_UNARY(atanh) KS_UNARY(cbrt)
KS_UNARY(cos) KS_UNARY(cosh) KS_UNARY(erf) KS_UNARY(erfc) KS_UNARY(exp) KS_UNARY(exp2) KS_UNARY(expm1)
KS_UNARY(lgamma) KS_UNARY(log) KS_UNARY(log2) KS_UNARY(log10) KS_UNARY(log1p) KS_UNARY(logb) KS_UNARY(sin)
KS_UNARY(sinh) KS_UNARY(tan) KS_UNARY(tanh) KS_UNARY(tgamma)
KS_BINARY(atan2) KS_BINARY(fdim) KS_BINARY(fmod) KS_BINARY(hypot) KS_BINARY(nextafter) KS_BINARY(pow) KS_BINARY(remainder)

#ifdef KS_HOST
// Not every C library has these. The argument is reduced exactly, before the product with pi rounds.
#define KS_BEYOND_C(T, f)                                                             \
    KS_BUILT_IN T exp10(T x) { return pow(T(10), x); }                                \
    KS_BUILT_IN T sinpi(T x) {                                                        \
        const double turn = remainder(double(x), 2.0), size = fabs(turn);             \
        return size == 1 ? x * 0 : copysign(sin(M_PI * fmin(size, 1 - size)), turn);  \
    }                                                                                 \
    KS_BUILT_IN T cospi(T x) { return sin(M_PI * (0.5 - fabs(remainder(double(x), 2.0)))); } \
    KS_BUILT_IN T sincos(T x, T *cosine) { return *cosine = cos(x), sin(x); }
#else
#define KS_BEYOND_C(T, f)                                   \
    KS_BUILT_IN T exp10(T x) { return ::exp10##f(x); }      \
    KS_BUILT_IN T sinpi(T x) { return ::sinpi##f(x); }      \
    KS_BUILT_IN T cospi(T x) { return ::cospi##f(x); }      \
    KS_BUILT_IN T sincos(T x, T *cosine) {                  \
        T sine;                                             \
        ::sincos##f(x, &sine, cosine);                      \
        return sine;                                        \
    }
#endif

#define KS_MATH(T, f)                                                                                  \
    KS_BEYOND_C(T, f)                                                                                  \
    KS_BUILT_IN T acospi(T x) { return acos(x) / T(M_PI); }                                            \
    KS_BUILT_IN T asinpi(T x) { return asin(x) / T(M_PI); }                                            \
    KS_BUILT_IN T atanpi(T x) { return atan(x) / T(M_PI); }                                            \
    KS_BUILT_IN T atan2pi(T y, T x) { return atan2(y, x) / T(M_PI); }                                  \
    KS_BUILT_IN T tanpi(T x) { return sinpi(x) / cospi(x); }                                           \
    KS_BUILT_IN T ldexp(T x, int n) { return KS_LIBM(ldexp##f)(x, n); }                                \
    KS_BUILT_IN T modf(T x, T *whole) { return KS_LIBM(modf##f)(x, whole); }                           \
    KS_BUILT_IN int ilogb(T x) { return x != x ? FP_ILOGBNAN : x == 0 ? FP_ILOGB0 : KS_LIBM(ilogb##f)(x); } \
    KS_BUILT_IN T frexp(T x, int *exponent) { return KS_LIBM(frexp##f)(x, exponent); }                 \
    KS_BUILT_IN T maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); } \
    KS_BUILT_IN T minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); } \
    KS_BUILT_IN T pown(T x, int n) { return n & 1 ? copysign(pow(fabs(x), T(n)), x) : pow(fabs(x), T(n)); } \
    KS_BUILT_IN T powr(T x, T y) {                                                                     \
        const T product = y * (x == 0 || x == INFINITY ? T(INFINITY) : x - 1);                         \
        return x < 0 || product != product ? T(NAN) : pow(fabs(x), y);                                 \
    }                                                                                                  \
    KS_BUILT_IN T rootn(T x, int n) {                                                                  \
        if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;                                               \
        /* One Newton step removes the error that rounding 1 / n brings. */                            \
        const double size = fabs(x), first = pow(size, 1.0 / n), ratio = size / pow(first, double(n)); \
        const T root = fabs(ratio - 1) < 0.5 ? first + first * (ratio - 1) / n : first;                \
        return n & 1 ? copysign(root, x) : root;                                                       \
    }                                                                                                  \
    KS_BUILT_IN T fract(T x, T *whole) {                                                               \
        *whole = floor(x);                                                                             \
        const T below_one = 1 - T(sizeof(T) == 4 ? FLT_EPSILON : DBL_EPSILON) / 2;                     \
        return x == *whole ? copysign(T(0), x) : x != x ? x : fmin(x - *whole, below_one);             \
    }                                                                                                  \
    KS_BUILT_IN T lgamma_r(T x, int *sign) {                                                           \
        *sign = x > 0 ? 1 : x == floor(x) ? 0 : fmod(floor(x), T(2)) == 0 ? 1 : -1;                    \
        return lgamma(x);                                                                              \
    }                                                                                                  \
    KS_BUILT_IN T remquo(T x, T y, int *quotient) {                                                    \
        /* OpenCL gives seven bits of the quotient, and C only three. */                               \
        const T part = fmod(fabs(x), 128 * fabs(y)), rest = remainder(part, fabs(y));                  \
        const int bits = rest == rest ? int(rint(part / fabs(y) - rest / fabs(y))) & 127 : 0;          \
        *quotient = (x < 0) != (y < 0) ? -bits : bits;                                                 \
        return remainder(x, y);                                                                        \
    }                                                                                                  \
    KS_BUILT_IN T nan(unsigned_of<T>) { return NAN; }

KS_EACH_REAL(KS_MATH)

KS_LIFT(acos) KS_LIFT(acosh) KS_LIFT(acospi) KS_LIFT(asin) KS_LIFT(asinh) KS_LIFT(asinpi) KS_LIFT(atan)
KS_LIFT(atan2) KS_LIFT(atan2pi) KS_LIFT(atanh) KS_LIFT(atanpi) KS_LIFT(cbrt) KS_LIFT(cos) KS_LIFT(cosh)
KS_LIFT(cospi) KS_LIFT(erf) KS_LIFT(erfc) KS_LIFT(exp) KS_LIFT(exp10) KS_LIFT(exp2) KS_LIFT(expm1) KS_LIFT(fdim)
KS_LIFT(fmod) KS_LIFT(fract) KS_LIFT(frexp) KS_LIFT(hypot) KS_LIFT(ilogb) KS_LIFT(ldexp) KS_LIFT(lgamma)
KS_LIFT(lgamma_r) KS_LIFT(log) KS_LIFT(log10) KS_LIFT(log1p) KS_LIFT(log2) KS_LIFT(logb) KS_LIFT(maxmag)
KS_LIFT(minmag) KS_LIFT(modf) KS_LIFT(nan) KS_LIFT(nextafter) KS_LIFT(pow) KS_LIFT(pown) KS_LIFT(powr)
KS_LIFT(remainder) KS_LIFT(remquo) KS_LIFT(rootn) KS_LIFT(sin) KS_LIFT(sincos) KS_LIFT(sinh) KS_LIFT(sinpi)
KS_LIFT(tan) KS_LIFT(tanh) KS_LIFT(tanpi) KS_LIFT(tgamma)

} // namespace ks

#define acos(...) ks::acos(__VA_ARGS__)
#define acosh(...) ks::acosh(__VA_ARGS__)
#define acospi(...) ks::acospi(__VA_ARGS__)
#define asin(...) ks::asin(__VA_ARGS__)
#define asinh(...) ks::asinh(__VA_ARGS__)
#define asinpi(...) ks::asinpi(__VA_ARGS__)
#define atan(...) ks::atan(__VA_ARGS__)
#define atan2(...) ks::atan2(__VA_ARGS__)
#define atan2pi(...) ks::atan2pi(__VA_ARGS__)
#define atanh(...) ks::atanh(__VA_ARGS__)
#define atanpi(...) ks::atanpi(__VA_ARGS__)
#define cbrt(...) ks::cbrt(__VA_ARGS__)
#define cos(...) ks::cos(__VA_ARGS__)
#define cosh(...) ks::cosh(__VA_ARGS__)
#define cospi(...) ks::cospi(__VA_ARGS__)
#define erf(...) ks::erf(__VA_ARGS__)
#define erfc(...) ks::erfc(__VA_ARGS__)
#define exp(...) ks::exp(__VA_ARGS__)
#define exp10(...) ks::exp10(__VA_ARGS__)
#define exp2(...) ks::exp2(__VA_ARGS__)
#define expm1(...) ks::expm1(__VA_ARGS__)
#define fdim(...) ks::fdim(__VA_ARGS__)
#define fmod(...) ks::fmod(__VA_ARGS__)
#define fract(...) ks::fract(__VA_ARGS__)
#define frexp(...) ks::frexp(__VA_ARGS__)
#define hypot(...) ks::hypot(__VA_ARGS__)
#define ilogb(...) ks::ilogb(__VA_ARGS__)
#define ldexp(...) ks::ldexp(__VA_ARGS__)
#define lgamma(...) ks::lgamma(__VA_ARGS__)
#define lgamma_r(...) ks::lgamma_r(__VA_ARGS__)
#define log(...) ks::log(__VA_ARGS__)
#define log10(...) ks::log10(__VA_ARGS__)
#define log1p(...) ks::log1p(__VA_ARGS__)
#define log2(...) ks::log2(__VA_ARGS__)
#define logb(...) ks::logb(__VA_ARGS__)
#define maxmag(...) ks::maxmag(__VA_ARGS__)
#define minmag(...) ks::minmag(__VA_ARGS__)
#define modf(...) ks::modf(__VA_ARGS__)
#define nan(...) ks::nan(__VA_ARGS__)
#define nextafter(...) ks::nextafter(__VA_ARGS__)
#define pow(...) ks::pow(__VA_ARGS__)
#define pown(...) ks::pown(__VA_ARGS__)
#define powr(...) ks::powr(__VA_ARGS__)
#define remainder(...) ks::remainder(__VA_ARGS__)
#define remquo(...) ks::remquo(__VA_ARGS__)
#define rootn(...) ks::rootn(__VA_ARGS__)
#define sin(...) ks::sin(__VA_ARGS__)
#define sincos(...) ks::sincos(__VA_ARGS__)
#define sinh(...) ks::sinh(__VA_ARGS__)
#define sinpi(...) ks::sinpi(__VA_ARGS__)
#define tan(...) ks::tan(__VA_ARGS__)
#define tanh(...) ks::tanh(__VA_ARGS__)
#define tanpi(...) ks::tanpi(__VA_ARGS__)
#define tgamma(...) ks::tgamma(__VA_ARGS__)
