# CMake refuses hipcc as a compiler, so ask hipcc which clang it drives.
find_program(HIPCC hipcc REQUIRED)
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env HIPCC_VERBOSE=1 ${HIPCC} --offload-arch=gfx906 --version
  OUTPUT_VARIABLE hipcc_output ERROR_VARIABLE hipcc_output)
if(NOT hipcc_output MATCHES "hipcc-cmd: \"?([^ \"]+)")
  message(FATAL_ERROR "${HIPCC} did not name its compiler:\n${hipcc_output}")
endif()

# Started from its real folder, clang finds the lld of its own version.
file(REAL_PATH "${CMAKE_MATCH_1}" clang)
cmake_path(REPLACE_FILENAME clang clang++ OUTPUT_VARIABLE CMAKE_HIP_COMPILER)

file(REAL_PATH "${HIPCC}" rocm)
cmake_path(GET rocm PARENT_PATH rocm)
cmake_path(GET rocm PARENT_PATH rocm)

# The kernels use nothing from ROCm's headers or device libraries, which take seconds for each file.
set(CMAKE_HIP_FLAGS_INIT "--rocm-path=${rocm} -nogpuinc -nogpulib -Qunused-arguments")

# Debian keeps ROCm's CMake packages in the multiarch folder, where older CMakes don't look for HIP.
set(packages "${rocm}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake")
if(EXISTS "${packages}/hip-lang")
  set(rocm "${CMAKE_BINARY_DIR}/rocm")
  file(CONFIGURE OUTPUT "${rocm}/lib/cmake/hip-lang/hip-lang-config.cmake" CONTENT [[
list(APPEND CMAKE_PREFIX_PATH "@packages@")
include("@packages@/hip-lang/hip-lang-config.cmake")
]] @ONLY)
endif()
set(CMAKE_HIP_COMPILER_ROCM_ROOT "${rocm}")
