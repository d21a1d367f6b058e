// `vloadn` and `vstoren`, which need only the alignment of an element.

#define KS_LOAD_AND_STORE(N)                                                                  \
    template <class T> KS_BUILT_IN ks_vector<T, N> vload##N(size_t offset, const T *p) {      \
        ks_vector<T, N> value = T(0);                                                         \
        KS_UNROLL for (int i = 0; i < N; ++i) value.at(i) = p[offset * N + i];                \
        return value;                                                                         \
    }                                                                                         \
    template <class T> KS_BUILT_IN void vstore##N(typename ks::given<ks_vector<T, N>>::type value, size_t offset, T *p) { \
        KS_UNROLL for (int i = 0; i < N; ++i) p[offset * N + i] = value.at(i);                \
    }

KS_LOAD_AND_STORE(2)
KS_LOAD_AND_STORE(3)
KS_LOAD_AND_STORE(4)
KS_LOAD_AND_STORE(8)
KS_LOAD_AND_STORE(16)
