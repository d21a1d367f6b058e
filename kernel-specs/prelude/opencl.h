// What the dialect adds to OpenCL C.

#ifndef KS_OPENCL
#define KS_OPENCL
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define KS_CONSTANT(type, name) __constant type name = KS_VALUE_##name;

#define KS_OFFSET_OF(type, member) __builtin_offsetof(type, member)

// Moves a buffer's pointer to the start of the view that the launch was given.
#define KS_GLOBAL_VIEW(pointer, bytes) pointer = (__global void *)((__global char *)pointer + bytes)
#define KS_CONSTANT_VIEW(pointer, bytes) pointer = (__constant void *)((__constant char *)pointer + bytes)

// NVIDIA's `mem_fence` reaches no further than the group.
#ifdef cl_nv_pragma_unroll
#define device_fence() __asm__ volatile("membar.gl;" ::: "memory")
#else
#define device_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

// NVIDIA's are calls, which cannot stand in a table.
#ifdef cl_nv_pragma_unroll
#undef INFINITY
#undef NAN
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif

// The strided loop

#define stride_first(n) ((ulong)get_global_id(0))
#define stride_end(n) ((ulong)(n))
#define stride_step() ((ulong)get_global_size(0))

#define for_each(i, n) for (ulong i = get_global_id(0), ks_end_##i = (n); i < ks_end_##i; i += stride_step())
