#include <strata/engine.hpp>

// A HIP compiler takes no alignas after __shared__.
#if defined(__HIPCC__)
#define STRATA_SHARED_ALIGN16_U32 __shared__ unsigned
#else
#define STRATA_SHARED_ALIGN16_U32 __shared__ alignas(16) unsigned
#endif

namespace strata {

__global__ void dequantize_iq_kernel(int* blocks) {
  STRATA_SHARED_ALIGN16_U32 codebook[4];
  for (int i = 0; i < 4; ++i) codebook[i] = 2 * i + 1;
  for (int i = 0; i < 4; ++i) blocks[i] = codebook[blocks[i] & 3];
}

void dequantize_iq(int* blocks, cudaStream_t stream) {
  LAUNCH(dequantize_iq_kernel, stream, blocks);
}

}  // namespace strata
