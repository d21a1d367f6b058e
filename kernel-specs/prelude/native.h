// The `native_` and `half_` functions: the hardware's approximations on a GPU, and the full
// functions on a CPU.

#define KS_NATIVE(name, parameters, on_gpu, on_cpu)                    \
    KS_BUILT_IN float native_##name parameters { return KS_BY_DEVICE(on_gpu, on_cpu); } \
    KS_BUILT_IN float half_##name parameters { return on_cpu; }                   \
    KS_LIFT(native_##name)                                                        \
    KS_LIFT(half_##name)
#define KS_NATIVE_UNARY(name, on_gpu) KS_NATIVE(name, (float x), on_gpu, name(x))

#ifdef KS_HOST
#define KS_BY_DEVICE(on_gpu, on_cpu) on_cpu
#else
#define KS_BY_DEVICE(on_gpu, on_cpu) on_gpu

KS_BUILT_IN float ks_quick_sqrt(float x) {
#ifdef KS_CUDA
    asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return __builtin_amdgcn_sqrtf(x);
#endif
}
#endif

KS_NATIVE_UNARY(cos, __cosf(x))
KS_NATIVE_UNARY(exp, __expf(x))
KS_NATIVE_UNARY(exp2, exp2(x))
KS_NATIVE_UNARY(exp10, __exp10f(x))
KS_NATIVE_UNARY(log, __logf(x))
KS_NATIVE_UNARY(log2, __log2f(x))
KS_NATIVE_UNARY(log10, __log10f(x))
KS_NATIVE_UNARY(rsqrt, rsqrt(x))
KS_NATIVE_UNARY(sin, __sinf(x))
KS_NATIVE_UNARY(sqrt, ks_quick_sqrt(x))
KS_NATIVE_UNARY(tan, __tanf(x))
KS_NATIVE(recip, (float x), __fdividef(1, x), 1 / x)
KS_NATIVE(divide, (float x, float y), __fdividef(x, y), x / y)
KS_NATIVE(powr, (float x, float y), __powf(x, y), powr(x, y))
