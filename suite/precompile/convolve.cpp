// Takes each convolution on standard input through MIOpen's search, then runs every solver that the search found.
// Some solvers compile only when they run. What MIOpen compiles on the way lands in its user kernel cache.
// A row ends in "# " and its name. Prints a line for each direction: the solvers' numbers, the seconds taken, the name.
#include <hip/hip_runtime_api.h>
#include <miopen/miopen.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <set>

#include "problem.hpp"

namespace {

void require(miopenStatus_t status, const char* step) {
    if (status != miopenStatusSuccess) throw std::runtime_error(std::string(step) + ": " + miopenGetErrorString(status));
}

struct Buffer {
    std::size_t bytes;
    void* data = nullptr;

    explicit Buffer(std::size_t wanted) : bytes(wanted) {
        if (bytes && hipMalloc(&data, bytes) != hipSuccess)
            throw std::runtime_error("cannot allocate " + std::to_string(bytes) + " bytes");
    }
    Buffer(const Buffer&) = delete;
    ~Buffer() { (void)hipFree(data); }
};

miopenDataType_t data_type(const Problem& problem) {
    if (problem.data_type == "fp16") return miopenHalf;
    return problem.data_type == "bf16" ? miopenBFloat16 : miopenFloat;
}

struct Tensor {
    miopenTensorDescriptor_t shape = nullptr;
    Buffer buffer;

