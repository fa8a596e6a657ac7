// needs: miopen
#include "support/miopen.hpp"

using namespace gfx;

// MIOpen compiles its kernels on first use, so this also shows that the image's compiler and headers work.
GFX_CHECK("miopen-conv", "MIOpen convolves forward, backward to the data and backward to the weights.", "quick deadline=300") {
    Conv conv(Type::F32, 2, 8, 16, 14, 3);
    conv.pad = {1, 1};
    Miopen().conv_steps(conv, repeats());
}

GFX_CHECK("miopen-sweep", "MIOpen is right on a network's first layer, on a strided 1x1 filter, and in half precision.", "deadline=900") {
    const Miopen miopen;
    Conv first(Type::F32, 2, 3, 16, emulating() ? 20 : 56, 7), shortcut(Type::F32, 4, 64, 24, 14, 1), half(Type::F16, 2, 16, 16, 14, 3);
    first.pad = {3, 3};
    first.stride = shortcut.stride = {2, 2};
    half.pad = {1, 1};
    for (const Conv& conv : {first, shortcut, half}) miopen.conv_steps(conv, repeats(10));
}
