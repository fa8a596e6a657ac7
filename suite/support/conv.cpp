// flags: -O2
#include "support/conv.hpp"

#include <cmath>

#include "precompile/problem.hpp"

namespace gfx {
namespace {

const std::size_t pattern_length = 1000003;
const double affordable_products = 3e7;
// Winograd and FFT algorithms are not exact even on integers, and lose more than a plain sum does.
const double nearest_integer = 0.4, transform_loss = 8;
const double largest_exact_sum = 64;

Shape make_shape(int outer, int channels, const std::vector<int>& size, bool channels_last) {
    Shape shape;
    shape.lengths = {static_cast<std::size_t>(outer), static_cast<std::size_t>(channels)};
    shape.lengths.insert(shape.lengths.end(), size.begin(), size.end());
    shape.strides.resize(shape.lengths.size());
    std::size_t stride = channels_last ? channels : 1;
    for (std::size_t axis = shape.lengths.size(); axis-- > 2; stride *= shape.lengths[axis]) shape.strides[axis] = stride;
    shape.strides[1] = channels_last ? 1 : stride;
    shape.strides[0] = channels_last ? stride : stride * channels;
    return shape;
}

std::string joined(const std::vector<int>& numbers) {
    std::string text;
    for (int number : numbers) text += format("%s%d", text.empty() ? "" : "x", number);
    return text;
}

// A tensor with three spatial axes, the first of length 1 if the problem has two.
struct Tensor {
    long length[5], stride[5];
    const Values& pattern;

    Tensor(const Shape& shape, const Values& values) : length{1, 1, 1, 1, 1}, stride{1, 1, 1, 1, 1}, pattern(values) {
        for (std::size_t axis = 0; axis < shape.lengths.size(); ++axis) {
            const std::size_t place = axis < 2 ? axis : axis + 5 - shape.lengths.size();
            length[place] = shape.lengths[axis];
            stride[place] = shape.strides[axis];
        }
    }
    double at(long outer, long channel, const long* place) const {
        const std::size_t index = outer * stride[0] + channel * stride[1] + place[0] * stride[2] + place[1] * stride[3] + place[2] * stride[4];
        return pattern[index % pattern.size()];
    }
    void locate(std::size_t index, long* coordinates) const {
        for (int axis = 0; axis < 5; ++axis) coordinates[axis] = index / stride[axis] % length[axis];
    }
    template <typename Visit>
    void each_place(Visit visit) const {
        long place[3];
        for (place[0] = 0; place[0] < length[2]; ++place[0])
            for (place[1] = 0; place[1] < length[3]; ++place[1])
                for (place[2] = 0; place[2] < length[4]; ++place[2]) visit(place);
    }
};

// A transposed convolution is a plain one with x and y exchanged. "Wide" is the side that the filter slides over.
struct Geometry {
    Tensor wide, weights, narrow;
    long pad[3], stride[3], dilation[3];
    long wide_group, narrow_group;

    Geometry(const Conv& conv, const Tensor& x, const Tensor& w, const Tensor& y)
        : wide(conv.transposed ? y : x), weights(w), narrow(conv.transposed ? x : y), pad{0, 0, 0}, stride{1, 1, 1}, dilation{1, 1, 1},
          wide_group(wide.length[1] / conv.groups), narrow_group(narrow.length[1] / conv.groups) {
        for (std::size_t axis = 0, place = 3 - conv.size.size(); place < 3; ++axis, ++place) {
            pad[place] = conv.pad[axis];
            stride[place] = conv.stride[axis];
            dilation[place] = conv.dilation[axis];
        }
    }

    bool wide_place(const long* narrow_place, const long* tap, long* place) const {
        for (int axis = 0; axis < 3; ++axis) {
            place[axis] = narrow_place[axis] * stride[axis] + tap[axis] * dilation[axis] - pad[axis];
            if (place[axis] < 0 || place[axis] >= wide.length[axis + 2]) return false;
        }
        return true;
    }

