#include <strata/engine.hpp>

namespace strata::prefill {

__global__ void rms_norm_kernel(float* row) {
  float sum = 0;
  for (int i = 0; i < 4; ++i) sum += row[i] * row[i];
  for (int i = 0; i < 4; ++i) row[i] *= 4 / sum;
}

void rms_norm(float* row, cudaStream_t stream) {
  LAUNCH(rms_norm_kernel, stream, row);
}

}  // namespace strata::prefill
