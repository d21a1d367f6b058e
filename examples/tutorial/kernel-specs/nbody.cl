// One time step of bodies that all attract each other. A position's `w` is the body's mass.

inline float3 attraction(float4 self, float4 other, float softening)
{
    const float3 d = other.xyz - self.xyz;
    const float inverse = rsqrt(dot(d, d) + softening);
    return d * (other.w * inverse * inverse * inverse);
}

__kernel void nbody(__global const float4 *old, __global float4 *new, __global float4 *velocity,
                    float dt, float softening, __local float4 *tile)
{
    const int i = get_global_id(0), me = get_local_id(0), size = get_local_size(0);
    const float4 self = old[i];

    float3 acceleration = (float3)(0.0f);
    for (int start = 0; start < get_global_size(0); start += size) {
        tile[me] = old[start + me];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++)
            acceleration += attraction(self, tile[j], softening);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    float4 v = velocity[i];
    v.xyz += dt * acceleration;
    velocity[i] = v;
    new[i] = (float4)(self.xyz + dt * v.xyz, self.w);
}
