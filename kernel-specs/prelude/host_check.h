// Checked mode. The compiler's sanitizers call these functions, which ask the runtime. It does not
// return from a request that it refuses.

// These mirror src/device/host_abi.rs.
enum ks_request_kind : size_t { KS_READ, KS_WRITE, KS_USE_LOCAL, KS_BAD_INDEX, KS_ZERO_DIVISOR };

struct ks_request {
    ks_request_kind kind;
    size_t value, bytes;
    const char *name;
    const void *frame;
    ks_triple global_id;
};

struct ks_checks {
    const void *sites;
    const char *param_names;
    const size_t *element_sizes;
};

// The build adds the table to the assembly, and the linker marks the ends of the program's image.
extern "C" {
extern const char KS_SITES[] __attribute__((visibility("hidden")));
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _end[];
}

template <class T> constexpr size_t ks_element_size = 0;
template <class T> constexpr size_t ks_element_size<T *> = sizeof(T);
template <> constexpr size_t ks_element_size<void *> = 1;
template <> constexpr size_t ks_element_size<const void *> = 1;
template <class... Args> constexpr size_t ks_size_list[] = {ks_element_size<Args>..., 0};
template <class... Args> constexpr const size_t *ks_element_sizes(void (*)(Args...)) {
    return ks_size_list<Args...>;
}

KS_UNCHECKED static size_t ks_ask(ks_request_kind kind, size_t value, size_t bytes, const char *name) {
    // Tables, strings and constants lie in the image. Before a launch, only offsets are set up.
    const bool in_image = value >= (size_t)__ehdr_start && value < (size_t)_end;
    if ((kind == KS_READ && in_image) || !ks_self) return value;
    ks_request request = {kind, value, bytes, name, __builtin_frame_address(0), ks_global_id};
    ks_self->suspend(ks_self->context, KS_AT_CHECK, &request);
    return request.value;
}

#define KS_LOCAL_ADDRESS(type, name) ks_ask(KS_USE_LOCAL, ks_slot<__COUNTER__, type>::offset, sizeof(type), #name)

// The build renames the sanitizers' calls, so that they cannot meet a real sanitizer's library.
#define KS_HANDLER(result, name, params)                                        \
    KS_UNCHECKED __attribute__((used)) static result name params __asm__(#name); \
    KS_UNCHECKED static result name params

#define KS_ACCESS_HANDLERS(size)                                                                 \
    KS_HANDLER(void, ks_asan_load##size##_noabort, (size_t at)) { ks_ask(KS_READ, at, size, ""); } \
    KS_HANDLER(void, ks_asan_store##size##_noabort, (size_t at)) { ks_ask(KS_WRITE, at, size, ""); }

KS_ACCESS_HANDLERS(1)
KS_ACCESS_HANDLERS(2)
KS_ACCESS_HANDLERS(4)
KS_ACCESS_HANDLERS(8)
KS_ACCESS_HANDLERS(16)
KS_HANDLER(void, ks_asan_loadN_noabort, (size_t at, size_t bytes)) { ks_ask(KS_READ, at, bytes, ""); }
KS_HANDLER(void, ks_asan_storeN_noabort, (size_t at, size_t bytes)) { ks_ask(KS_WRITE, at, bytes, ""); }
KS_HANDLER(void, ks_asan_handle_no_return, ()) {}
KS_HANDLER(void, ks_asan_before_dynamic_init, (const char *)) {}
KS_HANDLER(void, ks_asan_after_dynamic_init, ()) {}

KS_HANDLER(void *, ks_asan_memmove, (void *to, const void *from, size_t bytes)) {
    ks_ask(KS_READ, (size_t)from, bytes, "");
    ks_ask(KS_WRITE, (size_t)to, bytes, "");
    return __builtin_memmove(to, from, bytes);
}

KS_HANDLER(void *, ks_asan_memcpy, (void *to, const void *from, size_t bytes)) {
    return ks_asan_memmove(to, from, bytes);
}

KS_HANDLER(void *, ks_asan_memset, (void *to, int byte, size_t bytes)) {
    ks_ask(KS_WRITE, (size_t)to, bytes, "");
    return __builtin_memset(to, byte, bytes);
}

// GCC leaves this one to the sanitizer's library.
#define __builtin_memcpy ks_asan_memcpy

// What both compilers tell about a type, and about an index that is out of bounds.
struct ks_type {
    unsigned short kind, log_bits_and_sign;
    char name[1];
};

struct ks_subscript {
    const char *file;
    uint line, column;
    const ks_type *array, *index;
};

KS_HANDLER(void, ks_ubsan_handle_out_of_bounds, (const ks_subscript *subscript, size_t index)) {
    const uint bits = 1u << (subscript->index->log_bits_and_sign >> 1);
    const uint spare = subscript->index->log_bits_and_sign & 1 && bits < 64 ? 64 - bits : 0;
    ks_ask(KS_BAD_INDEX, (long)(index << spare) >> spare, 0, subscript->array->name);
}

KS_HANDLER(void, ks_ubsan_handle_divrem_overflow, (const void *, size_t, size_t)) {
    ks_ask(KS_ZERO_DIVISOR, 0, 0, "");
}
