// needs: rocblas
#define ROCBLAS_BETA_FEATURES_API
#define ROCBLAS_NO_DEPRECATED_WARNINGS
#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

#include "support/rocblas.hpp"
#include "support/scalar.hpp"

using namespace gfx;

#if ROCBLAS_VERSION_MAJOR >= 3
namespace {

const int widest_gap = 64;

struct Product {
    const Rocblas& rocblas;
    const Gemm& gemm;
    Batch batch;
    const Buffer &a, &b, &c;
    const Buffer to_a = pointers_into(a, gemm.a().stride, gemm.batch), to_b = pointers_into(b, gemm.b().stride, gemm.batch);
    const Buffer to_c = pointers_into(c, gemm.c().stride, gemm.batch);

    // Both functions of each pair start with the same arguments.
    template <typename Strided, typename Listed, typename... Rest>
    rocblas_status call(Strided strided, Listed listed, Rest... rest) const {
        const rocblas_datatype in = datatype_of(gemm.types.input), out = datatype_of(gemm.types.output);
        const rocblas_datatype compute = datatype_of(gemm.types.compute);
        const rocblas_operation op_a = operation_of(gemm.transposes[0]), op_b = operation_of(gemm.transposes[1]);
        const Scalar alpha(gemm.types.compute, gemm.alpha), beta(gemm.types.compute, gemm.beta);
        const Gemm::Matrix of_a = gemm.a(), of_b = gemm.b(), of_c = gemm.c();
        if (batch == Batch::Strided)
            return strided(rocblas, op_a, op_b, gemm.m, gemm.n, gemm.k, alpha.as(), a.data(), in, of_a.leading, of_a.stride, b.data(), in,
                           of_b.leading, of_b.stride, beta.as(), c.data(), out, of_c.leading, of_c.stride, c.data(), out, of_c.leading,
                           of_c.stride, gemm.batch, compute, rocblas_gemm_algo_solution_index, rest...);
        return listed(rocblas, op_a, op_b, gemm.m, gemm.n, gemm.k, alpha.as(), to_a.data(), in, of_a.leading, to_b.data(), in, of_b.leading,
                      beta.as(), to_c.data(), out, of_c.leading, to_c.data(), out, of_c.leading, gemm.batch, compute,
                      rocblas_gemm_algo_solution_index, rest...);
    }

    std::vector<int> solutions() const {
        const auto list = [&](int* into, int* count) {
            require_rocblas(call(rocblas_gemm_strided_batched_ex_get_solutions, rocblas_gemm_batched_ex_get_solutions, 0U, into, count),
                            "the listing of solutions");
        };
        int count = 0;
        list(nullptr, &count);
        std::vector<int> indices(count);
        if (count > 0) list(indices.data(), &count);
        return indices;
    }

    rocblas_status by_index(int index, std::uint32_t flags = 0) const {
        return call(rocblas_gemm_strided_batched_ex, rocblas_gemm_batched_ex, index, flags);
    }

    bool needs_workspace(int index) const {
        std::size_t bytes = 0;
        require_rocblas(rocblas_start_device_memory_size_query(rocblas), "the query of the workspace");
        by_index(index);
        require_rocblas(rocblas_stop_device_memory_size_query(rocblas, &bytes), "the query of the workspace");
        return bytes > 0;
    }
};

struct Sizes {
    int m, n, k, pad;
};

// Each solution gets the first that it takes. Many want multiples of some size, a whole tile, or a long sum to split.
const Sizes all_sizes[] = {{131, 67, 37, 1}, {136, 72, 72, 0},   {264, 264, 160, 0}, {256, 256, 1024, 0},
                           {1, 1, 65, 0},    {131, 67, 1027, 1}, {67, 1, 15363, 1},  {64, 1, 15360, 0}};

// Calls `ask` with a product of each type, form and size. Its operands are only good for questions.
void for_each_kind(const Rocblas& rocblas, const std::function<void(const Product&)>& ask) {
    const Buffer some(Type::F32, 1);
    for (const Precision& types : gemm_precisions())
        for (const char* transposes : transposes_of(types.input))
            for (const Batch batch : {Batch::Strided, Batch::Listed})
                for (const Sizes& sizes : all_sizes) {
                    const Gemm gemm = {types, transposes, sizes.m, sizes.n, sizes.k, sizes.pad + 1, sizes.pad, 2, -1};
                    ask({rocblas, gemm, batch, some, some, some});
                }
}

// No list has the solutions that no tuned size leads to. They lie near the others, and answer to their index.
std::set<int> unlisted_indices(const Rocblas& rocblas) {
    std::set<int> listed, near;
    for_each_kind(rocblas, [&](const Product& asking) {
        for (const int index : asking.solutions()) listed.insert(index);
    });
    for (const int index : listed)
        for (int other = std::max(index - widest_gap, 1); other <= index + widest_gap; ++other)
            if (listed.count(other) == 0) near.insert(other);
    return near;
}

void try_solutions(const Rocblas& rocblas) {
    const std::set<int> unlisted = unlisted_indices(rocblas);
    std::set<std::tuple<std::string, Batch, int, bool>> tried;
    for_each_kind(rocblas, [&](const Product& asking) {
        const Gemm& gemm = asking.gemm;
        std::vector<int> indices = asking.solutions();
        std::copy_if(unlisted.begin(), unlisted.end(), std::back_inserter(indices),
                     [&](int index) { return asking.by_index(index, rocblas_gemm_flags_check_solution_index) == rocblas_status_success; });
        const std::string kind =
            format("%s %s %s %s", name_of(gemm.types.input), name_of(gemm.types.output), name_of(gemm.types.compute), gemm.transposes);
        for (const int index : indices) {
            // A split sum is added up by one kernel for odd lengths and another for even ones.
            if (!tried.emplace(kind, asking.batch, index, gemm.m % 2 == 0 && asking.needs_workspace(index)).second) continue;
            const GemmCall call = [&](const Gemm&, const Buffer& a, const Buffer& b, Buffer& c) {
                const Product product{rocblas, gemm, asking.batch, a, b, c};
                require_rocblas(product.by_index(index), "rocBLAS's gemm_ex");
                synchronize();
            };
            step(format("%s%s %s %d", gemm.label().c_str(), asking.batch == Batch::Listed ? " listed" : "",
                        unlisted.count(index) > 0 ? "untuned solution" : "solution", index),
                 [&] { verify_gemm(gemm, call); });
        }
    });
}

}  // namespace
#endif

GFX_CHECK("gemm-solutions", "Every one of Tensile's solutions is right, at ragged sizes where it takes them.", "upstream deadline=3600") {
#if ROCBLAS_VERSION_MAJOR >= 3
    // Otherwise it loads only the files that it would choose from.
    rocblas_initialize();
    try_solutions(Rocblas());
#else
    inapplicable("rocBLAS lists its solutions from ROCm 5.6");
#endif
}
