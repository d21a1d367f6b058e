// A file as it was written for a plain OpenCL host, with -D switches.
#include "clamp.h"

#ifndef OFFSET
#define OFFSET 0
#endif

typedef unsigned int pixel;

kernel void brighten(global const pixel *in, global pixel *out, const int pixelCount)
{
    int i = get_global_id(0);
    if (i >= pixelCount) return;
#ifdef INVERT
    out[i] = 255 - clamp_byte(in[i] * GAIN + OFFSET);
#else
    out[i] = clamp_byte(in[i] * GAIN + OFFSET);
#endif
}

__kernel __attribute__((reqd_work_group_size(4, 1, 1)))
void blockSums(__global const pixel *in, __local pixel *scratch, __global pixel *sums)
{
    scratch[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) sums[get_group_id(0)] = scratch[0] + scratch[1] + scratch[2] + scratch[3];
}