    Tensor(const Problem& problem, const std::vector<int>& lengths) : buffer(describe(problem, lengths)) {}
    ~Tensor() { miopenDestroyTensorDescriptor(shape); }

private:
    std::size_t describe(const Problem& problem, const std::vector<int>& lengths) {
        const bool flat = lengths.size() == 4;
        const auto layout = problem.channels_last ? (flat ? miopenTensorNHWC : miopenTensorNDHWC)
                                                  : (flat ? miopenTensorNCHW : miopenTensorNCDHW);
        require(miopenCreateTensorDescriptor(&shape), "create a tensor");
        require(miopenSetNdTensorDescriptorWithLayout(shape, data_type(problem), layout, lengths.data(), lengths.size()),
                "describe a tensor");
        std::size_t bytes = 0;
        require(miopenGetTensorNumBytes(shape, &bytes), "measure a tensor");
        return bytes;
    }
};

std::vector<int> lengths(int outer, int channels, std::vector<int> axes) {
    axes.insert(axes.begin(), {outer, channels});
    return axes;
}

// MIOpen's calls for the three directions differ only in name and in which tensor is the result.
template <class Workspace, class Find, class List, class Run>
std::string run_solvers(miopenHandle_t handle, miopenConvolutionDescriptor_t convolution, Tensor& first, Tensor& second,
                        Tensor& result, bool weights_lead, Workspace workspace_size, Find find, List list, Run run) {
    // The forward calls name the weights before the input, except the search.
    Tensor& a = weights_lead ? second : first;
    Tensor& b = weights_lead ? first : second;
    const auto solutions = [&] {
        std::vector<miopenConvSolution_t> listed(256);
        std::size_t count = 0;
        require(list(handle, a.shape, b.shape, convolution, result.shape, listed.size(), &count, listed.data()),
                "list the solvers");
        listed.resize(count);
        return listed;
    };
    std::size_t bytes = 0;
    require(workspace_size(handle, a.shape, b.shape, convolution, result.shape, &bytes), "size the workspace");
    // For a dilated convolution MIOpen asks for too little, and its search would then pass over some solvers.
    for (const auto& guess : solutions()) bytes = std::max(bytes, guess.workspace_size);
    {
        Buffer workspace(bytes);
        miopenConvAlgoPerf_t best;
        int found = 0;
        require(find(handle, first.shape, first.buffer.data, second.shape, second.buffer.data, convolution, result.shape,
                     result.buffer.data, 1, &found, &best, workspace.data, workspace.bytes, false),
                "search");
    }
    std::set<std::uint64_t> solvers;
    for (const auto& solution : solutions()) {
        Buffer workspace(solution.workspace_size);
        require(run(handle, a.shape, a.buffer.data, b.shape, b.buffer.data, convolution, result.shape, result.buffer.data,
                    workspace.data, workspace.bytes, solution.solution_id),
                "run a solver");
        solvers.insert(solution.solution_id);
    }
    if (solvers.empty()) throw std::runtime_error("no solver applies");
    std::string numbers;
    for (const auto solver : solvers) numbers += (numbers.empty() ? "" : ",") + std::to_string(solver);
    return numbers;
}

void convolve(miopenHandle_t handle, Problem problem) {
    // Among MIOpen's own messages, so that they can be traced to a convolution.
    std::cerr << "convolving: " << problem.name << '\n';
    const int axes = problem.size.size();
    miopenConvolutionDescriptor_t convolution;
    require(miopenCreateConvolutionDescriptor(&convolution), "create the convolution");
    require(miopenInitConvolutionNdDescriptor(convolution, axes, problem.pad.data(), problem.stride.data(),
                                              problem.dilation.data(),
                                              problem.transposed ? miopenTranspose : miopenConvolution),
            "describe the convolution");
    require(miopenSetConvolutionGroupCount(convolution, problem.groups), "set the groups");
    if (problem.transposed)
        require(miopenSetTransposeConvNdOutputPadding(convolution, axes, problem.output_pad.data()), "pad the output");

    Tensor x(problem, lengths(problem.batch, problem.in_channels, problem.size));
    Tensor w(problem, problem.transposed
                          ? lengths(problem.in_channels, problem.out_channels / problem.groups, problem.filter)
                          : lengths(problem.out_channels, problem.in_channels / problem.groups, problem.filter));
    std::vector<int> output(axes + 2);
    int rank = 0;
    require(miopenGetConvolutionNdForwardOutputDim(convolution, x.shape, w.shape, &rank, output.data()), "size the output");
    Tensor y(problem, output);

    const auto timed = [&](int bit, const char* direction, auto work) {
        if (!(problem.directions & bit)) return;
        const auto start = std::chrono::steady_clock::now();
        const std::string solvers = work();
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        std::printf("%s with solvers %s in %.4f s: %s\n", direction, solvers.c_str(), taken.count(), problem.name.c_str());
        std::fflush(stdout);
    };
    timed(1, "forward", [&] {
        return run_solvers(handle, convolution, x, w, y, true, miopenConvolutionForwardGetWorkSpaceSize,
                           miopenFindConvolutionForwardAlgorithm, miopenConvolutionForwardGetSolution,
                           miopenConvolutionForwardImmediate);
    });
    timed(2, "backward-data", [&] {
        return run_solvers(handle, convolution, y, w, x, false, miopenConvolutionBackwardDataGetWorkSpaceSize,
                           miopenFindConvolutionBackwardDataAlgorithm, miopenConvolutionBackwardDataGetSolution,
                           miopenConvolutionBackwardDataImmediate);
    });
    timed(4, "backward-weights", [&] {
        return run_solvers(handle, convolution, y, x, w, false, miopenConvolutionBackwardWeightsGetWorkSpaceSize,
                           miopenFindConvolutionBackwardWeightsAlgorithm, miopenConvolutionBackwardWeightsGetSolution,
                           miopenConvolutionBackwardWeightsImmediate);
    });
    miopenDestroyConvolutionDescriptor(convolution);
}

}  // namespace

int main() {
    try {
        miopenHandle_t handle;
        require(miopenCreate(&handle), "start MIOpen");
        for (std::string row; std::getline(std::cin, row);) convolve(handle, Problem(row));
        miopenDestroy(handle);
    } catch (const std::exception& error) {
        std::cerr << "error: " << error.what() << '\n';
        return 1;
    }
}
