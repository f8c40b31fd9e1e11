// Stands in for CUDA's runtime. A kernel is an ordinary function here.
#pragma once

#define __global__
#define __shared__
#define LAUNCH(kernel, stream, ...) ((void)(stream), kernel(__VA_ARGS__))

struct alignas(16) int4 { int x, y, z, w; };
typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;

enum { cudaEventDefault, cudaEventBlockingSync, cudaEventDisableTiming };
enum { cudaDevAttrIntegrated, cudaDevAttrWarpSize };

static inline int cudaEventCreateWithFlags(cudaEvent_t*, unsigned) { return 0; }
static inline int cudaEventSynchronize(cudaEvent_t) { return 0; }
static inline int cudaStreamSynchronize(cudaStream_t) { return 0; }
static inline int cudaDeviceGetAttribute(int* value, int, int) { return *value = 0; }
