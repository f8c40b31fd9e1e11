# The sources are written against CUDA. strata_runtime decides what <cuda_runtime.h> and <cublas_v2.h> are.
add_library(strata_runtime INTERFACE)

if(STRATA_HIP_GFX906)
  target_compile_definitions(strata_runtime INTERFACE STRATA_HIP_GFX906)
  target_include_directories(strata_runtime INTERFACE include/strata/platform/hip_compat sdk/rocm)
elseif(STRATA_ENABLE_HIP)
  target_compile_definitions(strata_runtime INTERFACE STRATA_USE_HIP SDK_TARGET_HAS_WMMA)
  target_include_directories(strata_runtime INTERFACE include/strata/hip_compat sdk/rocm)
else()
  target_include_directories(strata_runtime INTERFACE sdk/cuda)
endif()

if(STRATA_EXPERIMENTAL_SM60)
  target_compile_definitions(strata_runtime INTERFACE STRATA_EXPERIMENTAL_SM60)
endif()
