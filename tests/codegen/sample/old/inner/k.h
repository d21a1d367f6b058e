#pragma once
typedef struct { int first, second; } pair;
