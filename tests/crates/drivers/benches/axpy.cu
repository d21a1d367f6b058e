// The kernel `axpy` as one writes it by hand.
extern "C" __global__ void axpy(float a, const float *x, float *y, unsigned long long n) {
    const unsigned long long i = blockIdx.x * 256ull + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
