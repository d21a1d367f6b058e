// Follows a variant's text, and closes the unnamed namespace that keeps its names apart from those
// of other variants. The build defines:
//   KS_ENTRY          the kernel function
//   KS_CONSTANTS      `KS_SET(index, name)` for each constant
//   KS_SYMBOL         the name of the `HostKernel`
//   KS_VECTOR_SYMBOL  the name of the vectorised copy's runner, if there is such a copy

// The text's macros are still defined here, so every name is a keyword or starts with `ks_`.

#define KS_SET(index, name) name = ks_constant<decltype(name)>(ks_this, index);

#if KS_CHECKED
const ks_checks ks_own_checks = {KS_SITES, KS_PARAM_NAMES, ks_element_sizes(KS_ENTRY)};
#define KS_CHECKS &ks_own_checks
KS_UNCHECKED
#else
#define KS_CHECKS nullptr
// Inlining everything doubles the compile time of a long kernel, and only a vectorised loop needs it.
#if KS_VECTORIZED
__attribute__((__flatten__))
#endif
#endif
void ks_main(const ks_launch *ks_this, const ks_worker *ks_thread, size_t ks_first, size_t ks_last) {
#if KS_OWN_TURNS
    if (ks_has_stacks(ks_thread)) return ks_run_ring(ks_main, ks_this, ks_thread, ks_first, ks_last);
#endif
    KS_CONSTANTS
    ks_run<KS_ENTRY>(ks_this, ks_thread, ks_first, ks_last, KS_ENTRY);
}

} // namespace

// The exported types must not be those of the unnamed namespace, which have no linkage.
extern "C" {
#if KS_VECTORIZED
extern const void *const KS_VECTOR_SYMBOL = (const void *)ks_main;
#else
#ifdef KS_VECTOR_SYMBOL
extern const void *const KS_VECTOR_SYMBOL;
#define KS_VECTOR_COPY &KS_VECTOR_SYMBOL
#else
#define KS_VECTOR_COPY nullptr
#endif

// Mirrors `HostKernel` of src/device/host_abi.rs.
extern const struct ks_kernel {
    const void *ks_portable, *ks_vectorized, *ks_local_bytes, *ks_checked;
    size_t ks_barriers;
} KS_SYMBOL = {(const void *)ks_main, KS_VECTOR_COPY, &ks_local_bytes, KS_CHECKS, KS_BARRIERS + KS_OWN_TURNS};
#endif
}
