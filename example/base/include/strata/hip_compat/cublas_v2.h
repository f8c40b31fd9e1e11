// cuBLAS's names for the wave32 HIP backend.
#pragma once

#include <hipblas.h>

#define CUBLAS_STATUS_SUCCESS HIPBLAS_STATUS_SUCCESS
#define cublasGemmEx hipblasGemmEx