    bool narrow_place(const long* wide_place, const long* tap, long* place) const {
        for (int axis = 0; axis < 3; ++axis) {
            const long scaled = wide_place[axis] + pad[axis] - tap[axis] * dilation[axis];
            place[axis] = scaled / stride[axis];
            if (scaled < 0 || scaled % stride[axis] || place[axis] >= narrow.length[axis + 2]) return false;
        }
        return true;
    }

    // Each calls add(product) for every term of one element.
    template <typename Add>
    void sum_narrow(std::size_t index, Add add) const {
        long at[5], place[3];
        narrow.locate(index, at);
        weights.each_place([&](const long* tap) {
            if (!wide_place(at + 2, tap, place)) return;
            for (long c = 0; c < wide_group; ++c) add(wide.at(at[0], at[1] / narrow_group * wide_group + c, place) * weights.at(at[1], c, tap));
        });
    }

    template <typename Add>
    void sum_wide(std::size_t index, Add add) const {
        long at[5], place[3];
        wide.locate(index, at);
        const long first = at[1] / wide_group * narrow_group;
        weights.each_place([&](const long* tap) {
            if (!narrow_place(at + 2, tap, place)) return;
            for (long k = first; k < first + narrow_group; ++k) add(narrow.at(at[0], k, place) * weights.at(k, at[1] % wide_group, tap));
        });
    }

