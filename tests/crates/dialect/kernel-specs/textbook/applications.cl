// Small applications, as the benchmark suites write them.

typedef float2 complex_t;

complex_t square(complex_t z)
{
    return (complex_t)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y);
}

// The steps after which each point escapes, or `limit`.
__kernel void mandelbrot(__global int *steps, int side, int limit)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= side || y >= side)
        return;
    const complex_t c = (complex_t)(x, y) * (3.0f / side) - (complex_t)(2.0f, 1.5f);
    complex_t z = 0;
    for (int step = 0; step < limit; step++) {
        z = square(z) + c;
        if (dot(z, z) > 4.0f) {
            steps[y * side + x] = step;
            return;
        }
    }
    steps[y * side + x] = limit;
}

#define NORMAL(x) (0.5f * erfc(-(x) * M_SQRT1_2_F))

// The prices of European calls and puts. An option is its spot, strike, years and volatility.
__kernel void black_scholes(__global const float4 *options, __global float2 *prices, float rate, int count)
{
    const int i = get_global_id(0);
    if (i >= count)
        return;
    const float4 option = options[i];
    const float spread = option.s3 * sqrt(option.s2), discounted = option.s1 * exp(-rate * option.s2);
    const float d = log(option.s0 / discounted) / spread + 0.5f * spread;
    const float call = option.s0 * NORMAL(d) - discounted * NORMAL(d - spread);
    prices[i] = (float2)(call, call + discounted - option.s0);
}

__constant float sharpening[3][3] = {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}};

// Sharpens the inside of an RGBA image.
__kernel void sharpen(__global const uchar4 *in, __global uchar4 *out, int width, int height)
{
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (any(at < 1) || any(at >= (int2)(width, height) - 1))
        return;
    float4 sum = 0.0f;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            sum += sharpening[j + 1][i + 1] * convert_float4(in[(at.y + j) * width + at.x + i]);
    out[at.y * width + at.x] = convert_uchar4_sat_rte(sum);
}

#define FEATURES 8

typedef struct {
    int class;
    float distance;
} Match;

// The assignment step of k-means. The points are stored feature by feature.
__kernel void nearest(__global const float *points, __global const float *centres, __global int *classes,
                      int count, int clusters)
{
    const int this = get_global_id(0);
    if (this >= count)
        return;
    float point[FEATURES];
    for (int f = 0; f < FEATURES; f++)
        point[f] = points[f * count + this];
    Match best = {-1, FLT_MAX};
    for (int class = 0; class < clusters; class++) {
        float distance = 0;
        for (int f = 0; f < FEATURES; f++) {
            const float d = point[f] - centres[class * FEATURES + f];
            distance += d * d;
        }
        if (distance < best.distance)
            best = (Match){class, distance};
    }
    classes[this] = best.class;
}
