// Each CHECK records a value and what OpenCL C says that it is. `one` is 1, and hides values from the
// optimiser.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#ifndef __OPENCL_VERSION__
#include <math.h>
#endif
#if 0
this is not C: image2d_t (
#endif

#define CHECK(value, expected) record(&out, (value), (expected))
// A vector's lanes, as the digits of a number.
#define DIGITS2(v) ((v).x * 10 + (v).y)
#define DIGITS3(v) (DIGITS2((v).xy) * 10 + (v).z)
#define DIGITS4(v) (DIGITS2((v).s01) * 100 + DIGITS2((v).s23))

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define REAL float
#define REAL4 JOIN(REAL, 4)
#define MAKE(T, a, b, c, d) (T)(a, b, c, d)
#define FOUR 1, 2, 3, 4
#define LOCAL __local
#define LOCAL_INT __local int
#define SCRATCH(T, name) __local T name[4]
#define INLINE static inline
#define LOG_SIZE 2
#define SIZE (1 << LOG_SIZE)
#if SIZE != 4
#error "a shift means something else in #if"
#endif

#define DEFINE_TWICE(T) \
    T twice_##T(T x) { return x + x; }
DEFINE_TWICE(int)
DEFINE_TWICE(float2)

#define DEFINE_FIRST(name, space) \
    int name(space const int *p) { return p[0]; }
DEFINE_FIRST(first_local, __local)
DEFINE_FIRST(first_global, __global)

typedef ulong uint64_t;
typedef int4 quad_t;
typedef __local int shared_int;
typedef __global double *output;
typedef struct { float lo, xx; int2 pair; } Record;
typedef struct { char tag; int value; } __attribute__((packed)) Packed;
typedef struct { char tag; int value __attribute__((packed)); } PackedMember;
typedef struct { char tag; } __attribute__((aligned(16))) Aligned;
typedef enum { RED, GREEN, BLUE } Colour;
enum side { LEFT = -1, RIGHT = 1 };

__constant int primes[] = {2, 3, 5, 7};
static const __constant float4 corners[2] = {(float4)(1, 2, 3, 4), (float4)(5.0f)};
constant uint masks[] = {-1, 0x80000000}, y0 = 6;
__constant float limits[] = {INFINITY, 0.5};

INLINE void record(output *out, double value, double expected);
float norm(float2 v) { return v.x + v.y; }
int atomicAdd(int a, int b) { return a + b; }
int sum(__constant int *values, int count) { return count ? values[0] + values[count - 1] : 0; }
static void set_row(__local int row[4], int value) { row[3] = value; }
int4 reversed(int4 v) { return(int4)(v.wz, v.yx); }

int through_void(__private void *address)
{
    int *typed = address;
    return *typed;
}

INLINE void record(output *out, double value, double expected)
{
    *(*out)++ = value;
    *(*out)++ = expected;
}

__kernel void other(__global int *p, __local int *q) { __local int unused[2]; unused[0] = *p = *q; }

__kernel void language(output out, __global const int *const ones, __constant float4 *table, const int4 given,
                       __local uchar *bytes, local double2 pairs[])
{
    const int one = first_global(ones);

    // Literals
    CHECK(DIGITS4((int4)(one, 2, 3, 4)), 1234);
    CHECK(DIGITS4((int4)(one + 6)), 7777);
    CHECK(DIGITS4((int4)((int2)(one, 2), (int2)(3))), 1233);
    CHECK(DIGITS4((float4)(9, (float3)(one, (float2)(2, 3)))), 9123);
    CHECK(DIGITS4((float4)(float)(one)), 1111);
    CHECK(DIGITS4((quad_t)(4, 3, 2, one)), 4321);
    CHECK(DIGITS4((REAL4)(4, 3, 2, one)), 4321);
    CHECK(DIGITS4((JOIN(uint, 4))(4, 3, 2, one)), 4321);
    CHECK(DIGITS4(MAKE(short4, 5, 6, 7, one)) + DIGITS2((int2 const)(1, one + 1)), 5683);
    CHECK(DIGITS4((REAL4)(FOUR)), 1234);
    CHECK((int4)(5, 6, 7, 8).z, 7);
    CHECK(DIGITS4(reversed(given)), 8765);
    CHECK(sizeof(float3) + sizeof(char16) + sizeof(double8) + sizeof(Record), 16 + 16 + 64 + 16);

    // Swizzles
    int4 v = {1, 2, 3, 4};
    CHECK(DIGITS4(v.wwxy), 4412);
    CHECK(DIGITS2(v.even) * 100 + DIGITS2(v.odd), 1324);
    CHECK(v.hi.x + v.s3210.S1, 6);
    v.xw = v.wx;
    CHECK(DIGITS4(v), 4231);
    v.yz += (int2)(3, 4);
    CHECK(DIGITS4(v), 4571);
    v.hi.yx = v.xy;
    v.even.x = 9;
    (v.yx) = (int2)(v.y, 8);
    CHECK(DIGITS4(v), 8554);
    v.odd++;
    --v.xz;
    v.s0 -= one;
    v.zw = 2;
    CHECK(DIGITS4(v), 6622);
    int16 wide = (int16)(v, given, (int8)(0, 1, 2, 3, 4, 5, 6, 7));
    wide.sF = 9;
    wide.hi.hi.xy = wide.s45;
    CHECK(DIGITS4(wide.scdef), 5669);
    CHECK(DIGITS4(wide.odd.hi), 1369);
    float3 three = (float3)(1, 2, 3);
    CHECK(three.hi.x + three.even.y, 6);
    Record r = {.lo = 1, .xx = 2, .pair = (int2)(3, 4)}, *pointer = &r;
    pointer->pair.yx = r.pair;
    r.xx += r.lo;
    CHECK(r.xx * 100 + DIGITS2(r.pair), 343);

    // Operators
    CHECK(DIGITS4(-(given > 6)), 11);
    CHECK(DIGITS4(-!(given - 6)), 100);
    CHECK(DIGITS4(-(given > 5 && given != 8)), 110);
    CHECK(((double2)(one) == 1.0).x + sizeof((double2)(one) == 1.0), -1 + 16);
    CHECK(DIGITS4(10 - given % 4 * 2 / one), 8650);
    CHECK(DIGITS4((~given & 7) | (one ^ 1)), 2107);
    CHECK(((uchar2)(200 * one) + (uchar2)(100)).x, 44);
    CHECK(one << (32 + one), 2);
    CHECK(16 >> 34 * one >> one, 2);
    CHECK((long)one << (64 * one + 33), 8589934592.0);
    CHECK((uchar)one << (8 * one), 256);
    CHECK(((uchar2)(one) << (uchar2)(9, 2)).x, 2);
    CHECK(DIGITS4(given >> (33 * one)), 2334);
    uint bits = 3;
    bits <<= 34 * one;
    v.xy >>= one;
    v <<= (int4)(0, 33, one, 2);
    CHECK(bits * 10000 + DIGITS4(v), 123648);

    // Scalars
    CHECK((char)(200 * one), -56);
    CHECK(abs((signed char)(-128 * one)) + sizeof abs((unsigned char)one), 129);
    CHECK(abs(-one) - 2, 4294967295.0);
    CHECK(sizeof(long) + sizeof(uint64_t) + sizeof max((short)one, (short)2), 18);
    CHECK(min(-one, 1) + max(2u, (uint)one) + min(0.5f, (float)one), 1.5);
    CHECK(twice_int(one) + DIGITS2(twice_float2((float2)(2, 3))), 48);

    // Built-in functions of vectors
    const float4 f = table[1];
    CHECK(DIGITS4(clamp(f, 2.0f, 3.0f)), 2233);
    CHECK(DIGITS4(max(given, 7)), 7778);
    CHECK(DIGITS4(abs(6 - given)), 1012);
    CHECK(DIGITS4(mix(f, f + 4, 0.5f)), 3456);
    CHECK(DIGITS4(step(2.5f, f)), 11);
    CHECK(DIGITS4(round(native_sqrt(ldexp(f * f, 2)))), 2468);
    CHECK(DIGITS4(select(given, (int4)(0), (int4)(-1, 1, INT_MIN, 0))), 608);
    CHECK(select(1, 2, one) + select(10.0f, 20.0f, one - 1), 12);
    CHECK(DIGITS4(bitselect(given, (int4)(0), (int4)(4))), 1238);
    CHECK(any(given > 7) + 2 * all(given > 7) + 4 * all(given > 4) + 8 * any(one), 5);
    CHECK(DIGITS4(-isless(f, (float4)(3))) + isless(f.x, 3.0f), 1101);
    CHECK(DIGITS2(-isnan((float2)(NAN, one))) + isinf(limits[one - 1]), 11);
    CHECK(DIGITS4(shuffle(given, (uint4)(3, 6, one, 1))), 8766);
    CHECK(DIGITS2(shuffle2(f, f + 4, (uint2)(6, one))), 72);
    CHECK(dot(f, f) + DIGITS3(cross(f.xyz, f.zyx)), 30 - 400 + 80 - 4);
    CHECK(round(100 * (length(f.zw) + distance(f.xy, f.ww + f.xx - (float2)(1, -1)) + fast_length(f.wz))), 1500);
    CHECK(round(DIGITS2(10 * normalize(f.zw * 1e30f))) + round(length(f.zw * 1e-30f) * 1e30f), 73);
    CHECK(DIGITS2(normalize((float2)(0))) + DIGITS2(round(10 * fast_normalize(f.wz))), 86);
    float4 whole;
    CHECK(DIGITS4(4 * fract(f * 0.75f, &whole)), 3210);
    CHECK(DIGITS4(whole), 123);
    CHECK(DIGITS4(convert_int4_rtp(f / 2 - 0.25f)), 1122);
    CHECK(DIGITS4(as_uchar4(0x04030201 * one)) + as_int(1.0f * one) - 0x3f800000, 1234);
    CHECK(as_ulong((uint2)(one, 2)) + upsample((uchar)one, (uchar)2), 8589934593.0 + 258);
    int cells[9] = {0};
    vstore3(given.xyz, 1, cells);
    vstore2((int2)(one, 2), 3, cells + 1);
    CHECK(DIGITS4(vload4(1, cells + 1)) + vload8(0, cells).s3, 7017);

    // Address spaces
    LOCAL int rows[2][SIZE], count, *cursor = rows[1];
    volatile __local float flag;
    int __local after[2] __attribute__((aligned(8)));
    shared_int named[2];
    LOCAL_INT hidden[2];
    SCRATCH(int, made);
    __local int (*grid)[SIZE] = rows, *both[2] = {after, made};
    rows[1][0] = 1, count = 2, flag = 3, after[0] = 4, named[0] = 5, hidden[0] = 6, made[0] = 7;
    set_row(rows[0], 1);
    set_row(grid[0], 8);
    bytes[2] = 9, pairs[0] = (double2)(1, 2), pairs[1].yx = pairs[0];
    CHECK(*cursor + count + flag + first_local(both[0]) + named[0] + hidden[0] + *both[one] + rows[0][3], 36);
    CHECK(bytes[2] * 100 + DIGITS2(pairs[1]), 921);
    __constant int inner[] = {4, 5};
    CHECK(sum(primes, 4 * one) + inner[one] + DIGITS4(corners[one - 1]) + corners[one].w + y0, 9 + 5 + 1234 + 5 + 6);
    CHECK(masks[one - 1] + limits[one] * 2.0, 4294967296.0);

    // C that is not C++
    int class = 1, new = 2, template = 3, and = 4, this = 5;
    CHECK(class + new + template + and + this, 15);
    const float narrowed[] = {one, 0.1};
    CHECK(narrowed[0] + norm((float2)(one, 2)) + atomicAdd(one, 2), 7);
    CHECK(through_void(cells + 3), 5);
    Colour colour = one;
    enum side side = -one;
    colour++;
    CHECK((colour == BLUE) + (side == LEFT), 2);
    r = (Record){one, 2, given.xy};
    CHECK(r.pair.y, 6);
    CHECK(sizeof(Packed) * 1000 + sizeof(PackedMember) * 100 + sizeof(Aligned), 5516);
    for (int i = 0, j = 4; i < j; i++, j--) class += (new++, 2);
    CHECK(class, 5);
}
