# Compiles only the HIP half of PyTorch, and joins it to Debian's CPU build of the same source.
cmake_minimum_required(VERSION 3.28)
project(pytorch_hip LANGUAGES CXX HIP)

find_package(Python 3.13 EXACT REQUIRED COMPONENTS Interpreter Development.Module)
find_package(hip REQUIRED)
set(PYTHON_ROOT "" CACHE PATH "Where the Python packages are installed")
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH fetched)
set(torch ${PROJECT_BINARY_DIR}/pytorch)
set(vision ${PROJECT_BINARY_DIR}/vision)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(aten ${torch}/aten/src/ATen)
set(csrc ${torch}/torch/csrc)
set(rocm ${hip_VERSION_MAJOR}.${hip_VERSION_MINOR})

execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/hipify.py ${fetched} ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)

block()
  set(AT_ROCM_ENABLED 1)
  foreach(absent CUDNN CUSPARSELT MAGMA)
    set(AT_${absent}_ENABLED 0)
  endforeach()
  set(C10_HIP_BUILD_SHARED_LIBS ON)
  configure_file(${aten}/cuda/CUDAConfig.h.in ${generated}/ATen/cuda/CUDAConfig.h)
  configure_file(${aten}/hip/HIPConfig.h.in ${generated}/ATen/hip/HIPConfig.h)
  configure_file(${torch}/c10/hip/impl/hip_cmake_macros.h.in ${generated}/c10/hip/impl/hip_cmake_macros.h)
  file(CONFIGURE OUTPUT ${generated}/rocm-core/rocm_version.h CONTENT "#define ROCM_BUILD_INFO \"@hip_VERSION@\"\n")
endblock()

