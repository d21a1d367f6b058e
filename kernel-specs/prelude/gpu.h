// The core of the dialect on a GPU, through NVRTC or hipRTC.

#define KS_KERNEL extern "C" __global__
#define KS_FUNCTION KS_BUILT_IN
#define KS_CONSTANT(type, name) static constexpr type name = KS_VALUE_##name;
#define KS_TABLE static __constant__ const
#define restrict __restrict__

#if defined KS_CUDA
#define KS_WARP_SIZE 32
#elif defined __AMDGCN_WAVEFRONT_SIZE
#define KS_WARP_SIZE __AMDGCN_WAVEFRONT_SIZE
#elif defined __GFX8__ || defined __GFX9__
#define KS_WARP_SIZE 64
#else
#define KS_WARP_SIZE 32
#endif

#ifdef KS_CUDA
#define KS_LOCAL(type, name, bounds) __shared__ type name bounds
#define KS_LAUNCH_BOUNDS(...) __launch_bounds__(__VA_ARGS__)
#else
// hipRTC aborts on `T *both[] = {a, b}` if it takes a local address for a constant.
template <class T> KS_BUILT_IN T &ks_at_run_time(T &object) { return object; }
#define KS_LOCAL(type, name, bounds)         \
    __shared__ type ks_local_##name bounds; \
    auto &name = ks_at_run_time(ks_local_##name)

// AMD's second bound counts the waves on each of a multiprocessor's four units.
#define KS_AMD_BOUNDS(threads, groups, ...) \
    __launch_bounds__(threads, (((threads) + KS_WARP_SIZE - 1) / KS_WARP_SIZE * (groups) + 3) / 4)
#define KS_LAUNCH_BOUNDS(...) KS_AMD_BOUNDS(__VA_ARGS__, 1, )
#endif

extern __shared__ __attribute__((aligned(128))) char ks_dynamic_block[];
KS_BUILT_IN char *ks_dynamic_local() { return ks_dynamic_block; }

// Work-item functions

#define KS_PICK(triple, beyond) (dim == 0 ? uint(triple.x) : dim == 1 ? uint(triple.y) : dim == 2 ? uint(triple.z) : beyond)

KS_BUILT_IN size_t get_local_id(uint dim) { return KS_PICK(threadIdx, 0); }
KS_BUILT_IN size_t get_group_id(uint dim) { return KS_PICK(blockIdx, 0); }
KS_BUILT_IN size_t get_local_size(uint dim) { return KS_PICK(blockDim, 1); }
KS_BUILT_IN size_t get_num_groups(uint dim) { return KS_PICK(gridDim, 1); }
KS_BUILT_IN size_t get_global_id(uint dim) { return get_group_id(dim) * get_local_size(dim) + get_local_id(dim); }
KS_BUILT_IN size_t get_global_size(uint dim) { return get_num_groups(dim) * get_local_size(dim); }
KS_BUILT_IN size_t get_global_offset(uint) { return 0; }

namespace ks {

// Lets the compiler fold a group size that the kernel demands.
KS_BUILT_IN void assume_size(uint size, uint id, uint demanded) {
    __builtin_assume(size == demanded);
    __builtin_assume(id < demanded);
}

KS_BUILT_IN void assume_group(uint nx, uint ny, uint nz) {
    assume_size(blockDim.x, threadIdx.x, nx);
    assume_size(blockDim.y, threadIdx.y, ny);
    assume_size(blockDim.z, threadIdx.z, nz);
}

} // namespace ks

// Barriers and fences

#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

KS_BUILT_IN void barrier(uint) { __syncthreads(); }
KS_BUILT_IN void device_fence() { __threadfence(); }

KS_BUILT_IN void mem_fence(uint flags) {
    if (flags & CLK_GLOBAL_MEM_FENCE) __threadfence();
    else __threadfence_block();
}

KS_BUILT_IN void read_mem_fence(uint flags) { mem_fence(flags); }
KS_BUILT_IN void write_mem_fence(uint flags) { mem_fence(flags); }

// The strided loop

KS_BUILT_IN ulong stride_first(ulong) { return get_global_id(0); }
KS_BUILT_IN ulong stride_end(ulong n) { return n; }
KS_BUILT_IN ulong stride_step() { return get_global_size(0); }

#define for_each(i, n) for (ulong i = get_global_id(0), ks_end_##i = (n); i < ks_end_##i; i += stride_step())
