// The functions of MIOpen that the suite calls, on plain convolutions.
#include <cblas.h>
#include <miopen/miopen.h>

#include <algorithm>
#include <array>
#include <new>
#include <numeric>

#include "computing.hpp"

using namespace computing;

namespace {

// Three spatial axes, the first of length 1 in a problem of two.
using Axes = std::array<long, 3>;

Axes axes(const int* given, int count, long otherwise) {
    Axes all = {otherwise, otherwise, otherwise};
    std::copy_n(given, count, all.end() - count);
    return all;
}

struct Tensor : miopenTensorDescriptor {
    Kind kind;
    long items, channels, item_stride, channel_stride;
    Axes size, stride;

    long places() const { return size[0] * size[1] * size[2]; }
};

struct Sliding : miopenConvolutionDescriptor {
    Axes pad, stride, dilation;
    bool transposed;
    long groups = 1;
};

// A convolution, a bias and a ReLU. It is also each of its own operations, and holds their arguments.
struct Plan : miopenFusionPlanDescriptor, miopenFusionOpDescriptor {
    miopenConvolutionDescriptor_t how;
    miopenTensorDescriptor_t of_w;
    const void *w, *bias;
};

const miopenStatus_t done = miopenStatusSuccess;

// One item of a tensor, or all the filters, as floats.
struct Slice {
    Slice(const Tensor& tensor, const void* data, long item, long items, bool result) : kind(tensor.kind), count(items * tensor.item_stride) {
        std::size_t offset = item * tensor.item_stride * width_of(kind);
        if (planted("32-bit-offset")) offset = static_cast<std::uint32_t>(offset);
        stored = static_cast<char*>(const_cast<void*>(data)) + offset;
        copy.resize(kind == Kind::Single ? 0 : count);
        values = kind == Kind::Single ? reinterpret_cast<float*>(stored) : copy.data();
        if (result) std::fill_n(values, count, 0);
        else if (kind == Kind::Half) std::copy_n(reinterpret_cast<_Float16*>(stored), count, values);
        else if (kind == Kind::Brain) std::copy_n(reinterpret_cast<__bf16*>(stored), count, values);
    }
    void save() const {
        if (kind == Kind::Half) std::copy_n(values, count, reinterpret_cast<_Float16*>(stored));
        else if (kind == Kind::Brain) std::copy_n(values, count, reinterpret_cast<__bf16*>(stored));
    }

    const Kind kind;
    const long count;
    char* stored;
    std::vector<float> copy;
    float* values;
};

// The filter slides over the image, and each of its positions is a place of the map.
enum Role { Image, Filter, Map };

struct Problem {
    const Sliding& sliding;
    const Tensor &image, &filter, &map;
    Role result;

    bool is_matrix_product() const {
        return filter.places() == 1 && sliding.groups == 1 && image.size == map.size && sliding.pad == Axes{} && image.stride[2] == 1 && map.stride[2] == 1;
    }

    void by_product(float* x, float* w, float* y) const {
        const int c = image.channels, k = map.channels, places = image.places();
        if (result == Map) scipy_cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, k, places, c, 1, w, c, x, places, 1, y, places);
        else if (result == Image) scipy_cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, c, places, k, 1, w, c, y, places, 1, x, places);
        else scipy_cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, k, c, places, 1, y, places, x, places, 1, w, c);
    }

    void by_loops(float* x, float* w, float* y) const {
        const long maps_per_group = map.channels / sliding.groups;
        for (long place = 0; place < map.places(); ++place)
            for (long tap = 0; tap < filter.places(); ++tap) {
                long in_image = 0, in_filter = 0, in_map = 0;
                bool inside = true;
                for (long axis = 2, places = place, taps = tap; axis >= 0; places /= map.size[axis], taps /= filter.size[axis], --axis) {
                    const long at = places % map.size[axis], offset = taps % filter.size[axis];
                    const long seen = at * sliding.stride[axis] + offset * sliding.dilation[axis] - sliding.pad[axis];
                    inside &= seen >= 0 && seen < image.size[axis];
                    in_image += seen * image.stride[axis], in_filter += offset * filter.stride[axis], in_map += at * map.stride[axis];
                }
                for (long k = 0; inside && k < map.channels; ++k)
                    for (long c = 0, first = k / maps_per_group * filter.channels; c < filter.channels; ++c) {
                        float &of_x = x[in_image + (first + c) * image.channel_stride], &of_y = y[in_map + k * map.channel_stride];
                        float& of_w = w[in_filter + k * filter.item_stride + c * filter.channel_stride];
                        if (result == Map) of_y += of_x * of_w;
                        else if (result == Image) of_x += of_y * of_w;
                        else of_w += of_x * of_y;
                    }
            }
    }
};

