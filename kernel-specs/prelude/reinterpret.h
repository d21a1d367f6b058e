// `as_float`, `as_int4` and their kin.

#define KS_AS_VECTOR(name, T, N) \
    template <class S, int n = N> KS_BUILT_IN ks_vector<T, n> name##N(S x) { return ks::bit_cast<ks_vector<T, n>>(x); }

#define KS_AS(T, ...)                                                      \
    template <class S> KS_BUILT_IN T as_##T(S x) { return ks::bit_cast<T>(x); } \
    KS_AS_VECTOR(as_##T, T, 2) KS_AS_VECTOR(as_##T, T, 3) KS_AS_VECTOR(as_##T, T, 4) KS_AS_VECTOR(as_##T, T, 8) KS_AS_VECTOR(as_##T, T, 16)

KS_EACH_INTEGER(KS_AS)
KS_EACH_REAL(KS_AS)
