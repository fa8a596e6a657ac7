// needs: hipblaslt
#include "support/hipblaslt.hpp"

using namespace gfx;

GFX_CHECK("hipblaslt-matmul", "hipBLASLt multiplies f16, bf16 and f32 matrices with every transpose.", "quick") {
    const Hipblaslt hipblaslt;
    for (Type type : {Type::F16, Type::BF16, Type::F32})
        for (const char* transposes : transposes_of(type))
            hipblaslt.matmul_step({{type, type, Type::F32}, transposes, 128, 96, 64, 1, 0, 1, 1}, repeats());
}
