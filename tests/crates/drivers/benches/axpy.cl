// The kernel `axpy` as one writes it by hand.
__kernel void axpy(float a, __global const float *x, __global float *y, ulong n) {
    const size_t i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}
