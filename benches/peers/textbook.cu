// The dialect's twelve textbook kernels in plain CUDA: the peer of tests/crates/dialect's benchmark.
//
//   nvcc -O3 -arch=native benches/peers/textbook.cu -o textbook-cuda
//   cargo run --release -p test-dialect --bin textbook -- ./textbook-cuda
//
// Prints each kernel's name, microseconds and checksum.

#include <cfloat>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define TILE 16

__global__ void matmul(int n, const float *a, const float *b, float *c) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int column = blockIdx.x * blockDim.x + x, row = blockIdx.y * blockDim.y + y;
    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void histogram(const unsigned char *data, unsigned count, unsigned *bins) {
    __shared__ unsigned counts[256];
    for (unsigned bin = threadIdx.x; bin < 256; bin += blockDim.x) counts[bin] = 0;
    __syncthreads();
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[data[i]], 1);
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&bins[bin], counts[bin]);
}

// CUDA has no constant pointer as an argument, so the weights go through the read-only cache.
__global__ void convolution(const float *in, float *out, const float *__restrict__ weights, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int j = 0; j < 5; j++) {
        const int row = min(max(y + j - 2, 0), height - 1);
        for (int i = 0; i < 5; i++) sum += weights[j * 5 + i] * in[row * width + min(max(x + i - 2, 0), width - 1)];
    }
    out[y * width + x] = sum;
}

__global__ void nbody(const float4 *old, float4 *next, float4 *velocity, float dt, float softening) {
    extern __shared__ float4 tile[];
    const int i = blockIdx.x * blockDim.x + threadIdx.x, size = blockDim.x;
    const float4 self = old[i];
    float3 a = {0, 0, 0};
    for (int start = 0; start < gridDim.x * blockDim.x; start += size) {
        tile[threadIdx.x] = old[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < size; j++) {
            const float4 other = tile[j];
            const float3 d = {other.x - self.x, other.y - self.y, other.z - self.z};
            const float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + softening);
            const float pull = other.w * inverse * inverse * inverse;
            a.x += d.x * pull, a.y += d.y * pull, a.z += d.z * pull;
        }
        __syncthreads();
    }
    float4 v = velocity[i];
    v.x += dt * a.x, v.y += dt * a.y, v.z += dt * a.z;
    velocity[i] = v;
    next[i] = make_float4(self.x + dt * v.x, self.y + dt * v.y, self.z + dt * v.z, self.w);
}

__global__ void scan(const unsigned *in, unsigned *out) {
    extern __shared__ unsigned tree[];
    const int me = threadIdx.x, n = 2 * blockDim.x, base = blockIdx.x * n;
    tree[2 * me] = in[base + 2 * me];
    tree[2 * me + 1] = in[base + 2 * me + 1];
    int stride = 1;
    for (int active = n >> 1; active > 0; active >>= 1) {
        __syncthreads();
        if (me < active) tree[stride * (2 * me + 2) - 1] += tree[stride * (2 * me + 1) - 1];
        stride <<= 1;
    }
    if (me == 0) tree[n - 1] = 0;
    for (int active = 1; active < n; active <<= 1) {
        stride >>= 1;
        __syncthreads();
        if (me < active) {
            const int left = stride * (2 * me + 1) - 1, right = left + stride;
            const unsigned carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    __syncthreads();
    out[base + 2 * me] = tree[2 * me];
    out[base + 2 * me + 1] = tree[2 * me + 1];
}

__global__ void bitonic(unsigned *keys, unsigned stage, unsigned pass) {
    const unsigned id = blockIdx.x * blockDim.x + threadIdx.x, distance = 1 << (stage - pass);
    const unsigned left = 2 * id - (id & (distance - 1)), right = left + distance;
    const unsigned a = keys[left], b = keys[right];
    const bool ascending = ((id >> stage) & 1) == 0;
    keys[left] = ascending ? min(a, b) : max(a, b);
    keys[right] = ascending ? max(a, b) : min(a, b);
}

__global__ void reduce(const float *values, unsigned count, float *sums) {
    extern __shared__ float partial[];
    const unsigned me = threadIdx.x;
    float sum = 0;
    for (unsigned i = blockIdx.x * blockDim.x + me; i < count; i += gridDim.x * blockDim.x) sum += values[i];
    partial[me] = sum;
    for (unsigned reach = blockDim.x / 2; reach > 0; reach /= 2) {
        __syncthreads();
        if (me < reach) partial[me] += partial[me + reach];
    }
    if (me == 0) sums[blockIdx.x] = partial[0];
}

__global__ void __launch_bounds__(TILE * TILE) transpose(const float *in, float *out, int width, int height) {
    __shared__ float block[TILE][TILE + 1];
    const int tx = threadIdx.x, ty = threadIdx.y, x0 = blockIdx.x * TILE, y0 = blockIdx.y * TILE;
    if (x0 + tx < width && y0 + ty < height) block[ty][tx] = in[(y0 + ty) * width + x0 + tx];
    __syncthreads();
    if (y0 + tx < height && x0 + ty < width) out[(x0 + ty) * height + y0 + tx] = block[tx][ty];
}

__global__ void mandelbrot(int *steps, int side, int limit) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) return;
    const float2 c = {x * (3.0f / side) - 2.0f, y * (3.0f / side) - 1.5f};
    float2 z = {0, 0};
    for (int step = 0; step < limit; step++) {
        z = make_float2(z.x * z.x - z.y * z.y + c.x, 2.0f * z.x * z.y + c.y);
        if (z.x * z.x + z.y * z.y > 4.0f) {
            steps[y * side + x] = step;
            return;
        }
    }
    steps[y * side + x] = limit;
}

