// Stands in for hipBLAS.
#pragma once

enum { HIPBLAS_STATUS_SUCCESS };

static inline int hipblasGemmEx(int, int, int) { return 0; }
static inline int hipblasSgemm(int, int, int) { return 0; }
static inline int hipblasGemmStridedBatchedEx(int, int, int, int) { return 0; }
