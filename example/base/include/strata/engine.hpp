#pragma once

#include <cuda_runtime.h>

namespace strata {

int expert_cache_slots(int free_mib);
void dequantize_iq(int* blocks, cudaStream_t stream);

namespace prefill {

bool run(int tokens, int expert_type, cudaStream_t stream);
bool gemm(int m, int n, int k);
void load_tuning(const char* path, const char* arch);
void rms_norm(float* row, cudaStream_t stream);
bool moe_mmq(int expert_type, int tokens, cudaStream_t stream);

}  // namespace prefill
}  // namespace strata