__device__ float normal(float x) { return 0.5f * erfcf(-x * 0.70710678f); }

__global__ void black_scholes(const float4 *options, float2 *prices, float rate, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const float4 option = options[i];
    const float spread = option.w * sqrtf(option.z), discounted = option.y * expf(-rate * option.z);
    const float d = logf(option.x / discounted) / spread + 0.5f * spread;
    const float call = option.x * normal(d) - discounted * normal(d - spread);
    prices[i] = make_float2(call, call + discounted - option.x);
}

__constant__ const float sharpening[3][3] = {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}};

__device__ unsigned char to_byte(float x) { return min(__float2uint_rn(x), 255u); }

__global__ void sharpen(const uchar4 *in, uchar4 *out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    float4 sum = {0, 0, 0, 0};
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++) {
            const uchar4 pixel = in[(y + j) * width + x + i];
            const float w = sharpening[j + 1][i + 1];
            sum.x += w * pixel.x, sum.y += w * pixel.y, sum.z += w * pixel.z, sum.w += w * pixel.w;
        }
    out[y * width + x] = make_uchar4(to_byte(sum.x), to_byte(sum.y), to_byte(sum.z), to_byte(sum.w));
}

__global__ void nearest(const float *points, const float *centres, int *classes, int count, int clusters) {
    const int me = blockIdx.x * blockDim.x + threadIdx.x;
    if (me >= count) return;
    float point[8], least = FLT_MAX;
    for (int f = 0; f < 8; f++) point[f] = points[f * count + me];
    int best = -1;
    for (int cluster = 0; cluster < clusters; cluster++) {
        float distance = 0;
        for (int f = 0; f < 8; f++) {
            const float d = point[f] - centres[cluster * 8 + f];
            distance += d * d;
        }
        if (distance < least) best = cluster, least = distance;
    }
    classes[me] = best;
}

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    exit(1);
}

static std::vector<void *> allocations;

// A buffer of `convert(bits)`, for the random bits of test-dialect's `noise`.
template <class Convert> static auto input(unsigned seed, size_t count, Convert convert) {
    std::vector<decltype(convert(0))> values(count);
    const auto stir = [](unsigned x) { return (x ^ x >> 15) * 0x2c1b3c6du; };
    for (size_t i = 0; i < count; i++) {
        const unsigned x = stir(stir(i + seed * 0x9e3779b9u));
        values[i] = convert(x ^ x >> 15);
    }
    decltype(values.data()) buffer;
    check(cudaMalloc(&buffer, count * sizeof *buffer));
    check(cudaMemcpy(buffer, values.data(), count * sizeof *buffer, cudaMemcpyHostToDevice));
    allocations.push_back(buffer);
    return buffer;
}

template <class T> static T *zeros(size_t count) { return input(0, count, [](unsigned) { return T(0); }); }
static unsigned *words(size_t count) { return input(1, count, [](unsigned bits) { return bits; }); }
static unsigned char *bytes(size_t count) { return input(1, count, [](unsigned bits) { return (unsigned char)bits; }); }

static float *fractions(unsigned seed, size_t count, float base = 0) {
    return input(seed, count, [=](unsigned bits) { return (bits >> 24) / 256.0f + base; });
}

