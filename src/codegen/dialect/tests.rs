use super::*;

fn request<'a>(text: &'a str, entry: &'a str) -> Request<'a> {
    Request { text, entry, constants: &["nx"], groups_per_unit: None }
}

fn translated(text: &str) -> Translation {
    translate(&request(text, "k")).unwrap_or_else(|faults| panic!("{}", faults[0].message))
}

fn header_names(text: &str) -> Vec<&'static str> {
    translated(text).hip.headers.iter().map(|header| header.name).collect()
}

#[test]
fn signatures_follow_the_launch_convention() {
    let text = "kernel __attribute__((reqd_work_group_size(8, 4, 1))) void k(\r\n\
        global const float *x, local int *a, constant int *w, local float b[]) {\r\n}";
    let request = Request { groups_per_unit: Some("3"), ..request(text, "k") };
    let translation = translate(&request).ok().unwrap();
    assert_eq!(
        translation.opencl.text.lines().nth(1).unwrap().replace(BREAK, " "),
        "global const float *x, local int *a, constant int *w, local float b[], const ulong x_offset, \
        const ulong w_offset) { KS_GLOBAL_VIEW(x, x_offset); KS_CONSTANT_VIEW(w, w_offset);"
    );
    assert_eq!(
        translation.hip.text,
        "KS_BEGIN KS_KERNEL void KS_LAUNCH_BOUNDS(32, 3) k(\r\n\
        const float *x, const uint a_offset, const int *restrict w, const uint b_offset) { \
        KS_GROUP_SIZE(8, 4, 1); int *a = (decltype(a))(ks_dynamic_local()); \
        float (*b) = (decltype(b))(ks_dynamic_local() + b_offset);\r\n} KS_END"
    );
    assert_eq!(translation.group.unwrap(), ["8", "4", "1"]);
}

