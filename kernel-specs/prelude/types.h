// OpenCL C's scalar types and built-in macros, in C++17.

#if !defined KS_HIP && !defined KS_HOST
#if defined __CUDACC__
#define KS_HIP
#define KS_CUDA
#elif defined __HIP__
#define KS_HIP
#define KS_AMD
#else
#define KS_HOST
#endif
#endif

// C allows `float x[] = {i, 0.5}`.
#ifdef KS_CUDA
#pragma nv_diag_suppress 68, 2361, 2362, 2464
#elif defined __clang__
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#else
#pragma GCC diagnostic ignored "-Wnarrowing"
// The GPU compilers refuse arithmetic on `void *`.
#pragma GCC diagnostic error "-Wpointer-arith"
#endif

#ifdef __CUDACC_RTC__
#define KS_OFFSET_OF(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#else
#define KS_OFFSET_OF(type, member) __builtin_offsetof(type, member)
#endif

// KS_BUILT_IN qualifies the prelude's functions, and KS_LIBM names one of C's maths functions.
// KS_BEGIN and KS_END enclose a text, so that its names hide those of the compiler.
#ifdef KS_HOST
#define KS_BUILT_IN inline __attribute__((always_inline, artificial))
#define KS_LIBM(name) __builtin_##name
#define KS_BEGIN
#define KS_END
#define KS_GROUP_SIZE(nx, ny, nz)
#else
#ifdef KS_CUDA
#define KS_BUILT_IN __device__ __forceinline__
#else
#define KS_BUILT_IN __device__ inline __attribute__((always_inline))
#endif
#define KS_LIBM(name) (::name)
#define KS_BEGIN namespace ks_text {
#define KS_END }
#define KS_GROUP_SIZE(nx, ny, nz) ks::assume_group(nx, ny, nz)
#endif

#if defined KS_HOST && !defined __clang__
#define KS_UNROLL _Pragma("GCC unroll 16")
#else
#define KS_UNROLL _Pragma("unroll")
#endif

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef decltype(sizeof 0) size_t;
typedef decltype((char *)0 - (char *)0) ptrdiff_t;
typedef long ks_intptr;
#define intptr_t ks_intptr
#define uintptr_t size_t

static_assert(sizeof(long) == 8, "kernelsmith needs a compiler whose `long` has 64 bits");

#ifdef __CHAR_UNSIGNED__
typedef signed char ks_char;
#define char ks_char
#endif

// For storage only; see half.h.
struct ks_half {
    ushort bits;
};
#define half ks_half

// Defined in vector.h.
template <class T, int N> struct ks_vector;

namespace ks {

template <bool> struct only_if {};
template <> struct only_if<true> {
    typedef int type;
};

// Keeps a parameter out of template deduction.
template <class T> struct given {
    typedef T type;
};

// The type of a compound literal.
template <class T> using literal = T;

// The integers of a size.
template <int bytes> struct sized;
template <> struct sized<1> { typedef char with_sign; typedef uchar bits; };
template <> struct sized<2> { typedef short with_sign; typedef ushort bits; };
template <> struct sized<4> { typedef int with_sign; typedef uint bits; };
template <> struct sized<8> { typedef long with_sign; typedef ulong bits; };
template <class T> using signed_of = typename sized<sizeof(T)>::with_sign;
template <class T> using unsigned_of = typename sized<sizeof(T)>::bits;

enum rounding { by_default, rte, rtz, rtp, rtn };

template <class T> constexpr bool is_real = T(0.5) != T(0);
template <class T> constexpr bool is_signed = T(-1) < T(1);
template <class T> constexpr T highest = T(~0ul >> (64 - 8 * sizeof(T) + is_signed<T>));
template <class T> constexpr T lowest = T(~highest<T>);

template <class To, class From> KS_BUILT_IN To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From), "`as_type` needs a value of the same size");
    To to;
#ifdef KS_CUDA
    memcpy(&to, &from, sizeof to);
#else
    __builtin_memcpy((void *)&to, &from, sizeof to);
#endif
    return to;
}

// A `void *` as C sees it, which converts to any pointer that keeps its `const`.
template <class Void> struct untyped {
    Void *address;
    template <class T> KS_BUILT_IN operator T *() const { return static_cast<T *>(address); }
};

KS_BUILT_IN untyped<void> any_pointer(void *address) { return {address}; }
KS_BUILT_IN untyped<const void> any_pointer(const void *address) { return {address}; }
template <class T> KS_BUILT_IN T *any_pointer(T *typed) { return typed; }

} // namespace ks

#define KS_EACH_REAL(define) define(float, f) define(double, )
#define KS_EACH_INTEGER(define) \
    define(char) define(uchar) define(short) define(ushort) define(int) define(uint) define(long) define(ulong)

#define __OPENCL_VERSION__ 120
#define __OPENCL_C_VERSION__ 120
#define __ENDIAN_LITTLE__ 1
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define cl_khr_fp64 1
#define cl_khr_byte_addressable_store 1
#define cl_khr_global_int32_base_atomics 1
#define cl_khr_global_int32_extended_atomics 1
#define cl_khr_local_int32_base_atomics 1
#define cl_khr_local_int32_extended_atomics 1
#define cl_khr_int64_base_atomics 1
#define cl_khr_int64_extended_atomics 1

#ifndef NULL
#define NULL nullptr
#endif

// hipRTC has some of these already.
#undef CHAR_BIT
#undef INT_MAX
#undef INT_MIN
#undef INFINITY
#undef NAN

#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 0xffffffffu
#define LONG_MAX 0x7fffffffffffffffl
#define LONG_MIN (-0x7fffffffffffffffl - 1)
#define ULONG_MAX 0xfffffffffffffffful

#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define HUGE_VALF INFINITY
#define HUGE_VAL double(INFINITY)
#define MAXFLOAT FLT_MAX
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MAX

#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_10_EXP 38
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f

#define DBL_DIG 15
#define DBL_MANT_DIG 53
#define DBL_MAX_10_EXP 308
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MIN_EXP (-1021)
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#define M_E_F 2.718281828f
#define M_LOG2E_F 1.442695041f
#define M_LOG10E_F 0.4342944819f
#define M_LN2_F 0.6931471806f
#define M_LN10_F 2.302585093f
#define M_PI_F 3.141592654f
#define M_PI_2_F 1.570796327f
#define M_PI_4_F 0.7853981634f
#define M_1_PI_F 0.3183098862f
#define M_2_PI_F 0.6366197724f
#define M_2_SQRTPI_F 1.128379167f
#define M_SQRT2_F 1.414213562f
#define M_SQRT1_2_F 0.7071067812f
