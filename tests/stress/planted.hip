// Writes one element past `x`, and lets two warps write the same local memory.
extern "C" __global__ void planted(unsigned *x, unsigned long long n) {
    __shared__ volatile unsigned shared;
    shared = threadIdx.x;
    if (threadIdx.x == 0) x[n] = shared;
}
