// The functions of MIOpen that the convolutions of gigabytes call, for which the emulator is too slow.
// They are all 1x1, and so are matrix products. Those are OpenBLAS's, and share no arithmetic with the suite.
#include <cblas.h>
#include <miopen/miopen.h>

#include <algorithm>
#include <cstdint>
#include <new>

#include "on_host.hpp"
#include "planted.hpp"

namespace {

struct Tensor : miopenTensorDescriptor {
    bool is_half;
    long items, channels, item_stride;
};

const miopenStatus_t done = miopenStatusSuccess;

// One item of a tensor at a time, or all the filters, as floats.
struct Slice {
    Slice(const Tensor& tensor, const void* data, long items)
        : tensor(tensor), start(static_cast<char*>(const_cast<void*>(data))), values(items * tensor.item_stride), halves(tensor.is_half ? values.size() : 0) {}

    void load(long item) {
        require(hipMemcpy(stored(), place(item), bytes(), hipMemcpyDeviceToHost));
        std::copy(halves.begin(), halves.end(), values.begin());
    }
    void save(long item) {
        std::copy_n(values.begin(), halves.size(), halves.begin());
        require(hipMemcpy(place(item), stored(), bytes(), hipMemcpyHostToDevice));
    }

    void* stored() { return tensor.is_half ? static_cast<void*>(halves.data()) : values.data(); }
    std::size_t bytes() const { return values.size() * (tensor.is_half ? 2 : 4); }
    char* place(long item) const { return start + (planted("32-bit-offset") ? static_cast<std::uint32_t>(item * bytes()) : item * bytes()); }

    const Tensor& tensor;
    char* const start;
    std::vector<float> values;
    std::vector<_Float16> halves;
};

enum Role { Image, Filter, Map };

miopenStatus_t convolve(Role result, miopenTensorDescriptor_t of_x, const void* x, miopenTensorDescriptor_t of_w, const void* w,
                        miopenTensorDescriptor_t of_y, const void* y) {
    if (planted("bad-alloc")) throw std::bad_alloc();
    const Tensor &images = *static_cast<Tensor*>(of_x), &filters = *static_cast<Tensor*>(of_w), &maps = *static_cast<Tensor*>(of_y);
    if (filters.item_stride != images.channels) return miopenStatusNotImplemented;
    const int c = images.channels, k = maps.channels, places = images.item_stride / c;
    Slice filter(filters, w, k), image(images, x, 1), map(maps, y, 1);
    float *const i = image.values.data(), *const f = filter.values.data(), *const m = map.values.data();
    if (result != Filter) filter.load(0);
    for (long item = 0; item < images.items; ++item) {
        if (result != Image) image.load(item);
        if (result != Map) map.load(item);
        if (result == Map) scipy_cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, k, places, c, 1, f, c, i, places, 0, m, places);
        else if (result == Image) scipy_cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, c, places, k, 1, f, c, m, places, 0, i, places);
        else scipy_cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, k, c, places, 1, m, places, i, places, 1, f, c);
        if (result != Filter) (result == Image ? image : map).save(item);
    }
    if (result == Filter) filter.save(0);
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
    *static_cast<Tensor*>(tensor) = {{}, type == miopenHalf, lengths[0], lengths[1], strides[0]};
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
