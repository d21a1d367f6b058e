// OpenCL C's vector types.
//
// `(float4)(a, b.xy, c)` becomes a constructor's call. `x`, `y`, `z` and `w` are members; any other
// swizzle becomes `lane<i>()`, or `swizzle(lanes)` where it is read and `place(lanes)` where it is written.

namespace ks {

// The swizzles whose lanes depend on the width.
constexpr int lo = -1, hi = -2, even = -3, odd = -4;

template <int... i> struct list {};
template <int n, int... i> struct count_to : count_to<n - 1, n - 1, i...> {};
template <int... i> struct count_to<0, i...> {
    typedef list<i...> type;
};

template <int first, int step, class Indices> struct series;
template <int first, int step, int... i> struct series<first, step, list<i...>> {
    typedef list<(first + step * i)...> type;
};

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;

template <class T> constexpr int lanes_in = 1;
template <class T, int N> constexpr int lanes_in<ks_vector<T, N>> = N;

// The lanes that a swizzle picks from a vector of N.
template <int N, int... i> struct picks {
    static_assert(((i < N) && ...), "this swizzle names a component that the vector does not have");
    typedef list<i...> type;
};
template <int N, int only> struct picks<N, only> {
    static_assert(only < N, "this swizzle names a component that the vector does not have");
    static constexpr int first = only >= 0 ? only : only == hi ? (N + 1) / 2 : only == odd;
    typedef typename series<first, only == even || only == odd ? 2 : 1, typename count_to<only >= 0 ? 1 : (N + 1) / 2>::type>::type type;
};

template <class T, int N> struct members {
    T x, y, z, w, rest[N - 4];
};
template <class T> struct members<T, 2> {
    T x, y;
};
template <class T> struct members<T, 3> {
    T x, y, z, ks_padding;
};
template <class T> struct members<T, 4> {
    T x, y, z, w;
};

template <class T, int N> struct places;

template <class T, class V, int... i> KS_BUILT_IN decltype(auto) place_in(V &vector, list<i...>) {
    if constexpr (sizeof...(i) == 1) return vector.at(i...);
    else return places<T, sizeof...(i)>{{&vector.at(i)...}};
}

} // namespace ks

template <class T, int N> struct alignas(sizeof(T) * (N == 3 ? 4 : N)) ks_vector : ks::members<T, N> {
    ks_vector() = default;

    template <class S, typename ks::only_if<!__is_class(S)>::type = 0>
    KS_BUILT_IN constexpr ks_vector(S all) : ks_vector(T(all), typename ks::count_to<N>::type()) {}

    template <class... S, typename ks::only_if<sizeof...(S) == N && (0 + ... + ks::lanes_in<S>) == N>::type = 0>
    KS_BUILT_IN constexpr ks_vector(S... values) : ks::members<T, N>{T(values)...} {}

    template <class A, class B, class... S,
              typename ks::only_if<sizeof...(S) + 2 != N || (ks::lanes_in<A> + ks::lanes_in<B> + (0 + ... + ks::lanes_in<S>)) != N>::type = 0>
    KS_BUILT_IN ks_vector(A a, B b, S... rest) : ks::members<T, N>{} {
        static_assert(ks::lanes_in<A> + ks::lanes_in<B> + (0 + ... + ks::lanes_in<S>) == N,
                      "this vector literal has the wrong number of components");
        int done = put(put(0, a), b);
        ((done = put(done, rest)), ...);
        (void)done;
    }

    template <class B, typename ks::only_if<ks::same<B, bool>>::type = 0> KS_BUILT_IN explicit operator B() const {
        static_assert(!ks::same<B, bool>, "a vector cannot be a condition, in `?:` either; use `select`, `any` or `all`");
        return false;
    }

    KS_BUILT_IN T &at(int i) { return ((T *)this)[i]; }
    KS_BUILT_IN const T &at(int i) const { return ((const T *)this)[i]; }

    template <int i> KS_BUILT_IN T &lane() { return ks::place_in<T>(*this, typename ks::picks<N, i>::type()); }
    template <int i> KS_BUILT_IN const T &lane() const { return ks::place_in<T>(*this, typename ks::picks<N, i>::type()); }
    template <int... i> KS_BUILT_IN const auto swizzle(ks::list<i...>) const { return gather(typename ks::picks<N, i...>::type()); }
    template <int... i> KS_BUILT_IN decltype(auto) place(ks::list<i...>) { return ks::place_in<T>(*this, typename ks::picks<N, i...>::type()); }

  private:
    template <int... i> KS_BUILT_IN constexpr ks_vector(T all, ks::list<i...>) : ks::members<T, N>{((void)i, all)...} {}

    template <int... i> KS_BUILT_IN auto gather(ks::list<i...>) const {
        const ks_vector whole = *this;
        if constexpr (sizeof...(i) == 1) return whole.at(i...);
        else return ks_vector<T, sizeof...(i)>(whole.at(i)...);
    }

    template <class S> KS_BUILT_IN int put(int start, S part) {
        if constexpr (ks::lanes_in<S> == 1) {
            at(start) = T(part);
        } else {
            static_assert(ks::same<S, ks_vector<T, ks::lanes_in<S>>>, "a vector in a literal must have its element type");
            KS_UNROLL for (int i = 0; i < ks::lanes_in<S>; ++i) at(start + i) = part.at(i);
        }
        return start + ks::lanes_in<S>;
    }
};

