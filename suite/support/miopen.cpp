#include "support/miopen.hpp"

namespace gfx {
namespace {

const int most_algorithms = 8, most_solvers = 256;
// For the runtime, the kernels and the guard zones; and for the patterns, the reference and MIOpen's compiler.
const std::size_t device_margin = std::size_t(256) << 20, host_need = std::size_t(512) << 20;

struct Calls {
    miopenHandle_t handle;
    Direction direction;
    TensorDescriptor x, w, y;
    ConvDescriptor conv;

    Calls(miopenHandle_t handle, const Conv& problem, Direction direction)
        : handle(handle), direction(direction), x(problem.type, problem.x()), w(problem.type, problem.w()), y(problem.type, problem.y()), conv(problem) {}

    std::size_t workspace_bytes() const {
        std::size_t size = 0;
        require_miopen(direction == Direction::Forward        ? miopenConvolutionForwardGetWorkSpaceSize(handle, w, x, conv, y, &size)
                       : direction == Direction::BackwardData ? miopenConvolutionBackwardDataGetWorkSpaceSize(handle, y, w, conv, x, &size)
                                                              : miopenConvolutionBackwardWeightsGetWorkSpaceSize(handle, y, x, conv, w, &size),
                       "the workspace query");
        return size;
    }

    std::vector<miopenConvAlgoPerf_t> find(const ConvCase& data, void* space, std::size_t size) const {
        std::vector<miopenConvAlgoPerf_t> found(most_algorithms);
        int count = 0;
        void *in_x = data.x.data(), *in_w = data.w.data(), *in_y = data.y.data();
        require_miopen(
            direction == Direction::Forward
                ? miopenFindConvolutionForwardAlgorithm(handle, x, in_x, w, in_w, conv, y, in_y, most_algorithms, &count, found.data(), space, size, false)
            : direction == Direction::BackwardData
                ? miopenFindConvolutionBackwardDataAlgorithm(handle, y, in_y, w, in_w, conv, x, in_x, most_algorithms, &count, found.data(), space, size, false)
                : miopenFindConvolutionBackwardWeightsAlgorithm(handle, y, in_y, x, in_x, conv, w, in_w, most_algorithms, &count, found.data(), space, size, false),
            "Find");
        if (count == 0) failed("Find offers no algorithm");
        found.resize(count);
        return found;
    }

    void run(const ConvCase& data, const miopenConvAlgoPerf_t& choice, void* space, std::size_t size) const {
        const float one = 1, zero = 0;
        void *in_x = data.x.data(), *in_w = data.w.data(), *in_y = data.y.data();
        require_miopen(
            direction == Direction::Forward
                ? miopenConvolutionForward(handle, &one, x, in_x, w, in_w, conv, choice.fwd_algo, &zero, y, in_y, space, size)
            : direction == Direction::BackwardData
                ? miopenConvolutionBackwardData(handle, &one, y, in_y, w, in_w, conv, choice.bwd_data_algo, &zero, x, in_x, space, size)
                : miopenConvolutionBackwardWeights(handle, &one, y, in_y, x, in_x, conv, choice.bwd_weights_algo, &zero, w, in_w, space, size),
            "the convolution");
    }

    std::vector<miopenConvSolution_t> solutions() const {
        std::vector<miopenConvSolution_t> found(most_solvers);
        std::size_t count = 0;
        require_miopen(direction == Direction::Forward        ? miopenConvolutionForwardGetSolution(handle, w, x, conv, y, most_solvers, &count, found.data())
                       : direction == Direction::BackwardData ? miopenConvolutionBackwardDataGetSolution(handle, y, w, conv, x, most_solvers, &count, found.data())
                                                              : miopenConvolutionBackwardWeightsGetSolution(handle, y, x, conv, w, most_solvers, &count, found.data()),
                       "the listing of solvers");
        found.resize(count);
        return found;
    }

