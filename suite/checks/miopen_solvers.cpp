// needs: miopen
#include "support/miopen.hpp"

using namespace gfx;

namespace {

// In height and width, which differ. The channels are odd too, but for solvers that refuse such ones.
Conv ragged(Type type, int in_channels, int out_channels, int filter, int stride = 1) {
    Conv conv(type, 3, in_channels, out_channels, 17, filter);
    conv.size = {17, 23};
    conv.pad = {filter / 2, filter / 2};
    conv.stride = {stride, stride};
    return conv;
}

Conv in_three_dimensions(Conv conv) {
    conv.size = {5, 7, 9};
    for (std::vector<int>* axes : {&conv.filter, &conv.pad, &conv.stride, &conv.dilation, &conv.output_pad}) axes->push_back(axes->back());
    return conv;
}

// Each solver is for some of these.
std::vector<Conv> problems(Type type) {
    std::vector<Conv> all = {
        ragged(type, 5, 7, 1),   ragged(type, 16, 32, 1),  ragged(type, 16, 32, 1, 2), ragged(type, 5, 7, 3),
        ragged(type, 16, 32, 3), ragged(type, 5, 7, 5, 2), ragged(type, 3, 9, 7, 2),   in_three_dimensions(ragged(type, 3, 5, 3))};
    Conv wide(type, 2, 3, 8, 67, 11), last = ragged(type, 16, 32, 3), dilated = ragged(type, 5, 7, 3), spectral(type, 16, 16, 16, 14, 5);
    wide.stride = {4, 4};
    last.channels_last = true;
    dilated.dilation = {2, 3};
    spectral.pad = {2, 2};
    all.insert(all.end(), {wide, last, dilated, spectral});
    return all;
}

}  // namespace

GFX_CHECK("miopen-solvers", "Every solver that the image leaves on is right on the convolutions that it takes, at ragged sizes.",
          "upstream deadline=3600") {
    const Miopen miopen;
    for (const Type type : {Type::F32, Type::F16, Type::BF16})
        for (const Conv& conv : problems(type))
            for (const Direction direction : conv.directions)
                step(conv.label() + ' ' + name_of(direction), [&] { miopen.verify_solvers(conv, direction); });
}
