// needs: miopen
#include "support/miopen.hpp"

using namespace gfx;

// MIOpen compiles its kernels on first use, so this also shows that the image's compiler and headers work.
GFX_CHECK("miopen-conv", "MIOpen convolves forward, backward to the data and backward to the weights.", "quick deadline=300") {
    Conv conv(Type::F32, 2, 8, 16, 14, 3);
    conv.pad = {1, 1};
    Miopen().conv_steps(conv, repeats());
}

GFX_CHECK("miopen-lines", "MIOpen is right on each convolution of the file given with --convolutions.", "input=conv deadline=3600") {
    const Miopen miopen;
    if (settings("conv").empty()) skipped("no convolutions were given");
    for (const std::string& row : settings("conv")) miopen.conv_steps(Conv(row));
}
