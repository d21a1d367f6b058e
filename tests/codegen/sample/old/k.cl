// Copyright © Müller
#include "inner/k.h"
#if defined(WIDE) && (SIDE << 1) > 0x7
#define TILE(name) \
    __local float name[SIDE]
#endif
__kernel __attribute__((reqd_work_group_size(SIDE, 1, 1))) void k(__global float *p)
{
    TILE(t); /*shared*/
    pair both = {.first = 1, .second = 2};
    t[0] = ((float4)(1, 2, 3, both.second)).wzyx.s0;
    p[0] = t[0];
}