# The source comes first. Of Debian's headers, only those that its build generated are read.
file(GLOB debians LIST_DIRECTORIES true ${fetched}/debs/*/usr/include)
include_directories(SYSTEM
  ${torch} ${torch}/aten/src ${aten}/hip ${csrc} ${csrc}/api/include ${torch}/torch/lib ${torch}/torch/lib/libshm ${generated}
  ${debians} ${fetched}/debs/libtorch-dev/usr/include/kineto ${fetched}/debs/libtorch-dev/usr/include/torch/csrc/api/include)

math(EXPR hip_number "${hip_VERSION_MAJOR} * 100 + ${hip_VERSION_MINOR}")
add_compile_definitions(
  USE_ROCM __HIP_PLATFORM_AMD__=1 CUDA_HAS_FP16=1 __HIP_NO_HALF_OPERATORS__=1 __HIP_NO_HALF_CONVERSIONS__=1
  TORCH_HIP_VERSION=${hip_number} ROCM_VERSION=${hip_number}00 HIPBLAS_V2 HIP_NEW_TYPE_ENUMS CAFFE2_USE_MIOPEN
  THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_HIP AT_PER_OPERATOR_HEADERS FMT_HEADER_ONLY ONNX_ML=1 ONNX_NAMESPACE=onnx
  TORCH_HIP_BUILD_MAIN_LIB NDEBUG
  # As in Debian's build, since they change the layout of classes.
  USE_DISTRIBUTED USE_C10D_GLOO USE_C10D_MPI USE_RPC USE_TENSORPIPE USE_KINETO)
# The host's code only checks arguments and launches. Hidden kernels cannot be mistaken for rocSPARSE's of the same name.
set(flags -std=c++17 -fPIC -w -fvisibility=hidden -fvisibility-inlines-hidden -fclang-abi-compat=17 -fno-strict-aliasing -fno-math-errno)
add_compile_options(${flags})
set(CMAKE_CXX_FLAGS_RELEASE -O1)
set(CMAKE_HIP_FLAGS_RELEASE "")
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(CMAKE_HIP_ARCHITECTURES MATCHES "^gfx8")
  # With later code objects, a function that is not inlined reads gfx8's apertures from address 0xc0.
  list(APPEND flags -mcode-object-version=4)
  add_compile_options($<$<COMPILE_LANGUAGE:HIP>:-mcode-object-version=4>)
endif()

# Much of each file's time goes into the same headers. CMake cannot precompile them for HIP's two sides.
get_directory_property(defines COMPILE_DEFINITIONS)
get_directory_property(includes INCLUDE_DIRECTORIES)
list(TRANSFORM defines PREPEND -D)
list(TRANSFORM includes PREPEND -isystem)
function(precompile name)
  add_custom_command(OUTPUT ${name}.pch DEPENDS common.h VERBATIM
    COMMAND ${CMAKE_HIP_COMPILER} ${ARGN} ${flags} ${defines} ${includes} -fsyntax-only
      -Xclang -emit-pch -Xclang -fno-pch-timestamp -Xclang -o -Xclang ${name}.pch ${PROJECT_SOURCE_DIR}/common.h)
endfunction()
precompile(plain -x c++ -O1)
precompile(host -x hip --offload-arch=${CMAKE_HIP_ARCHITECTURES} --offload-host-only -O1)
precompile(device -x hip --offload-arch=${CMAKE_HIP_ARCHITECTURES} --offload-device-only -O3)
add_custom_target(precompiled DEPENDS plain.pch host.pch device.pch)
# In files, since ccache gives up on these options. It still sees the headers that went in.
file(CONFIGURE OUTPUT plain.cfg CONTENT "-include-pch @PROJECT_BINARY_DIR@/plain.pch")
file(CONFIGURE OUTPUT sides.cfg CONTENT [[
-Xarch_host -O1 -Xarch_host -Wp,-include-pch,@PROJECT_BINARY_DIR@/host.pch
-Xarch_device -O3 -Xarch_device -Wp,-include-pch,@PROJECT_BINARY_DIR@/device.pch
]] @ONLY)
add_compile_options("$<$<COMPILE_LANGUAGE:HIP>:SHELL:--config ${PROJECT_BINARY_DIR}/sides.cfg>")

set(debian ${fetched}/debs/libtorch/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
link_libraries(${debian}/libc10.so.2.6 amdhip64)
add_link_options(-fuse-ld=lld LINKER:--as-needed LINKER:--strip-all)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH $ORIGIN)

function(add_half name)
  add_library(${name} SHARED ${ARGN})
  set_target_properties(${name} PROPERTIES DEFINE_SYMBOL "" LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PRIVATE ${debian}/libtorch_cpu.so.2.6)
  # Python's own symbols come from the interpreter.
  if(NOT name MATCHES python)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
  add_dependencies(${name} precompiled)
  set_property(GLOBAL APPEND PROPERTY compiled ${ARGN})
endfunction()

file(GLOB sources ${torch}/c10/hip/*.cpp ${torch}/c10/hip/impl/*.cpp)
add_half(c10_hip ${sources})
target_compile_definitions(c10_hip PRIVATE C10_HIP_BUILD_MAIN_LIB)

add_half(caffe2_nvrtc ${aten}/hip/nvrtc_stub/ATenNVRTC.cpp)
target_link_libraries(caffe2_nvrtc PRIVATE hiprtc)

set(patterns ${generated}/ATen/Register*CUDA.cpp ${generated}/ATen/Ufunc*.hip)
foreach(directory hip hip/detail hip/impl hip/tunable miopen native/hip native/hip/linalg native/miopen native/cudnn/hip
    native/nested/hip native/sparse/hip native/quantized/hip native/quantized/cudnn/hip native/transformers/hip)
  list(APPEND patterns ${aten}/${directory}/*.hip ${aten}/${directory}/*.cpp)
endforeach()
file(GLOB sources ${patterns})
list(FILTER sources EXCLUDE REGEX "/(ck_[a-z0-9_]+\\.hip|LazyNVRTC\\.cpp|BatchLinearAlgebra\\.cpp)$")
# The one file that calls a kernel by its device. It must know the CPUs of Debian's build, which the precompiled headers do not.
add_library(linalg OBJECT ${aten}/native/hip/linalg/BatchLinearAlgebra.cpp)
target_compile_definitions(linalg PRIVATE HAVE_AVX512_CPU_DEFINITION HAVE_AVX2_CPU_DEFINITION)
set(others
  CudaIPCTypes cuda/comm cuda/memory_snapshot cuda/CUDAPluggableAllocator autograd/functions/comm profiler/stubs/cuda
  jit/codegen/fuser/cuda/fused_kernel jit/passes/frozen_conv_add_relu_fusion_cuda jit/tensorexpr/cuda_codegen
  jit/runtime/register_cuda_ops distributed/c10d/reducer_cuda)
list(TRANSFORM others REPLACE ".+" "${csrc}/\\0.cpp")
add_half(torch_hip ${sources} ${others} absent.cpp)
target_compile_options(torch_hip PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:--config ${PROJECT_BINARY_DIR}/plain.cfg>")
target_link_libraries(torch_hip PRIVATE linalg c10_hip hiprtc hipblas rocblas MIOpen hipsparse hipsolver hipfft roctx64)

# Loaded ahead of Debian's libraries, so these files take the place of their copies there, which know no GPU.
set(sources
  Module Generator Storage StorageMethods StorageSharing tensor/python_tensor dynamo/guards
  cuda/Module cuda/Event cuda/Stream cuda/Graph cuda/MemPool cuda/python_comm cuda/utils cuda/GdsFile
  cuda/shared/cudart cuda/shared/nvtx cuda/shared/cudnn)
list(TRANSFORM sources REPLACE ".+" "${csrc}/\\0.cpp")
add_half(torch_python_hip ${sources} ${aten}/DLConvertor.cpp)
target_include_directories(torch_python_hip SYSTEM PRIVATE ${Python_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/numpy/_core/include)
target_compile_options(torch_python_hip PRIVATE -fvisibility=default)
# pybind11 keeps a registry of types for each compiler, and ours must be that of Debian's GCC.
target_compile_definitions(torch_python_hip PRIVATE THP_BUILD_MAIN_LIB USE_NUMPY USE_C10D
  PYBIND11_COMPILER_TYPE="_gcc" PYBIND11_STDLIB="_libstdcpp" PYBIND11_BUILD_ABI="_cxxabi1019")
set_source_files_properties(${csrc}/cuda/Module.cpp PROPERTIES COMPILE_DEFINITIONS CUDA_ARCH_FLAGS="${CMAKE_HIP_ARCHITECTURES}")
target_link_libraries(torch_python_hip PRIVATE torch_hip c10_hip roctx64 ${debian}/libtorch_python.so.2.6 ${debian}/libshm.so.2.6)

file(GLOB sources ${vision}/torchvision/csrc/ops/hip/*.hip)
add_half(torchvision_hip ${sources})
target_link_libraries(torchvision_hip PRIVATE torch_hip c10_hip)

get_property(compiled GLOBAL PROPERTY compiled)
execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/unreached.py ${fetched}/pytorch ${compiled} ERROR_VARIABLE unreached)
if(unreached)
  message(FATAL_ERROR ${unreached})
endif()

install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/install.py
  ${fetched} ${PROJECT_BINARY_DIR} \$ENV{DESTDIR}${PYTHON_ROOT} ${hip_VERSION})")
