// needs: miopen
// What PyTorch calls besides plain convolutions and batch norm.
#include "support/miopen.hpp"

using namespace gfx;

namespace {

void bias_step(const Miopen& miopen, Type type, std::size_t height, std::size_t width) {
    step(format("%s bias of %zux%zu", name_of(type), height, width), [&] {
        const Shape shape = dense_shape({3, 5, height, width});
        const TensorDescriptor of_data(type, shape), of_bias(type, dense_shape({1, 5, 1, 1}));
        const Values data = small_integers(type, shape.count()), bias = small_integers(type, 5, 20);
        Values shifted = data, sums(bias.size());
        for (std::size_t i = 0; i < data.size(); ++i) {
            shifted[i] += bias[i / shape.strides[1] % 5];
            sums[i / shape.strides[1] % 5] += data[i];
        }
        const Buffer on_data(type, data), on_bias(type, bias), gradient(type, 5);
        const float one = 1, zero = 0;
        covers(Operation::BiasBackward);
        GFX_MIOPEN(miopenConvolutionBackwardBias(miopen, &one, of_data, on_data.data(), &zero, of_bias, gradient.data()));
        gradient.expect({sums, {}}, "the bias gradients");
        covers(Operation::Bias);
        GFX_MIOPEN(miopenConvolutionForwardBias(miopen, &one, of_bias, on_bias.data(), &zero, of_data, on_data.data()));
        on_data.expect({shifted, {}}, "y");
    });
}

}  // namespace

GFX_CHECK("miopen-layers", "A convolution's bias is right, and so is a transposed convolution, at odd sizes.", "deadline=600") {
    const Miopen miopen;
    bias_step(miopen, Type::F32, 33, 35);
    bias_step(miopen, Type::F16, 7, 9);
    Conv transposed(Type::F32, 3, 5, 7, 9, 3);
    transposed.transposed = true;
    transposed.stride = {2, 2};
    transposed.output_pad = {1, 0};
    miopen.conv_steps(transposed);
}
