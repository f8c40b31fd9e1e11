// Stands in for HIP's runtime header.
#pragma once

struct alignas(16) int4 { int x, y, z, w; };
typedef struct ihipStream_t* hipStream_t;
typedef struct ihipEvent_t* hipEvent_t;

enum { hipEventDefault, hipEventBlockingSync, hipEventDisableTiming };
enum { hipDeviceAttributeIntegrated, hipDeviceAttributeWarpSize };

static inline int hipEventCreateWithFlags(hipEvent_t*, unsigned) { return 0; }
static inline int hipEventSynchronize(hipEvent_t) { return 0; }
static inline int hipStreamSynchronize(hipStream_t) { return 0; }
static inline int hipDeviceGetAttribute(int* value, int, int) { return *value = 0; }

#if defined(__HIP__)
// A HIP compiler: kernels become device code, and the real runtime library launches them.
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define LAUNCH(kernel, stream, ...) kernel<<<dim3{1, 1, 1}, dim3{64, 1, 1}, 0, stream>>>(__VA_ARGS__)

struct dim3 { unsigned x, y, z; };
extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 block, __SIZE_TYPE__ shared, hipStream_t);
extern "C" int hipLaunchKernel(const void*, dim3 grid, dim3 block, void** arguments, __SIZE_TYPE__ shared, hipStream_t);
#else
// A plain C++ compiler: a kernel is an ordinary function.
#define __global__
#define __shared__ static
#define LAUNCH(kernel, stream, ...) ((void)(stream), kernel(__VA_ARGS__))

// The host's assembler knows this instruction, as one that does nothing, only if the card would know it.
#if defined(SDK_TARGET_HAS_WMMA)
asm(".macro v_wmma_f32_16x16x16_bf16 operands:vararg\n.endm");
#endif
#endif
