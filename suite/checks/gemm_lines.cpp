// needs: rocblas
#include <algorithm>
#include <sstream>

#include "support/rocblas.hpp"

using namespace gfx;

GFX_CHECK("rocblas-lines", "rocBLAS is right on each matrix product of the log given with --rocblas-lines.",
          "input=product deadline=3600") {
    if (settings("product").empty()) skipped("no products were given");
    const Rocblas rocblas;
    // src/gfxforge/inputs/products.py writes them.
    for (const std::string& row : settings("product")) {
        std::istringstream words(row);
        std::string input, output, compute, transposes;
        words >> input >> output >> compute >> transposes;
        Gemm gemm = {{type_named(input), type_named(output), type_named(compute)}, transposes.c_str(), 0, 0, 0};
        words >> gemm.m >> gemm.n >> gemm.k >> gemm.batch >> gemm.alpha >> gemm.beta >> gemm.lda >> gemm.ldb >> gemm.ldc;
        gemm.may_refuse = true;
        step(gemm.label(), [&] {
            const double elements = static_cast<double>(gemm.a().stride + gemm.b().stride + gemm.c().stride) * gemm.batch;
            const auto count = static_cast<std::size_t>(std::min(elements, 1e15));
            // The host holds two sets of data, as doubles.
            require_memory(count * size_of(gemm.types.output), 64 * count * parts_of(gemm.types.output));
            verify_gemm(gemm, [&](const Gemm& given, const Buffer& a, const Buffer& b, Buffer& c) { rocblas.gemm(given, a, b, c); });
        });
    }
}
