// A convolution as a problem, and a host reference that can judge any part of an answer of any size.
#pragma once

#include "harness/buffer.hpp"

namespace gfx {

enum class Direction { Forward = 1, BackwardData = 2, BackwardWeights = 4 };

const char* name_of(Direction direction);

// A tensor's lengths and strides: batch (or filter), channel, then the spatial axes.
struct Shape {
    std::vector<std::size_t> lengths, strides;
    std::size_t count() const { return lengths[0] * strides[0]; }
};

// With the last axis running fastest.
Shape dense_shape(const std::vector<std::size_t>& lengths);

struct Conv {
    // In two dimensions, square, with stride 1 and no padding. Change the fields for more.
    Conv(Type type, int batch, int in_channels, int out_channels, int size, int filter);
    // From a row that gfxforge made of a MIOpenDriver line.
    explicit Conv(const std::string& row);

    Type type;
    int batch, in_channels, out_channels;
    std::vector<int> size, filter, pad, stride, dilation, output_pad;  // per spatial axis
    int groups = 1;
    bool transposed = false;
    bool channels_last = false;
    std::vector<Direction> directions = {Direction::Forward, Direction::BackwardData, Direction::BackwardWeights};

    Shape x() const;
    Shape w() const;
    Shape y() const;
    // Of the three tensors that any one direction needs.
    std::size_t bytes() const;
    std::string label() const;
};

// The three tensors of one direction on the device: two inputs with seeded data, and a poisoned result. A large
// input repeats a pattern of prime length, so the host never holds more than a few megabytes of it.
class ConvCase {
public:
    ConvCase(const Conv& conv, Direction direction);
    // Small integers, whose results any algorithm must round to, or random data.
    void fill(bool integers);
    Buffer& result();
    // Compares all of a small result. Of a large one: both ends, each side of every 2^31 bytes, and random places.
    void expect(const std::string& what);

    Buffer x, w, y;

private:
    Expected reference(std::size_t first, std::size_t count) const;
    std::size_t terms() const;

    const Conv conv_;
    const Direction direction_;
    bool integers_ = false;
    Values x_, w_, y_;
};

}  // namespace gfx