    template <typename Add>
    void sum_weight(std::size_t index, Add add) const {
        long at[5], place[3];
        weights.locate(index, at);
        const long channel = at[0] / narrow_group * wide_group + at[1];
        for (long item = 0; item < wide.length[0]; ++item)
            narrow.each_place([&](const long* from) {
                if (wide_place(from, at + 2, place)) add(narrow.at(item, at[0], from) * wide.at(item, channel, place));
            });
    }
};

}  // namespace

Shape dense_shape(const std::vector<std::size_t>& lengths) {
    return make_shape(static_cast<int>(lengths[0]), static_cast<int>(lengths[1]), {lengths.begin() + 2, lengths.end()}, false);
}

const char* name_of(Direction direction) {
    return direction == Direction::Forward ? "forward" : direction == Direction::BackwardData ? "backward-data" : "backward-weights";
}

Conv::Conv(Type type, int batch, int in_channels, int out_channels, int size, int filter)
    : type(type), batch(batch), in_channels(in_channels), out_channels(out_channels), size(2, size), filter(2, filter), pad(2, 0),
      stride(2, 1), dilation(2, 1), output_pad(2, 0) {}

Conv::Conv(const std::string& row) {
    const Problem read(row);
    type = read.data_type == "fp16" ? Type::F16 : read.data_type == "bf16" ? Type::BF16 : Type::F32;
    batch = read.batch, in_channels = read.in_channels, out_channels = read.out_channels, groups = read.groups;
    size = read.size, filter = read.filter, pad = read.pad, stride = read.stride, dilation = read.dilation, output_pad = read.output_pad;
    transposed = read.transposed, channels_last = read.channels_last;
    for (std::size_t i = directions.size(); i-- > 0;)
        if (!(read.directions & static_cast<int>(directions[i]))) directions.erase(directions.begin() + i);
}

Shape Conv::x() const { return make_shape(batch, in_channels, size, channels_last); }

Shape Conv::w() const {
    return make_shape(transposed ? in_channels : out_channels, (transposed ? out_channels : in_channels) / groups, filter, channels_last);
}

Shape Conv::y() const {
    std::vector<int> out(size.size());
    for (std::size_t axis = 0; axis < out.size(); ++axis) {
        const int reach = dilation[axis] * (filter[axis] - 1) + 1 - 2 * pad[axis];
        out[axis] = transposed ? stride[axis] * (size[axis] - 1) + reach + output_pad[axis] : (size[axis] - reach) / stride[axis] + 1;
    }
    return make_shape(batch, out_channels, out, channels_last);
}

std::size_t Conv::bytes() const { return (x().count() + w().count() + y().count()) * size_of(type); }

std::string Conv::label() const {
    std::string text = format("%s n%d c%d k%d %s filter %s", name_of(type), batch, in_channels, out_channels, joined(size).c_str(), joined(filter).c_str());
    if (pad != std::vector<int>(pad.size(), 0)) text += " pad " + joined(pad);
    if (stride != std::vector<int>(pad.size(), 1)) text += " stride " + joined(stride);
    if (dilation != std::vector<int>(pad.size(), 1)) text += " dilation " + joined(dilation);
    if (groups > 1) text += format(" groups %d", groups);
    return text + (transposed ? " transposed" : "") + (channels_last ? " channels-last" : "");
}

ConvCase::ConvCase(const Conv& conv, Direction direction)
    : x(conv.type, conv.x().count()), w(conv.type, conv.w().count()), y(conv.type, conv.y().count()), conv_(conv), direction_(direction) {}

Buffer& ConvCase::result() { return direction_ == Direction::Forward ? y : direction_ == Direction::BackwardData ? x : w; }

std::size_t ConvCase::terms() const {
    if (direction_ == Direction::BackwardWeights) return conv_.transposed ? x.count() / conv_.in_channels : y.count() / conv_.out_channels;
    return w.count() / (direction_ == Direction::Forward ? conv_.out_channels : conv_.in_channels);
}

void ConvCase::fill(bool integers) {
    if (rehearsing()) return;
    integers_ = integers;
    bool first = true;
    const std::pair<Buffer*, Values*> tensors[] = {{&x, &x_}, {&w, &w_}, {&y, &y_}};
    for (const auto& tensor : tensors) {
        Buffer& buffer = *tensor.first;
        if (&buffer == &result()) continue;
        const std::size_t count = std::min(buffer.count(), pattern_length);
        if (!integers) *tensor.second = random_values(conv_.type, count);
        else if (first) *tensor.second = sparse_units(conv_.type, count, terms(), largest_exact_sum / 2);
        else *tensor.second = small_integers(conv_.type, count, 1);
        buffer.tile(*tensor.second);
        first = false;
    }
    result().poison();
}

Expected ConvCase::reference(std::size_t first, std::size_t count) const {
    const Geometry geometry(conv_, Tensor(conv_.x(), x_), Tensor(conv_.w(), w_), Tensor(conv_.y(), y_));
    // Some f16 kernels also sum in f16.
    const Type compute = conv_.type == Type::F16 ? Type::F16 : Type::F32;
    Expected expected;
    for (std::size_t index = first; index < first + count; ++index) {
        double sum = 0, magnitude = 0;
        const auto add = [&](double product) { sum += product, magnitude += std::fabs(product); };
        if (direction_ == Direction::BackwardWeights) geometry.sum_weight(index, add);
        else if ((direction_ == Direction::Forward) != conv_.transposed) geometry.sum_narrow(index, add);
        else geometry.sum_wide(index, add);
        expected.values.push_back(sum);
        const bool exact = integers_ && magnitude <= exact_limit(conv_.type);
        // Going backward, the solvers that use GEMM round partial sums to bf16, and those may be far larger than the whole.
        const bool rounds_parts = conv_.type == Type::BF16 && (direction_ != Direction::Forward || conv_.transposed);
        const double rounded = rounds_parts ? std::fmax(std::fabs(sum), magnitude / transform_loss) : sum;
        expected.bounds.push_back(exact ? nearest_integer : transform_loss * error_bound(conv_.type, compute, terms(), magnitude + 1, rounded));
    }
    return expected;
}

void ConvCase::expect(const std::string& what) {
    x.expect_guards("x");
    w.expect_guards("w");
    y.expect_guards("y");
    if (rehearsing()) return;
    const Buffer& out = result();
    const std::size_t count = out.count(), affordable = static_cast<std::size_t>(affordable_products / terms());
    if (count <= affordable) return out.expect(reference(0, count), what);

    std::vector<std::size_t> middles = {0, count};
    const std::size_t boundary = (std::size_t(1) << 31) / size_of(conv_.type);
    for (std::size_t at = boundary; at < count; at += boundary) middles.push_back(at);
    for (int i = 0; i < 8; ++i) middles.push_back(random_bits() % count);
    const std::size_t window = std::min(count, std::max<std::size_t>(2, affordable / middles.size()));
    for (std::size_t middle : middles) {
        const std::size_t first = std::min(middle - std::min(middle, window / 2), count - window);
        out.expect(reference(first, window), what, first);
    }
}

}  // namespace gfx
