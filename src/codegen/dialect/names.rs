//! The words of OpenCL C and C++.

use super::headers;

/// The keywords of C++ that are ordinary names in OpenCL C.
const CPP_KEYWORDS: &str = "alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t class co_await \
    co_return co_yield compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast explicit \
    export friend mutable namespace new noexcept not not_eq nullptr operator or or_eq protected public \
    reinterpret_cast requires static_assert static_cast template this thread_local throw try typeid typename using \
    virtual wchar_t xor xor_eq";

/// The keywords and type names of OpenCL C that no function below lists.
const OPENCL_WORDS: &str = "asm auto enum struct union typeof true false kernel read_only write_only read_write \
    uniform pipe generic event_t vec_step complex imaginary quad";

const DIALECT_WORDS: &str =
    "for_each stride_first stride_end stride_step device_fence ks barrier printf";

/// Names that the GPU compilers declare with C linkage, beside OpenCL's built-in functions.
const C_FUNCTIONS: &str = "main abort assert clock clock64 cyl_bessel_i0 cyl_bessel_i1 erfcinv erfcx erfinv free j0 j1 \
    jn labs llabs llrint llround lrint lround malloc memcpy memset nearbyint norm norm3d norm4d normcdf normcdfinv \
    rcbrt rhypot rnorm scalbln scalbn sincospi umax umin y0 y1 yn";

/// Whether a list of words, set apart by spaces, holds this one.
pub(super) fn lists(list: &str, word: &str) -> bool {
    !word.is_empty() && list.contains(word) && list.split(' ').any(|listed| listed == word)
}

/// The language that reserves a name, so that an argument or constant may not have it.
pub(crate) fn reserved(name: &str) -> Option<&'static str> {
    if is_cpp_keyword(name) {
        Some("C++")
    } else if lists(DIALECT_WORDS, name) || name.starts_with("KS_") || name.starts_with("ks_") {
        Some("the kernel dialect")
    } else {
        let keyword = is_control(name)
            || is_qualifier(name)
            || lists(OPENCL_WORDS, name)
            || name.starts_with("__");
        let of_type = is_scalar(name)
            || is_vector(name)
            || (name.ends_with("_t") && unsupported(name).is_some());
        (keyword || of_type || is_built_in_macro(name)).then_some("OpenCL")
    }
}

pub(super) fn is_cpp_keyword(word: &str) -> bool {
    lists(CPP_KEYWORDS, word)
}

/// Whether a kernel of this name would collide with a function that a compiler declares.
pub(super) fn is_taken_function(word: &str) -> bool {
    let taken = |word| lists(C_FUNCTIONS, word) || headers::is_built_in_function(word);
    taken(word) || word.strip_suffix('f').is_some_and(taken)
}

pub(super) fn is_built_in_macro(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && (word.starts_with("CLK_") || headers::TYPES.defines(word))
}

/// Whether a statement or an expression starts with this keyword.
pub(super) fn is_control(word: &str) -> bool {
    matches!(
        word,
        "if" | "else" | "for" | "for_each" | "while" | "do" | "switch" | "case" | "default"
    ) || matches!(word, "return" | "goto" | "break" | "continue" | "sizeof")
}

/// Whether this word of a declaration is no part of the type's name.
pub(super) fn is_qualifier(word: &str) -> bool {
    matches!(word, "const" | "volatile" | "static" | "extern" | "register" | "inline" | "typedef")
        || is_restrict(word)
        || super::Space::named(word).is_some()
}

pub(super) fn is_restrict(word: &str) -> bool {
    matches!(word, "restrict" | "__restrict" | "__restrict__")
}

fn is_element(word: &str) -> bool {
    matches!(
        word,
        "char"
            | "uchar"
            | "short"
            | "ushort"
            | "int"
            | "uint"
            | "long"
            | "ulong"
            | "half"
            | "float"
            | "double"
    )
}

pub(super) fn is_scalar(word: &str) -> bool {
    is_element(word)
        || matches!(
            word,
            "void"
                | "bool"
                | "signed"
                | "unsigned"
                | "size_t"
                | "ptrdiff_t"
                | "intptr_t"
                | "uintptr_t"
        )
}

pub(super) fn is_vector(word: &str) -> bool {
    word.strip_suffix("16")
        .or_else(|| word.strip_suffix(['2', '3', '4', '8']))
        .is_some_and(is_element)
}

/// Why the dialect refuses a built-in name of OpenCL C.
pub(super) fn unsupported(word: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with(prefix));
    Some(match word {
        "typeof" | "__typeof__" => "this extension of C is not supported; name the type",
        _ if !word.contains('_') => return None,
        _ if word.starts_with("__builtin_") && word != "__builtin_expect" => {
            "a compiler's own built-ins are not portable; keep them under `#ifdef KS_HOST` or its kin"
        }
        _ if (starts(&["image1d_", "image2d_", "image3d_"]) && word.ends_with("_t"))
            || lists(
                "sampler_t read_imagef read_imagei read_imageui write_imagef write_imagei write_imageui",
                word,
            ) =>
        {
            "images and samplers are not supported; use a buffer"
        }
        _ if starts(&[
            "sub_group_",
            "get_sub_group_",
            "intel_sub_group_",
            "get_num_sub_groups",
            "get_max_sub_group",
        ]) =>
        {
            "sub-groups are not supported; use `warp_shuffle_xor` and its kin under `#ifdef KS_HIP`"
        }
        _ if starts(&["work_group_reduce_", "work_group_scan_"])
            || lists(
                "work_group_all work_group_any work_group_broadcast work_group_barrier",
                word,
            ) =>
        {
            "OpenCL 2.0's group functions are not supported; use `barrier` or the partial `kernelsmith/vector/group`"
        }
        _ if starts(&[
            "atomic_fetch_",
            "atomic_compare_exchange_",
            "atomic_load",
            "atomic_store",
            "atomic_exchange",
        ]) || lists(
            "atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double atomic_flag",
            word,
        ) =>
        {
            "OpenCL 2.0's atomics are not supported; use `atomic_add` and its kin"
        }
        "read_pipe" | "write_pipe" | "reserve_id_t" => "pipes are not supported; use a buffer",
        "enqueue_kernel" | "queue_t" | "ndrange_t" | "clk_event_t" => {
            "a kernel cannot launch kernels"
        }
        "__generic" | "to_global" | "to_local" | "to_private" => {
            "the generic address space is not supported"
        }
        "async_work_group_strided_copy" => "strided copies are not supported; write the loop",
        "vec_step" => "this operator is not supported; write the number",
        "get_work_dim" => "a GPU launch does not record its dimensions; pass them as an argument",
        _ => return None,
    })
}
