# Who compiles the .cu files: hipcc's clang where CMAKE_HIP_ARCHITECTURES is given, else the C++ compiler.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_HIP_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(CMAKE_HIP_ARCHITECTURES)
  include(cmake/hipcc.cmake)
  enable_language(HIP)
  add_link_options($<$<LINK_LANGUAGE:HIP>:-fuse-ld=lld>)
endif()

# No system headers: builds are quick, and go the same way whichever GPU toolkits are installed.
add_compile_options(-nostdinc)
include_directories(include sdk/libc)

function(strata_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC strata_runtime)

  set(kernels ${ARGN})
  list(FILTER kernels INCLUDE REGEX "\\.cu$")
  if(CMAKE_HIP_ARCHITECTURES)
    set_source_files_properties(${kernels} PROPERTIES LANGUAGE HIP)
  elseif(STRATA_ENABLE_HIP OR STRATA_HIP_GFX906)
    set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX COMPILE_DEFINITIONS __HIPCC__)
  else()
    set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()
