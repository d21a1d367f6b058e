// OpenCL takes a shift's count modulo the width of the value; C++ leaves a large count undefined.
//
// `a << b` becomes `a << ks_by << b`, which groups as the original does and means the same in `#if`.
// `a <<= b` becomes `a <<= ks::count() = b`.

namespace ks {

enum by { ks_by };

template <class T> struct shifted {
    T value;
};

template <class T> struct counted {
    T count;
};

struct count {
    template <class T> KS_BUILT_IN constexpr counted<T> operator=(T count) const { return {count}; }
};

template <class T> struct count_mask {
    static constexpr int value = sizeof(T) == 8 ? 63 : 31;
};

// A vector's own operators mask their counts.
template <class T, int N> struct count_mask<ks_vector<T, N>> {
    static constexpr int value = -1;
};

#define KS_SHIFT(op)                                                                                   \
    template <class T> KS_BUILT_IN constexpr shifted<T> operator op(T value, by) { return {value}; }   \
    template <class T, class C> KS_BUILT_IN constexpr auto operator op(shifted<T> left, C count) {     \
        return left.value op (count & count_mask<T>::value);                                           \
    }                                                                                                  \
    template <class T, class C> KS_BUILT_IN auto operator op##=(T &&value, counted<C> right) {         \
        return value op##= right.count & (sizeof value == 8 ? 63 : 31);                                \
    }

KS_SHIFT(<<)
KS_SHIFT(>>)

} // namespace ks

using ks::ks_by;