miopenStatus_t convolve(Role result, miopenConvolutionDescriptor_t how, miopenTensorDescriptor_t of_x, const void* x, miopenTensorDescriptor_t of_w,
                        const void* w, miopenTensorDescriptor_t of_y, const void* y) {
    if (planted("bad-alloc")) throw std::bad_alloc();
    const Sliding& sliding = *static_cast<Sliding*>(how);
    if (sliding.transposed) std::swap(of_x, of_y), std::swap(x, y), result = static_cast<Role>(Map - result);
    const Problem problem = {sliding, *static_cast<Tensor*>(of_x), *static_cast<Tensor*>(of_w), *static_cast<Tensor*>(of_y), result};
    const Slice filter(problem.filter, w, 0, problem.filter.items, result == Filter);
    for (long item = 0; item < problem.image.items; ++item) {
        const Slice image(problem.image, x, item, 1, result == Image), map(problem.map, y, item, 1, result == Map);
        if (problem.is_matrix_product()) problem.by_product(image.values, filter.values, map.values);
        else problem.by_loops(image.values, filter.values, map.values);
        (result == Image ? image : result == Map ? map : filter).save();
    }
    return done;
}

}  // namespace

#define NEEDS_NO_WORKSPACE(direction)                                                                                                     \
    miopenStatus_t miopenConvolution##direction##GetWorkSpaceSize(miopenHandle_t, miopenTensorDescriptor_t, miopenTensorDescriptor_t,      \
                                                                  miopenConvolutionDescriptor_t, miopenTensorDescriptor_t, size_t* size) { \
        return *size = 0, done;                                                                                                           \
    }                                                                                                                                     \
    miopenStatus_t miopenFindConvolution##direction##Algorithm(miopenHandle_t, miopenTensorDescriptor_t, const void*, miopenTensorDescriptor_t, \
                                                               const void*, miopenConvolutionDescriptor_t, miopenTensorDescriptor_t, void*, int, \
                                                               int* count, miopenConvAlgoPerf_t* found, void*, size_t, bool) {             \
        return *count = 1, found->fwd_algo = miopenConvolutionFwdAlgoDirect, done;                                                        \
    }