    void run(const ConvCase& data, const miopenConvSolution_t& solution, void* space) const {
        void *in_x = data.x.data(), *in_w = data.w.data(), *in_y = data.y.data();
        const std::size_t size = solution.workspace_size;
        const std::uint64_t id = solution.solution_id;
        require_miopen(direction == Direction::Forward        ? miopenConvolutionForwardImmediate(handle, w, in_w, x, in_x, conv, y, in_y, space, size, id)
                       : direction == Direction::BackwardData ? miopenConvolutionBackwardDataImmediate(handle, y, in_y, w, in_w, conv, x, in_x, space, size, id)
                                                              : miopenConvolutionBackwardWeightsImmediate(handle, y, in_y, x, in_x, conv, w, in_w, space, size, id),
                       format("solver %lu", id).c_str());
    }
};

// The three directions number their algorithms alike.
const char* algorithm_name(const miopenConvAlgoPerf_t& choice) {
    const char* const names[] = {"GEMM", "direct", "FFT", "Winograd", "transposed GEMM", "implicit GEMM"};
    return static_cast<unsigned>(choice.fwd_algo) < 6 ? names[choice.fwd_algo] : "an unknown algorithm";
}

}  // namespace

void require_miopen(miopenStatus_t status, const char* call) {
    if (status == miopenStatusSuccess) return;
    const std::string detail = format("%s returned %s", call, miopenGetErrorString(status));
    if (status == miopenStatusAllocFailed) out_of_memory(detail);
    failed(detail);
}

TensorDescriptor::TensorDescriptor(Type type, const Shape& shape) {
    if (shape.strides[0] > INT32_MAX) unsupported("MIOpen's tensor descriptors hold strides in 32 bits");
    std::vector<int> lengths(shape.lengths.begin(), shape.lengths.end()), strides(shape.strides.begin(), shape.strides.end());
    GFX_MIOPEN(miopenCreateTensorDescriptor(&raw));
    const miopenDataType_t datatype = type == Type::F16 ? miopenHalf : type == Type::BF16 ? miopenBFloat16 : miopenFloat;
    GFX_MIOPEN(miopenSetTensorDescriptor(raw, datatype, static_cast<int>(lengths.size()), lengths.data(), strides.data()));
}

ConvDescriptor::ConvDescriptor(const Conv& given) {
    Conv conv = given;  // early releases take the arrays as not const
    const int axes = static_cast<int>(conv.size.size());
    GFX_MIOPEN(miopenCreateConvolutionDescriptor(&raw));
    GFX_MIOPEN(miopenInitConvolutionNdDescriptor(raw, axes, conv.pad.data(), conv.stride.data(), conv.dilation.data(),
                                                 conv.transposed ? miopenTranspose : miopenConvolution));
    GFX_MIOPEN(miopenSetConvolutionGroupCount(raw, conv.groups));
    if (conv.transposed) GFX_MIOPEN(miopenSetTransposeConvNdOutputPadding(raw, axes, conv.output_pad.data()));
}

Miopen::Miopen() { require_miopen(miopenCreate(&handle_.raw), "miopenCreate"); }

void Miopen::verify(const Conv& conv, Direction direction, int runs) const {
    require_memory(conv.bytes() + device_margin, host_need);
    const Calls calls(handle_, conv, direction);
    covers(direction == Direction::Forward ? Operation::ConvForward : direction == Direction::BackwardData ? Operation::ConvBackwardData : Operation::ConvBackwardWeights);
    // Given less workspace than it asks for, Find leaves out the algorithms that need more.
    const std::size_t wanted = calls.workspace_bytes();
    const std::size_t size = conv.bytes() + device_margin + wanted <= free_device_memory() ? wanted : 0;
    ConvCase data(conv, direction);
    const Buffer workspace(Type::U8, size);
    void* const space = size ? workspace.data() : nullptr;

    data.fill(false);
    for (const miopenConvAlgoPerf_t& choice : calls.find(data, space, size))
        for (int run = 0; run < (rehearsing() ? 1 : runs); ++run) {
            const bool integers = run % 2 == 0;
            data.fill(integers);
            calls.run(data, choice, space, size);
            data.expect(format("the result by %s in run %d of %d (%s)", algorithm_name(choice), run + 1, runs,
                               integers ? "small integers" : "random data"));
            workspace.expect_guards("the workspace");
        }
}

void Miopen::verify_solvers(const Conv& conv, Direction direction) const {
    const Calls calls(handle_, conv, direction);
    // Before a search these are guesses, but a dilated convolution asks for too little workspace without them.
    std::size_t size = calls.workspace_bytes();
    for (const miopenConvSolution_t& guess : calls.solutions()) size = std::max(size, guess.workspace_size);
    ConvCase data(conv, direction);
    data.fill(false);
    const Buffer room(Type::U8, size);
    calls.find(data, size ? room.data() : nullptr, size);
    for (const miopenConvSolution_t& solution : calls.solutions()) {
        const Buffer workspace(Type::U8, solution.workspace_size);
        covers("miopen-solvers", solution.solution_id);
        for (const bool integers : {true, false}) {
            data.fill(integers);
            calls.run(data, solution, solution.workspace_size ? workspace.data() : nullptr);
            data.expect(format("the result by solver %lu (%s)", solution.solution_id, integers ? "small integers" : "random data"));
            workspace.expect_guards("the workspace");
        }
    }
}

void Miopen::conv_steps(const Conv& conv, int runs) const {
    for (Direction direction : conv.directions) step(conv.label() + ' ' + name_of(direction), [&] { verify(conv, direction, runs); });
}

}  // namespace gfx
