// Kernels with known needs. The one under test stands between two others.
extern "C" __global__ void before(float *x) { x[0] = 1; }

extern "C" __global__ void __launch_bounds__(1024) hungry(float *x, const int *order) {
    __shared__ float tile[1000];
    float kept[200];
#pragma unroll
    for (int i = 0; i < 200; i++) kept[i] = ((volatile float *)x)[i];
    tile[order[0]] = x[threadIdx.x];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 200; i++) ((volatile float *)x)[i] = kept[199 - i] * tile[order[1]];
}

extern "C" __global__ void later(float *x) { x[0] = x[1] * x[2] + x[3]; }
