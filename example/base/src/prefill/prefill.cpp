#include <strata/engine.hpp>

namespace strata::prefill {

bool run(int tokens, int expert_type, cudaStream_t stream) {
  cudaEvent_t done = nullptr;
  cudaEventCreateWithFlags(&done, cudaEventDisableTiming);

  float row[4] = {1, 2, 3, 4};
  int blocks[4] = {};
  rms_norm(row, stream);
  dequantize_iq(blocks, stream);
  if (!gemm(tokens, 64, 64)) return false;
  if (!moe_mmq(expert_type, tokens, stream)) return false;

  return cudaEventSynchronize(done) == 0;
}

}  // namespace strata::prefill