namespace ks {

// Lanes of a vector that are being written.
template <class T, int N> struct places {
    T *lanes[N];

    KS_BUILT_IN T &at(int i) const { return *lanes[i]; }
    template <int... i> KS_BUILT_IN decltype(auto) place(list<i...>) const { return place_in<T>(*this, typename picks<N, i...>::type()); }

    KS_BUILT_IN ks_vector<T, N> get() const {
        ks_vector<T, N> value = T(0);
        KS_UNROLL for (int i = 0; i < N; ++i) value.at(i) = at(i);
        return value;
    }

    KS_BUILT_IN ks_vector<T, N> operator=(ks_vector<T, N> value) const {
        KS_UNROLL for (int i = 0; i < N; ++i) at(i) = value.at(i);
        return value;
    }
};

} // namespace ks

// Operators. A scalar on either side is converted to the element type.

#define KS_VECTOR ks_vector<T, N>
#define KS_OPERAND typename ks::given<ks_vector<T, N>>::type
#define KS_FOR_VECTORS template <class T, int N> KS_BUILT_IN
#define KS_LANEWISE(type, value)                                    \
    ks_vector<type, N> result = type(0);                            \
    KS_UNROLL for (int i = 0; i < N; ++i) result.at(i) = (value);   \
    return result;

#define KS_OPERATOR(op, Result, value)                                                              \
    KS_FOR_VECTORS auto operator op(KS_VECTOR a, KS_VECTOR b) { KS_LANEWISE(Result, value) }        \
    KS_FOR_VECTORS auto operator op(KS_VECTOR a, typename ks::given<T>::type b) { return a op KS_VECTOR(b); } \
    KS_FOR_VECTORS auto operator op(typename ks::given<T>::type a, KS_VECTOR b) { return KS_VECTOR(a) op b; }

#define KS_ARITHMETIC(op, right)                                                                 \
    KS_OPERATOR(op, T, a.at(i) op (right))                                                       \
    KS_FOR_VECTORS KS_VECTOR operator op##=(KS_VECTOR &a, KS_OPERAND b) { return a = a op b; }   \
    KS_FOR_VECTORS KS_VECTOR operator op##=(ks::places<T, N> a, KS_OPERAND b) { return a = a.get() op b; }

KS_ARITHMETIC(+, b.at(i))
KS_ARITHMETIC(-, b.at(i))
KS_ARITHMETIC(*, b.at(i))
KS_ARITHMETIC(/, b.at(i))
KS_ARITHMETIC(%, b.at(i))
KS_ARITHMETIC(&, b.at(i))
KS_ARITHMETIC(|, b.at(i))
KS_ARITHMETIC(^, b.at(i))

// A shift's count may be of another type.
#define KS_VECTOR_SHIFT(op)                                                                                \
    template <class T, class C, int N> KS_BUILT_IN auto operator op(KS_VECTOR a, ks_vector<C, N> b) {      \
        KS_LANEWISE(T, a.at(i) op (b.at(i) & (8 * sizeof(T) - 1)))                                         \
    }                                                                                                      \
    KS_FOR_VECTORS auto operator op(KS_VECTOR a, int b) { return a op KS_VECTOR(b); }                      \
    KS_FOR_VECTORS auto operator op(KS_VECTOR a, ks::by) { return ks::shifted<KS_VECTOR>{a}; }             \
    template <class T, int N, class C> KS_BUILT_IN auto operator op##=(KS_VECTOR &a, C b) { return a = a op b; } \
    template <class T, int N, class C> KS_BUILT_IN auto operator op##=(ks::places<T, N> a, C b) { return a = a.get() op b; } \
    template <class T, int N, class C> KS_BUILT_IN auto operator op##=(KS_VECTOR &a, ks::counted<C> b) { return a op##= b.count; } \
    template <class T, int N, class C> KS_BUILT_IN auto operator op##=(ks::places<T, N> a, ks::counted<C> b) { return a op##= b.count; }

