// reduce recycled|fresh
// Sums matrices of 52 shapes along axis 0 with MIOpen, each in memory of its own, and prints a verdict for each.
// The shapes are those with which Schaka/rocm-gfx803 found wrong sums. With `fresh`, nothing is freed.
#include <hip/hip_runtime_api.h>
#include <miopen/miopen.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

void require(int status) {
    if (status != 0) std::exit(2);
}

miopenTensorDescriptor_t matrix(int rows, int columns) {
    int lengths[] = {rows, columns}, strides[] = {columns, 1};
    miopenTensorDescriptor_t made;
    require(miopenCreateTensorDescriptor(&made));
    require(miopenSetTensorDescriptor(made, miopenFloat, 2, lengths, strides));
    return made;
}

bool sums_are_right(miopenHandle_t miopen, miopenReduceTensorDescriptor_t sum, int rows, int columns, bool frees) {
    std::vector<float> values(rows * columns), expected(columns), sums(columns);
    for (int i = 0; i < rows * columns; ++i) expected[i % columns] += values[i] = std::rand() % 1000;
    const miopenTensorDescriptor_t of_in = matrix(rows, columns), of_out = matrix(1, columns);
    std::size_t size = 0;
    require(miopenGetReductionWorkspaceSize(miopen, sum, of_in, of_out, &size));
    void *in, *out, *workspace;
    require(hipMalloc(&in, 4 * values.size()));
    require(hipMalloc(&out, 4 * sums.size()));
    require(hipMalloc(&workspace, size));
    require(hipMemcpy(in, values.data(), 4 * values.size(), hipMemcpyHostToDevice));
    const float one = 1, zero = 0;
    require(miopenReduceTensor(miopen, sum, nullptr, 0, workspace, size, &one, of_in, in, &zero, of_out, out));
    require(hipMemcpy(sums.data(), out, 4 * sums.size(), hipMemcpyDeviceToHost));
    if (frees)
        for (void* buffer : {in, out, workspace}) require(hipFree(buffer));
    return sums == expected;
}

}  // namespace

int main(int, char** words) {
    // Whole lines, as findings go to the same place.
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    const bool frees = std::strcmp(words[1], "recycled") == 0;
    miopenHandle_t miopen;
    miopenReduceTensorDescriptor_t sum;
    require(miopenCreate(&miopen));
    require(miopenCreateReduceTensorDescriptor(&sum));
    require(miopenSetReduceTensorDescriptor(sum, MIOPEN_REDUCE_TENSOR_ADD, miopenFloat, MIOPEN_PROPAGATE_NAN, MIOPEN_REDUCE_TENSOR_NO_INDICES,
                                            MIOPEN_32BIT_INDICES));
    for (int rows : {1, 8, 64, 512})
        for (int columns = 2; columns <= 1024 && rows * columns <= 32768; columns *= 8)
            for (int more : {0, 1, 3, 5})
                std::printf("%s %dx%d %s\n", words[1], rows + more, columns, sums_are_right(miopen, sum, rows + more, columns, frees) ? "right" : "wrong");
}
