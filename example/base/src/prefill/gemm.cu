#include <cublas_v2.h>
#include <libc.h>
#include <strata/engine.hpp>

#include "hipblaslt_tuning.hpp"

namespace strata::prefill {

bool gemm(int m, int n, int k) {
#if defined(STRATA_EXPERIMENTAL_SM60)
  // Pascal has no tensor cores to choose an algorithm for.
  const cublasGemmAlgo_t algorithm = CUBLAS_GEMM_DEFAULT;
  (void)algorithm;
  return cublasSgemm(m, n, k) != CUBLAS_STATUS_INTERNAL_ERROR;
#else
  return cublasGemmEx(m, n, k) == CUBLAS_STATUS_SUCCESS;
#endif
}

void load_tuning(const char* path, const char* arch) {
#if defined(STRATA_USE_HIP)
  char text[256] = {};
  const int file = open(path, 0);
  if (file >= 0) {
    read(file, text, sizeof text - 1);
    close(file);
  }

  TuningTable table;
  switch (table.load(text, arch, 100500)) {
    case TuningTable::accepted:
      dprintf(2, "prefill gemm: hipBLASLt tuning enabled (%s, version %d)\n", arch, table.version);
      break;
    case TuningTable::wrong_arch:
      dprintf(2, "prefill gemm: tuning architecture mismatch: file=%s runtime=%s; using hipBLASEx\n", table.arch, arch);
      break;
    default:
      dprintf(2, "prefill gemm: %s is not a table for this hipBLASLt; using hipBLASEx\n", path);
  }
#else
  dprintf(2, "prefill gemm: this backend does not tune; ignoring %s for %s\n", path, arch);
#endif
}

}  // namespace strata::prefill
