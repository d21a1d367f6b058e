// Convolves an image with a square of weights. RADIUS comes from the build options.
#define SIDE (2 * RADIUS + 1)

__kernel void convolution(__global const float *in, __global float *out, __constant float *weights,
                          int width, int height)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    float sum = 0.0f;
    for (int j = 0; j < SIDE; j++) {
        const int row = clamp(y + j - RADIUS, 0, height - 1);
        for (int i = 0; i < SIDE; i++)
            sum += weights[j * SIDE + i] * in[row * width + clamp(x + i - RADIUS, 0, width - 1)];
    }
    out[y * width + x] = sum;
}
