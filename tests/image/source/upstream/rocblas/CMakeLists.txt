cmake_minimum_required(VERSION 3.16)
project(rocblas CXX)

# Reading an option is what makes CMake count it as used.
message(STATUS "${ROCM_PATH} ${RUN_HEADER_TESTING} ${Tensile_ARCHITECTURE} ${Tensile_COMPILER} ${Tensile_CODE_OBJECT_VERSION}")

file(GLOB sources library/src/*.cpp library/src/blas_ex/*.cpp)
add_library(rocblas SHARED ${sources})
set_target_properties(rocblas PROPERTIES SOVERSION 0)
# HIP's CMake package of that time.
set(AMDGPU_TARGETS gfx900 CACHE STRING "")
target_compile_options(rocblas PRIVATE --offload-arch=${AMDGPU_TARGETS})
target_link_options(rocblas PRIVATE --offload-arch=${AMDGPU_TARGETS})
install(TARGETS rocblas)

if(BUILD_WITH_TENSILE)
  file(GLOB logic RELATIVE ${PROJECT_SOURCE_DIR}/library/src/blas3/Tensile/Logic/${Tensile_LOGIC}
       library/src/blas3/Tensile/Logic/${Tensile_LOGIC}/*)
  target_compile_definitions(rocblas PRIVATE "LOGIC=\"$<JOIN:${logic},+>\"")
  include(${Tensile_TEST_LOCAL_PATH}/Tensile.cmake)
endif()
if(BUILD_WITH_TENSILE_HOST)
  target_compile_definitions(rocblas PRIVATE USE_TENSILE_HOST)
  # Tensile of that time makes source kernels for other targets too.
  tensile_library(${Tensile_ARCHITECTURE})
  tensile_library(gfx906)
endif()
