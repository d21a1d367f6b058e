// Extends a built-in function of scalars to vectors.
//
// The built-in functions live in the namespace `ks`, behind macros of their names, because the GPU
// compilers declare many of these names with other meanings. Each has OpenCL's own overloads for
// scalars, so a call resolves as it does there.

namespace ks {

// The first vector among some types.
template <class... A> struct shape {};
template <class S, class... A> struct shape<S, A...> : shape<A...> {};
template <class T, int N, class... A> struct shape<ks_vector<T, N>, A...> {
    typedef T element;
    static constexpr int lanes = N;
};

// One lane of an argument. A scalar stands for a vector of T.
template <class T, int N, class S> KS_BUILT_IN T lane(S scalar, int) { return scalar; }
template <class T, int N, class E> KS_BUILT_IN E lane(ks_vector<E, N> &vector, int i) { return vector.at(i); }
template <class T, int N, class E> KS_BUILT_IN E *lane(ks_vector<E, N> *vector, int i) { return &vector->at(i); }

} // namespace ks

// Gives each lane `value`, in which `it` is the scalar function's result.
#define KS_LIFT_AS(name, type, value)                                                            \
    template <class... A, class T = typename ks::shape<A...>::element, int N = ks::shape<A...>::lanes> \
    KS_BUILT_IN auto name(A... a) {                                                              \
        typedef decltype(name(ks::lane<T, N>(a, 0)...)) R;                                       \
        ks_vector<type, N> result = 0;                                                           \
        KS_UNROLL for (int i = 0; i < N; ++i) {                                                  \
            const R it = name(ks::lane<T, N>(a, i)...);                                          \
            result.at(i) = value;                                                                \
        }                                                                                        \
        return result;                                                                           \
    }

#define KS_LIFT(name) KS_LIFT_AS(name, R, it)