// Prints the best of 6 batches of 5 queued runs, and frees the problem's buffers.
template <class T, class Work> static void report(const char *name, const T *result, size_t count, Work work) {
    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    float best = INFINITY;
    for (int batch = 0; batch < 6; batch++) {
        check(cudaEventRecord(start));
        for (int run = 0; run < 5; run++) work();
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        float milliseconds;
        check(cudaEventElapsedTime(&milliseconds, start, stop));
        best = fminf(best, milliseconds * 1000 / 5);
    }
    check(cudaGetLastError());
    std::vector<T> values(count);
    check(cudaMemcpy(values.data(), result, count * sizeof(T), cudaMemcpyDeviceToHost));
    double checksum = 0;
    for (size_t i = 0; i < count; i++) checksum += fabs((double)values[i]) * (i % 7 + 1);
    printf("%s %.2f %.17g\n", name, best, checksum);
    for (void *buffer : allocations) check(cudaFree(buffer));
    allocations.clear();
}

int main() {
    const dim3 square(TILE, TILE), wide(32, 8);
    {
        const int n = 2048;
        float *a = fractions(1, n * n), *b = fractions(2, n * n), *c = zeros<float>(n * n);
        report("matmul", c, n * n, [&] { matmul<<<dim3(n / TILE, n / TILE), square>>>(n, a, b, c); });
    }
    {
        const unsigned n = 1 << 27;
        unsigned char *data = bytes(n);
        unsigned *bins = zeros<unsigned>(256);
        report("histogram", bins, 256, [&] { histogram<<<n / 256 / 256, 256>>>(data, n, bins); });
    }
    {
        const int n = 4096;
        float *in = fractions(1, n * n), *weights = fractions(2, 25), *out = zeros<float>(n * n);
        report("convolution", out, n * n, [&] { convolution<<<dim3(n / 32, n / 8), wide>>>(in, out, weights, n, n); });
    }
    {
        const int n = 1 << 16;
        float *old = fractions(1, 4 * n), *next = zeros<float>(4 * n), *velocity = zeros<float>(4 * n);
        report("nbody", next, 4 * n, [&] {
            nbody<<<n / 128, 128, 128 * sizeof(float4)>>>((float4 *)old, (float4 *)next, (float4 *)velocity, 0.0625f, 0.0625f);
        });
    }
    {
        const int n = 1 << 24;
        unsigned *in = words(n), *out = zeros<unsigned>(n);
        report("scan", out, n, [&] { scan<<<n / 512, 256, 512 * sizeof(unsigned)>>>(in, out); });
    }
    {
        const int stages = 24, n = 1 << stages;
        unsigned *keys = words(n);
        report("bitonic", keys, n, [&] {
            for (int stage = 0; stage < stages; stage++)
                for (int pass = 0; pass <= stage; pass++) bitonic<<<n / 512, 256>>>(keys, stage, pass);
        });
    }
    {
        const int n = 1 << 26, parts = n / 16384;
        float *values = fractions(1, n), *sums = zeros<float>(parts);
        report("reduce", sums, parts, [&] { reduce<<<parts, 256, 256 * sizeof(float)>>>(values, n, sums); });
    }
    {
        const int n = 4096;
        float *in = fractions(1, 2 * n * n), *out = zeros<float>(2 * n * n);
        report("transpose", out, 2 * n * n, [&] { transpose<<<dim3(2 * n / TILE, n / TILE), square>>>(in, out, 2 * n, n); });
    }
    {
        const int n = 4096;
        int *steps = zeros<int>(n * n);
        report("mandelbrot", steps, n * n, [&] { mandelbrot<<<dim3(n / 32, n / 8), wide>>>(steps, n, 256); });
    }
    {
        const int n = 1 << 23;
        float *options = fractions(1, 4 * n, 0.5f), *prices = zeros<float>(2 * n);
        report("black_scholes", prices, 2 * n, [&] {
            black_scholes<<<n / 256, 256>>>((float4 *)options, (float2 *)prices, 0.03125f, n);
        });
    }
    {
        const int n = 3072;
        unsigned char *in = bytes(4 * n * n), *out = zeros<unsigned char>(4 * n * n);
        report("sharpen", out, 4 * n * n, [&] { sharpen<<<dim3(n / 32, n / 8), wide>>>((uchar4 *)in, (uchar4 *)out, n, n); });
    }
    {
        const int n = 1 << 22;
        float *points = fractions(1, 8 * n), *centres = fractions(2, 8 * 32);
        int *classes = zeros<int>(n);
        report("nearest", classes, n, [&] { nearest<<<n / 256, 256>>>(points, centres, classes, n, 32); });
    }
}
