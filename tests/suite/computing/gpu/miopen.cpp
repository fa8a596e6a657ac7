// The functions of MIOpen that the huge convolutions call. They are all 1x1, and so are matrix products.
#include <cblas.h>
#include <miopen/miopen.h>

#include <algorithm>
#include <new>

#include "imitation.hpp"

using namespace imitation;

namespace {

struct Tensor : miopenTensorDescriptor {
    Kind kind;
    long items, channels, item_stride;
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
    }
    void save() const {
        if (kind == Kind::Half) std::copy_n(values, count, reinterpret_cast<_Float16*>(stored));
    }

    const Kind kind;
    const long count;
    char* stored;
    std::vector<float> copy;
    float* values;
};

enum Role { Image, Filter, Map };

miopenStatus_t convolve(Role result, miopenTensorDescriptor_t of_x, const void* x, miopenTensorDescriptor_t of_w, const void* w,
                        miopenTensorDescriptor_t of_y, const void* y) {
    if (planted("bad-alloc")) throw std::bad_alloc();
    const Tensor &images = *static_cast<Tensor*>(of_x), &filters = *static_cast<Tensor*>(of_w), &maps = *static_cast<Tensor*>(of_y);
    if (filters.item_stride != images.channels) return miopenStatusNotImplemented;
    const int c = images.channels, k = maps.channels, places = images.item_stride / c;
    const Slice filter(filters, w, 0, k, result == Filter);
    for (long item = 0; item < images.items; ++item) {
        const Slice image(images, x, item, 1, result == Image), map(maps, y, item, 1, result == Map);
        float *const i = image.values, *const f = filter.values, *const m = map.values;
        if (result == Map) scipy_cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, k, places, c, 1, f, c, i, places, 1, m, places);
        else if (result == Image) scipy_cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, c, places, k, 1, f, c, m, places, 1, i, places);
        else scipy_cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, k, c, places, 1, m, places, i, places, 1, f, c);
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
const char* miopenGetErrorString(miopenStatus_t) { return "an error of the imitation"; }

miopenStatus_t miopenCreateTensorDescriptor(miopenTensorDescriptor_t* made) { return *made = new Tensor, done; }
miopenStatus_t miopenDestroyTensorDescriptor(miopenTensorDescriptor_t tensor) { return delete static_cast<Tensor*>(tensor), done; }
miopenStatus_t miopenCreateConvolutionDescriptor(miopenConvolutionDescriptor_t*) { return done; }
miopenStatus_t miopenDestroyConvolutionDescriptor(miopenConvolutionDescriptor_t) { return done; }
miopenStatus_t miopenSetConvolutionGroupCount(miopenConvolutionDescriptor_t, int) { return done; }
miopenStatus_t miopenInitConvolutionNdDescriptor(miopenConvolutionDescriptor_t, int, const int*, const int*, const int*, miopenConvolutionMode_t) { return done; }

miopenStatus_t miopenSetTensorDescriptor(miopenTensorDescriptor_t tensor, miopenDataType_t type, int, const int* lengths, const int* strides) {
    *static_cast<Tensor*>(tensor) = {{}, type == miopenHalf ? Kind::Half : Kind::Single, lengths[0], lengths[1], strides[0]};
    return done;
}

miopenStatus_t miopenConvolutionForward(miopenHandle_t, const void*, miopenTensorDescriptor_t of_x, const void* x, miopenTensorDescriptor_t of_w,
                                        const void* w, miopenConvolutionDescriptor_t, miopenConvFwdAlgorithm_t, const void*,
                                        miopenTensorDescriptor_t of_y, void* y, void*, size_t) {
    return convolve(Map, of_x, x, of_w, w, of_y, y);
}

miopenStatus_t miopenConvolutionBackwardData(miopenHandle_t, const void*, miopenTensorDescriptor_t of_y, const void* y, miopenTensorDescriptor_t of_w,
                                             const void* w, miopenConvolutionDescriptor_t, miopenConvBwdDataAlgorithm_t, const void*,
                                             miopenTensorDescriptor_t of_x, void* x, void*, size_t) {
    return convolve(Image, of_x, x, of_w, w, of_y, y);
}

miopenStatus_t miopenConvolutionBackwardWeights(miopenHandle_t, const void*, miopenTensorDescriptor_t of_y, const void* y, miopenTensorDescriptor_t of_x,
                                                const void* x, miopenConvolutionDescriptor_t, miopenConvBwdWeightsAlgorithm_t, const void*,
                                                miopenTensorDescriptor_t of_w, void* w, void*, size_t) {
    return convolve(Filter, of_x, x, of_w, w, of_y, y);
}

}  // extern "C"
