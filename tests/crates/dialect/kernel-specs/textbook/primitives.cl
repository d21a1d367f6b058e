// Scan, sort, reduction and transposition, as the textbooks write them.

// The exclusive prefix sums of each block of twice the group's size, by Blelloch's two sweeps.
__kernel void scan(__global const uint *in, __global uint *out, __local uint *tree)
{
    const int me = get_local_id(0), n = 2 * get_local_size(0), base = get_group_id(0) * n;
    tree[2 * me] = in[base + 2 * me];
    tree[2 * me + 1] = in[base + 2 * me + 1];

    int stride = 1;
    for (int active = n >> 1; active > 0; active >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < active)
            tree[stride * (2 * me + 2) - 1] += tree[stride * (2 * me + 1) - 1];
        stride <<= 1;
    }
    if (me == 0)
        tree[n - 1] = 0;
    for (int active = 1; active < n; active <<= 1) {
        stride >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < active) {
            const int left = stride * (2 * me + 1) - 1, right = left + stride;
            const uint carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + 2 * me] = tree[2 * me];
    out[base + 2 * me + 1] = tree[2 * me + 1];
}

// One pass of one stage of a bitonic sort. Each work-item orders one pair.
__kernel void bitonic(__global uint *keys, const uint stage, const uint pass)
{
    const uint id = get_global_id(0), distance = 1 << (stage - pass);
    const uint left = 2 * id - (id & (distance - 1)), right = left + distance;
    const uint a = keys[left], b = keys[right];
    const bool ascending = ((id >> stage) & 1) == 0;
    keys[left] = ascending ? min(a, b) : max(a, b);
    keys[right] = ascending ? max(a, b) : min(a, b);
}

static float strided_sum(__global const float *values, uint count)
{
    float sum = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        sum += values[i];
    return sum;
}

void tree_sum(__local float *partial, uint me)
{
    for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < reach)
            partial[me] += partial[me + reach];
    }
}

// A partial sum for each group.
__kernel void reduce(__global const float *values, uint count, __global float *sums, __local float *partial)
{
    const uint me = get_local_id(0);
    partial[me] = strided_sum(values, count);
    tree_sum(partial, me);
    if (me == 0)
        sums[get_group_id(0)] = partial[0];
}

#define BLOCK 16

__kernel __attribute__((reqd_work_group_size(BLOCK, BLOCK, 1)))
void transpose(__global const float *in, __global float *out, int width, int height)
{
    __local float block[BLOCK][BLOCK + 1];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int x0 = get_group_id(0) * BLOCK, y0 = get_group_id(1) * BLOCK;
    if (x0 + tx < width && y0 + ty < height)
        block[ty][tx] = in[(y0 + ty) * width + x0 + tx];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (y0 + tx < height && x0 + ty < width)
        out[(x0 + ty) * height + y0 + tx] = block[tx][ty];
}
