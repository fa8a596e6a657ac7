// Every system header that MIOpen's embedded kernel sources include. The image keeps these and what they lead to.
#define USE_PROF_API 1  // MIOpen 6.4 passes it, and HIP then includes more
#include <hip/hip_runtime.h>

#include <cstdint>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <initializer_list>
#include <limits>
#include <rocrand/rocrand_xorwow.h>
#include <type_traits>
#include <utility>
