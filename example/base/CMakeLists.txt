cmake_minimum_required(VERSION 3.21)
project(strata CXX)
enable_testing()

option(STRATA_ENABLE_CUDA "Build the CUDA backend" ON)
option(STRATA_ENABLE_HIP "Build the HIP backend for wave32 cards instead" OFF)
option(STRATA_HIP_GFX906 "Build the CUDA backend's sources as HIP, for gfx906" OFF)
option(STRATA_EXPERIMENTAL_SM60 "Support Pascal cards" OFF)

if(STRATA_HIP_GFX906)
  set(STRATA_ENABLE_CUDA ON)
elseif(STRATA_ENABLE_HIP)
  set(STRATA_ENABLE_CUDA OFF)
endif()

include(cmake/toolchain.cmake)
include(cmake/backend.cmake)

strata_library(strata_core
  src/core/expert_cache.cpp
  src/kernels/cuda/iq_kernels.cu
  src/prefill/gemm.cu
  src/prefill/kernels.cu
  src/prefill/prefill.cpp)

add_executable(strata src/generate.cpp)
target_link_libraries(strata PRIVATE strata_core)

# Quantised matrix products. Each type is one explicit instance, in a file of its own.
set(mmq_sources src/prefill/moe_mmq.cu)
set(mmq_types q4_k)
foreach(type IN LISTS mmq_types)
  list(APPEND mmq_sources third_party/ggml-cuda/template-instances/mmq-instance-${type}.cu)
endforeach()
strata_library(strata_mmq ${mmq_sources})
target_include_directories(strata_mmq PRIVATE third_party/ggml-cuda)
if(STRATA_ENABLE_HIP OR STRATA_HIP_GFX906)
  target_compile_definitions(strata_mmq PRIVATE GGML_USE_HIP)
endif()
target_link_libraries(strata_core PRIVATE strata_mmq)
