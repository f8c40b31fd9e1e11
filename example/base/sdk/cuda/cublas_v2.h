// Stands in for cuBLAS.
#pragma once

enum { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_INTERNAL_ERROR };
enum cublasGemmAlgo_t { CUBLAS_GEMM_DEFAULT };

static inline int cublasGemmEx(int, int, int) { return 0; }
static inline int cublasSgemm(int, int, int) { return 0; }
static inline int cublasGemmStridedBatchedEx(int, int, int, int) { return 0; }