#[test]
fn parameters_are_read_through_typedefs_macros_and_conditions() {
    let text = "#define WIDE 1\n#if WIDE && !defined(NARROW)\n#define REAL double\n#else\n#define REAL float\n#endif\n\
        typedef __global const REAL *input; typedef struct { int a; } Pair;\n\
        __kernel void k(input x, unsigned long int n,\n#ifdef NARROW\nint extra,\n#endif\n__local Pair *pairs) {}";
    let parameters = translated(text).parameters;
    let found: Vec<_> = parameters
        .iter()
        .map(|it| (&*it.name, it.line, it.space, it.is_const, &*it.element))
        .collect();
    let expected = [
        ("x", 7, Space::Global, true, "double"),
        ("n", 7, Space::Private, false, "ulong"),
        ("pairs", 11, Space::Local, false, "Pair"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_kernel_with_a_taken_name_gets_another() {
    for (name, expected) in
        [("dot", "dot_kernel"), ("norm", "norm_kernel"), ("new", "new_kernel"), ("scale", "scale")]
    {
        let text = format!("__kernel void {name}(__global int *p) {{}}");
        let translation = translate(&request(&text, name)).ok().unwrap();
        assert_eq!(translation.entry, expected);
        for rendering in [translation.opencl, translation.hip] {
            assert!(rendering.text.contains(&format!(" {expected}(")), "{}", rendering.text);
        }
    }
}

#[test]
fn barriers_and_atomics_count_where_the_host_can_reach_them() {
    let flags = |body: &str| {
        let translation = translated(&format!(
            "#define SYNC barrier(1)\nvoid wait() {{ SYNC; }}\n\
            __kernel void other(__global int *p) {{ wait(); atomic_inc(p); }}\n\
            __kernel void k(__global int *atoms) {{\n{body}\n}}"
        ));
        (translation.barriers, translation.atomics)
    };
    assert_eq!(flags("atoms[0] = 1;"), (false, false));
    assert_eq!(flags("wait();"), (true, false));
    assert_eq!(flags("other(atoms);"), (true, true));
    assert_eq!(flags("#ifndef KS_HOST\nwait();\n#endif"), (false, false));
    assert_eq!(flags("#ifdef __AVX2__\nwait();\n#endif"), (true, false));
}

#[test]
fn branches_for_back_ends_may_share_a_closing_brace() {
    let text =
        "__kernel void k() {\n#ifdef KS_HOST\nif (1) {\n#else\n__local int a; {\n#endif\n}\n}";
    assert!(translated(text).hip.text.contains("KS_LOCAL(int, a, ); {"));
}

#[test]
fn only_the_headers_in_use_are_named() {
    assert_eq!(header_names("__kernel void k(int a) { a << 2; }"), ["types.h", "gpu.h"]);
    assert_eq!(
        header_names("__kernel void k(float a) { sin(a); }")[2..],
        ["lanes.h", "common.h", "math.h"]
    );
    assert_eq!(
        header_names("__kernel void k(__global half *p) { vload_half(0, p); }")[2..],
        ["half.h"]
    );
    assert_eq!(
        header_names("__kernel void k(__global int *p) { vload2(0, p); }")[2..],
        ["shift.h", "vector.h", "load.h"]
    );
}

#[test]
fn a_pragma_switches_contraction_off() {
    assert!(translated("#pragma OPENCL FP_CONTRACT ON\n__kernel void k() {}").contract);
    assert!(!translated("#pragma OPENCL FP_CONTRACT OFF\n__kernel void k() {}").contract);
}

#[test]
fn reserved_names_say_whose_they_are() {
    let owners = ["class", "float4", "local", "M_PI", "for_each", "length", "in"].map(reserved);
    let opencl = Some("OpenCL");
    assert_eq!(
        owners,
        [Some("C++"), opencl, opencl, opencl, Some("the kernel dialect"), None, None]
    );
}

#[test]
fn damaged_texts_keep_their_lines_or_are_refused() {
    let text = "#define F(a, b) __local a b[2] \\\n ; (a)(1, b##x)\n#define G G F\n#if G > (1 << 2) ? 1 : 0\n#elif defined(G)\n\
        #endif\ntypedef struct { float lo; } __attribute__((packed)) S; typedef enum { A } E;\n\
        __constant int t[] = {1, 'é'}; // \\\n\n static void f(__local int *p, void *q);\n\
        __kernel __attribute__((reqd_work_group_size(1, 2, 3))) void k(__global S *const s, __local float4 v[]) {\n\
        __local int a[2], *b = q; F(float4, c); /* \n */ v->xy.x <<= (int2)(1, 2).s0; S r = (S){.lo = 1}; printf(\"%d\");\n}";
    assert_eq!(translated(text).hip.text.lines().count(), text.lines().count());
    let pieces: Vec<&str> =
        text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let mut state = 1u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    for _ in 0..8 * proptest::test_runner::Config::default().cases {
        let mut damaged = pieces.clone();
        for _ in 0..=random(4) {
            let (at, from) = (random(damaged.len()), random(pieces.len()));
            damaged.splice(at..at + random(2), pieces[from..].iter().copied().take(random(3)));
        }
        let damaged = damaged.concat();
        let lines = |text: &str| text.matches('\n').count();
        match translate(&request(&damaged, "k")) {
            Ok(it) => assert_eq!(
                [lines(&it.opencl.text), lines(&it.hip.text)],
                [lines(&damaged); 2],
                "{damaged}"
            ),
            Err(faults) => assert!(
                !faults.is_empty() && faults.iter().all(|fault| fault.line <= lines(&damaged)),
                "{damaged}"
            ),
        }
    }
}

#[test]
fn deep_nesting_and_exploding_macros_are_no_trouble() {
    let doubling: String = (0..200).map(|i| format!("#define M{} M{i} M{i}\n", i + 1)).collect();
    let (open, close) = ("(".repeat(20_000), ")".repeat(20_000));
    let text = format!(
        "{doubling}#if M200\n#elif {open}1{close}\n#endif\n__kernel void k(float2 v) {{ (M200)(M200); v = {open}v{close}; }}"
    );
    assert!(translated(&text).hip.text.contains(&close));
}
