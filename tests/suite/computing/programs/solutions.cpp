// solutions s|d|hs TRANSPOSES M N K [INDEX]...
// Runs rocBLAS's solutions one by one, by default all that it offers, on small integers, whose sums must be exact.
// Index 0 is the library's own choice. The types hs are f16 for the operands and f32 for the result.
// Prints a verdict and the last Tensile product for each. It reads that from GFXFORGE_LAUNCH_LOG.
// With REFILL set, each call gets new operands in the same memory, and a workspace that is full of NaNs.
#define ROCBLAS_BETA_FEATURES_API
#define ROCBLAS_NO_DEPRECATED_WARNINGS
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace {

std::string last_kernel() {
    std::ifstream log(std::getenv("GFXFORGE_LAUNCH_LOG"));
    std::string last;
    for (std::string line; std::getline(log, line);)
        if (line.find("_MT") < line.find(' ')) last = line.substr(0, line.find(' '));
    return last;
}

template <typename Element>
Element* allocate(int count) {
    Element* values = nullptr;
    if (hipMallocManaged(reinterpret_cast<void**>(&values), count * sizeof(Element)) != hipSuccess) std::exit(1);
    return values;
}

int small_integer() { return std::rand() % 17 - 8; }

template <typename Operand, typename Real>
void run(rocblas_datatype operand, rocblas_datatype type, const std::string& transposes, int m, int n, int k, std::vector<int> indices) {
    const bool a_transposed = transposes[0] == 'T', b_transposed = transposes[1] == 'T';
    const int lda = a_transposed ? k : m, ldb = b_transposed ? n : k;
    Operand *const a = allocate<Operand>(m * k), *const b = allocate<Operand>(k * n);
    Real *const c = allocate<Real>(m * n), one = 1;
    std::vector<Real> old(m * n), expected;
    const auto fill = [&] {
        std::generate_n(a, m * k, small_integer);
        std::generate_n(b, k * n, small_integer);
        std::generate(old.begin(), old.end(), small_integer);
        expected = old;
        for (int j = 0; j < n; ++j)
            for (int l = 0; l < k; ++l) {
                const Real factor = b[b_transposed ? l * ldb + j : j * ldb + l];
                for (int i = 0; i < m; ++i) expected[j * m + i] += factor * a[a_transposed ? i * lda + l : l * lda + i];
            }
    };

    // Otherwise it loads only the files that it would choose from.
    if (!indices.empty() && indices[0] != 0) rocblas_initialize();
    rocblas_handle handle;
    rocblas_create_handle(&handle);
    const bool refills = std::getenv("REFILL");
    const int workspace_bytes = 4 << 20;
    char* const workspace = allocate<char>(workspace_bytes);
    if (refills) rocblas_set_workspace(handle, workspace, workspace_bytes);
    const auto operation = [](bool transposed) { return transposed ? rocblas_operation_transpose : rocblas_operation_none; };
    const auto call = [&](auto function, auto... rest) {
        return function(handle, operation(a_transposed), operation(b_transposed), m, n, k, &one, a, operand, lda, b, operand, ldb, &one, c, type, m, c, type, m,
                        type, rocblas_gemm_algo_solution_index, rest...);
    };
    if (indices.empty()) {
        int count = 0;
        call(rocblas_gemm_ex_get_solutions, 0, nullptr, &count);
        indices.resize(count);
        call(rocblas_gemm_ex_get_solutions, 0, indices.data(), &count);
        // rocBLAS gives them in no fixed order, and one kernel's cache lines matter to the next. This puts source kernels last.
        std::sort(indices.rbegin(), indices.rend());
    }
    for (int index : indices) {
        if (refills || expected.empty()) fill();
        if (refills) std::fill_n(workspace, workspace_bytes, -1);
        std::copy(old.begin(), old.end(), c);
        const bool taken = call(rocblas_gemm_ex, index, 0) == rocblas_status_success;
        const bool right = hipDeviceSynchronize() == hipSuccess && std::equal(expected.begin(), expected.end(), c);
        std::printf("solution %s %s\n", !taken ? "refused" : right ? "right" : "wrong", taken ? last_kernel().c_str() : "-");
    }
}

}  // namespace

int main(int count, char** words) {
    // Whole lines, as findings go to the same place.
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    std::vector<int> indices;
    for (int i = 6; i < count; ++i) indices.push_back(std::atoi(words[i]));
    const int m = std::atoi(words[3]), n = std::atoi(words[4]), k = std::atoi(words[5]);
    if (words[1][0] == 's') run<float, float>(rocblas_datatype_f32_r, rocblas_datatype_f32_r, words[2], m, n, k, indices);
    else if (words[1][0] == 'h') run<_Float16, float>(rocblas_datatype_f16_r, rocblas_datatype_f32_r, words[2], m, n, k, indices);
    else run<double, double>(rocblas_datatype_f64_r, rocblas_datatype_f64_r, words[2], m, n, k, indices);
}
