// cuBLAS's names for gfx906.
#pragma once

#include <hipblas.h>

#define CUBLAS_STATUS_SUCCESS HIPBLAS_STATUS_SUCCESS
#define cublasGemmEx hipblasGemmEx
