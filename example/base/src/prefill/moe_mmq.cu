#include <strata/engine.hpp>

#include "mmq.cuh"

namespace strata::prefill {

bool moe_mmq(int expert_type, int tokens, cudaStream_t stream) {
  ggml_backend_cuda_context context{};
  float sum = 0;
  const mmq_args args{&sum, tokens};

  switch (expert_type) {
    case GGML_TYPE_Q4_K:
      mul_mat_q_case<GGML_TYPE_Q4_K>(context, args, stream);
      return true;
    default:
      return false;
  }
}

}  // namespace strata::prefill