KS_VECTOR_SHIFT(<<)
KS_VECTOR_SHIFT(>>)

// True is -1.
#define KS_COMPARISON(op) KS_OPERATOR(op, ks::signed_of<T>, a.at(i) op b.at(i) ? -1 : 0)

KS_COMPARISON(==)
KS_COMPARISON(!=)
KS_COMPARISON(<)
KS_COMPARISON(>)
KS_COMPARISON(<=)
KS_COMPARISON(>=)
KS_COMPARISON(&&)
KS_COMPARISON(||)

KS_FOR_VECTORS auto operator+(KS_VECTOR a) { return a; }
KS_FOR_VECTORS auto operator-(KS_VECTOR a) { KS_LANEWISE(T, -a.at(i)) }
KS_FOR_VECTORS auto operator~(KS_VECTOR a) { KS_LANEWISE(T, ~a.at(i)) }
KS_FOR_VECTORS auto operator!(KS_VECTOR a) { return a == T(0); }

#define KS_STEP(op, by)                                                                     \
    KS_FOR_VECTORS auto operator op(KS_VECTOR &a) { return a += by; }                       \
    KS_FOR_VECTORS auto operator op(KS_VECTOR &a, int) { return (a += by) - by; }           \
    KS_FOR_VECTORS auto operator op(ks::places<T, N> a) { return a += by; }                 \
    KS_FOR_VECTORS auto operator op(ks::places<T, N> a, int) { return (a += by) - by; }

KS_STEP(++, 1)
KS_STEP(--, -1)

// The GPU compilers have types of these names, so ours hide behind macros.

#define KS_VECTORS_OF(T)                  \
    typedef ks_vector<T, 2> ks_##T##2;    \
    typedef ks_vector<T, 3> ks_##T##3;    \
    typedef ks_vector<T, 4> ks_##T##4;    \
    typedef ks_vector<T, 8> ks_##T##8;    \
    typedef ks_vector<T, 16> ks_##T##16;

KS_EACH_INTEGER(KS_VECTORS_OF)
KS_VECTORS_OF(half)
KS_VECTORS_OF(float)
KS_VECTORS_OF(double)

#define char2 ks_char2
#define char3 ks_char3
#define char4 ks_char4
#define char8 ks_char8
#define char16 ks_char16
#define uchar2 ks_uchar2
#define uchar3 ks_uchar3
#define uchar4 ks_uchar4
#define uchar8 ks_uchar8
#define uchar16 ks_uchar16
#define short2 ks_short2
#define short3 ks_short3
#define short4 ks_short4
#define short8 ks_short8
#define short16 ks_short16
#define ushort2 ks_ushort2
#define ushort3 ks_ushort3
#define ushort4 ks_ushort4
#define ushort8 ks_ushort8
#define ushort16 ks_ushort16
#define int2 ks_int2
#define int3 ks_int3
#define int4 ks_int4
#define int8 ks_int8
#define int16 ks_int16
#define uint2 ks_uint2
#define uint3 ks_uint3
#define uint4 ks_uint4
#define uint8 ks_uint8
#define uint16 ks_uint16
#define long2 ks_long2
#define long3 ks_long3
#define long4 ks_long4
#define long8 ks_long8
#define long16 ks_long16
#define ulong2 ks_ulong2
#define ulong3 ks_ulong3
#define ulong4 ks_ulong4
#define ulong8 ks_ulong8
#define ulong16 ks_ulong16
#define half2 ks_half2
#define half3 ks_half3
#define half4 ks_half4
#define half8 ks_half8
#define half16 ks_half16
#define float2 ks_float2
#define float3 ks_float3
#define float4 ks_float4
#define float8 ks_float8
#define float16 ks_float16
#define double2 ks_double2
#define double3 ks_double3
#define double4 ks_double4
#define double8 ks_double8
#define double16 ks_double16
