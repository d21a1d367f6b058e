#ifndef PARTICLE_H
#define PARTICLE_H

typedef struct {
    float4 position;
    uchar type;
    double mass;
    int tags[2];
} Particle;

typedef struct Push {
    float step;
    short kind;
} Push;

#endif
