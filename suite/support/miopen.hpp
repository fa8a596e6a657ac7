// MIOpen, for checks that say "needs: miopen".
#pragma once

#include <miopen/miopen.h>

#include "support/conv.hpp"
#include "support/owned.hpp"

// Ends the step unless the MIOpen call succeeds.
#define GFX_MIOPEN(call) ::gfx::require_miopen((call), #call)

namespace gfx {

void require_miopen(miopenStatus_t status, const char* call);

// Records count the ones that were judged, by these numbers.
enum class Operation {
    ConvForward, ConvBackwardData, ConvBackwardWeights, Bias, BiasBackward, Fusion, BatchNormTraining, BatchNormInference, BatchNormBackward,
    RnnInference, RnnTraining, RnnBackwardData, RnnBackwardWeights, Reduction, Calculation
};

inline void covers(Operation operation) { covers("miopen-operations", static_cast<unsigned>(operation)); }

struct TensorDescriptor : Owned<miopenTensorDescriptor_t, miopenStatus_t, miopenDestroyTensorDescriptor> {
    TensorDescriptor(Type type, const Shape& shape);
};

struct ConvDescriptor : Owned<miopenConvolutionDescriptor_t, miopenStatus_t, miopenDestroyConvolutionDescriptor> {
    explicit ConvDescriptor(const Conv& conv);
};

class Miopen {
public:
    Miopen();
    operator miopenHandle_t() const { return handle_; }

    // One direction, as a framework runs it: Find, then each algorithm that Find offers, `runs` times on small
    // integers and random data in turn. The need for memory is worked out before anything is allocated.
    void verify(const Conv& conv, Direction direction, int runs = 2) const;
    // The same for every solver that applies, of which Find offers only the fastest of each algorithm.
    void verify_solvers(const Conv& conv, Direction direction) const;
    // A step for each of the problem's directions.
    void conv_steps(const Conv& conv, int runs = 2) const;

private:
    Owned<miopenHandle_t, miopenStatus_t, miopenDestroy> handle_;
};

}  // namespace gfx