extern "C" {

NEEDS_NO_WORKSPACE(Forward)
NEEDS_NO_WORKSPACE(BackwardData)
NEEDS_NO_WORKSPACE(BackwardWeights)

miopenStatus_t miopenCreate(miopenHandle_t*) { return done; }
miopenStatus_t miopenDestroy(miopenHandle_t) { return done; }
const char* miopenGetErrorString(miopenStatus_t) { return "an error of the computing stand-in"; }

miopenStatus_t miopenCreateTensorDescriptor(miopenTensorDescriptor_t* made) { return *made = new Tensor, done; }
miopenStatus_t miopenDestroyTensorDescriptor(miopenTensorDescriptor_t tensor) { return delete static_cast<Tensor*>(tensor), done; }
miopenStatus_t miopenCreateConvolutionDescriptor(miopenConvolutionDescriptor_t* made) { return *made = new Sliding, done; }
miopenStatus_t miopenDestroyConvolutionDescriptor(miopenConvolutionDescriptor_t how) { return delete static_cast<Sliding*>(how), done; }

miopenStatus_t miopenSetTensorDescriptor(miopenTensorDescriptor_t tensor, miopenDataType_t type, int rank, const int* lengths, const int* strides) {
    const Kind kind = type == miopenHalf ? Kind::Half : type == miopenBFloat16 ? Kind::Brain : Kind::Single;
    *static_cast<Tensor*>(tensor) = {{}, kind, lengths[0], lengths[1], strides[0], strides[1], axes(lengths + 2, rank - 2, 1), axes(strides + 2, rank - 2, 0)};
    return done;
}

miopenStatus_t miopenInitConvolutionNdDescriptor(miopenConvolutionDescriptor_t how, int count, const int* pad, const int* stride, const int* dilation,
                                                 miopenConvolutionMode_t mode) {
    *static_cast<Sliding*>(how) = {{}, axes(pad, count, 0), axes(stride, count, 1), axes(dilation, count, 1), mode == miopenTranspose};
    return done;
}

miopenStatus_t miopenSetConvolutionGroupCount(miopenConvolutionDescriptor_t how, int groups) { return static_cast<Sliding*>(how)->groups = groups, done; }
// The output's own descriptor says as much.
miopenStatus_t miopenSetTransposeConvNdOutputPadding(miopenConvolutionDescriptor_t, int, const int*) { return done; }

miopenStatus_t miopenConvolutionForward(miopenHandle_t, const void*, miopenTensorDescriptor_t of_x, const void* x, miopenTensorDescriptor_t of_w,
                                        const void* w, miopenConvolutionDescriptor_t how, miopenConvFwdAlgorithm_t, const void*,
                                        miopenTensorDescriptor_t of_y, void* y, void*, size_t) {
    return convolve(Map, how, of_x, x, of_w, w, of_y, y);
}

miopenStatus_t miopenConvolutionBackwardData(miopenHandle_t, const void*, miopenTensorDescriptor_t of_y, const void* y, miopenTensorDescriptor_t of_w,
                                             const void* w, miopenConvolutionDescriptor_t how, miopenConvBwdDataAlgorithm_t, const void*,
                                             miopenTensorDescriptor_t of_x, void* x, void*, size_t) {
    return convolve(Image, how, of_x, x, of_w, w, of_y, y);
}

miopenStatus_t miopenConvolutionBackwardWeights(miopenHandle_t, const void*, miopenTensorDescriptor_t of_y, const void* y, miopenTensorDescriptor_t of_x,
                                                const void* x, miopenConvolutionDescriptor_t how, miopenConvBwdWeightsAlgorithm_t, const void*,
                                                miopenTensorDescriptor_t of_w, void* w, void*, size_t) {
    return convolve(Filter, how, of_x, x, of_w, w, of_y, y);
}

miopenStatus_t miopenCreateFusionPlan(miopenFusionPlanDescriptor_t* made, miopenFusionDirection_t, miopenTensorDescriptor_t) { return *made = new Plan, done; }
miopenStatus_t miopenDestroyFusionPlan(miopenFusionPlanDescriptor_t plan) { return delete static_cast<Plan*>(plan), done; }
miopenStatus_t miopenCompileFusionPlan(miopenHandle_t, miopenFusionPlanDescriptor_t) { return done; }
miopenStatus_t miopenCreateOperatorArgs(miopenOperatorArgs_t*) { return done; }
miopenStatus_t miopenDestroyOperatorArgs(miopenOperatorArgs_t) { return done; }
miopenStatus_t miopenCreateOpActivationForward(miopenFusionPlanDescriptor_t, miopenFusionOpDescriptor_t*, miopenActivationMode_t) { return done; }
miopenStatus_t miopenSetOpArgsActivForward(miopenOperatorArgs_t, miopenFusionOpDescriptor_t, const void*, const void*, double, double, double) { return done; }

miopenStatus_t miopenCreateOpConvForward(miopenFusionPlanDescriptor_t given, miopenFusionOpDescriptor_t* made, miopenConvolutionDescriptor_t how,
                                         miopenTensorDescriptor_t of_w) {
    Plan* const plan = static_cast<Plan*>(given);
    return plan->how = how, plan->of_w = of_w, *made = plan, done;
}

miopenStatus_t miopenCreateOpBiasForward(miopenFusionPlanDescriptor_t plan, miopenFusionOpDescriptor_t* made, miopenTensorDescriptor_t) {
    return *made = static_cast<Plan*>(plan), done;
}

miopenStatus_t miopenSetOpArgsConvForward(miopenOperatorArgs_t, miopenFusionOpDescriptor_t plan, const void*, const void*, const void* w) {
    return static_cast<Plan*>(plan)->w = w, done;
}

miopenStatus_t miopenSetOpArgsBiasForward(miopenOperatorArgs_t, miopenFusionOpDescriptor_t plan, const void*, const void*, const void* bias) {
    return static_cast<Plan*>(plan)->bias = bias, done;
}

miopenStatus_t miopenExecuteFusionPlan(miopenHandle_t, miopenFusionPlanDescriptor_t given, miopenTensorDescriptor_t of_x, const void* x,
                                       miopenTensorDescriptor_t of_y, void* y, miopenOperatorArgs_t) {
    const Plan& plan = *static_cast<Plan*>(given);
    const Tensor& map = *static_cast<Tensor*>(of_y);
    convolve(Map, plan.how, of_x, x, plan.of_w, plan.w, of_y, y);
    for (long i = 0; i < map.items * map.item_stride; ++i)
        store(map.kind, y, i, std::max(0.0, load(map.kind, y, i) + load(map.kind, plan.bias, i / map.channel_stride % map.channels)));
    return done;
}

miopenStatus_t miopenCreateReduceTensorDescriptor(miopenReduceTensorDescriptor_t*) { return done; }
miopenStatus_t miopenDestroyReduceTensorDescriptor(miopenReduceTensorDescriptor_t) { return done; }

miopenStatus_t miopenSetReduceTensorDescriptor(miopenReduceTensorDescriptor_t, miopenReduceTensorOp_t, miopenDataType_t, miopenNanPropagation_t,
                                               miopenReduceTensorIndices_t, miopenIndicesType_t) {
    return done;
}

miopenStatus_t miopenGetReductionWorkspaceSize(miopenHandle_t, miopenReduceTensorDescriptor_t, miopenTensorDescriptor_t, miopenTensorDescriptor_t, size_t* size) {
    return *size = 0, done;
}

// The sums of a matrix's rows.
miopenStatus_t miopenReduceTensor(miopenHandle_t, miopenReduceTensorDescriptor_t, void*, size_t, void*, size_t, const void*, miopenTensorDescriptor_t of_x,
                                  const void* x, const void*, miopenTensorDescriptor_t, void* sums) {
    const Tensor& matrix = *static_cast<Tensor*>(of_x);
    const float* values = static_cast<const float*>(x);
    for (long row = 0; row < matrix.items; ++row, values += matrix.item_stride)
        static_cast<float*>(sums)[row] = std::accumulate(values, values + matrix.channels, 0.0f);
    return done;
}

}  // extern "C"
