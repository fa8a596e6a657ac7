// flags: -O2
#include "support/quantize.hpp"

#include <algorithm>
#include <cmath>

namespace gfx {
namespace {

const int largest_block = 4096, rows = 8, width = 1024;
// An element this near the middle between two levels may go to either.
const double tie = 1e-5;

Values levels_of(int bits) {
    // NF4, the quantiles of a normal distribution (Dettmers et al. 2023, QLoRA, appendix E).
    Values levels = {-1, -0.6961928010, -0.5250730515, -0.3949174881, -0.2844413817, -0.1847734302, -0.0910500363, 0,
                     0.0795802996, 0.1609302014, 0.2461123019, 0.3379152417, 0.4407098293, 0.5626170039, 0.7229568362, 1};
    if (bits == 8) {
        levels.resize(256);
        for (int i = 0; i < 256; ++i) levels[i] = i / 127.5 - 1;
    }
    for (double& level : levels) level = rounded(Type::F32, level);
    return levels;
}

double distance_to_nearest(const Values& levels, double value) {
    const auto above = std::lower_bound(levels.begin() + 1, levels.end() - 1, value);
    return std::fmin(std::fabs(*above - value), std::fabs(above[-1] - value));
}

// Neighbouring blocks get different sizes, so that a scale from the wrong block or the wrong lanes shows.
Values draw(int block) {
    Values values = random_values(Type::F32, rows * width);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= 1 << i / block % 5;
    return values;
}

// Judges the scales and the codes, and returns what they stand for.
Values expect_quantized(const Quantized& made, const Values& values, const Values& levels, const std::string& run) {
    Values scales(made.count / made.block), meant(made.count);
    for (int i = 0; i < made.count; ++i) scales[i / made.block] = std::fmax(scales[i / made.block], std::fabs(values[i]));
    made.scales.expect({scales, {}}, "the blocks' scales" + run);
    made.codes.expect_guards("the codes");
    const Values bytes = made.codes.read();
    for (int i = 0; i < made.count; ++i) {
        const int code = made.bits == 8 ? static_cast<int>(bytes[i]) : static_cast<int>(bytes[i / 2]) >> (i % 2 ? 0 : 4) & 15;
        const double scale = scales[i / made.block], unit = values[i] / scale;
        if (std::fabs(levels[code] - unit) > distance_to_nearest(levels, unit) + tie)
            expect(false, format("the codes%s: element %d is %.6g of its block's scale, but got the level %.6g", run.c_str(), i, unit, levels[code]));
        meant[i] = levels[code] * scale;
    }
    return meant;
}

void expect_product(const Quantizer& quantizer, const Quantized& made, const Values& w, const std::string& run) {
    const Values x = random_values(Type::F32, width);
    Buffer y(Type::F32, rows);
    quantizer.multiply(made, Buffer(Type::F32, x), y);
    Expected expected;
    for (int row = 0; row < rows; ++row) {
        double sum = 0, magnitude = 0;
        for (int i = 0; i < width; ++i) sum += w[row * width + i] * x[i], magnitude += std::fabs(w[row * width + i] * x[i]);
        expected.values.push_back(sum);
        expected.bounds.push_back(error_bound(Type::F32, Type::F32, width, magnitude, sum));
    }
    y.expect(expected, "the 4-bit matrix-vector product" + run);
}

void round_trip(const Quantizer& quantizer, int bits, int block, const std::string& run) {
    const int count = rows * width;
    const Values levels = levels_of(bits), values = draw(block);
    Quantized made = {bits, block, count, Buffer(Type::F32, levels), Buffer(Type::U8, count * bits / 8), Buffer(Type::F32, count / block)};
    quantizer.quantize(Buffer(Type::F32, values), made);
    const Values meant = expect_quantized(made, values, levels, run);

    Buffer restored(Type::F32, count);
    quantizer.dequantize(made, restored);
    Expected expected = {meant, {}};
    for (double value : meant) expected.bounds.push_back(error_bound(Type::F32, Type::F32, 1, std::fabs(value), value));
    restored.expect(expected, "the restored values" + run);
    if (bits == 4) expect_product(quantizer, made, meant, run);
}

}  // namespace

void quantize_steps(const Quantizer& quantizer, int bits, int smallest_block) {
    for (int block = smallest_block; block <= largest_block; block *= 2)
        step(format("%d-bit, blocks of %d", bits, block), [&] {
            // Blocks no wider than a wavefront are where a wrong lane count tells.
            const int runs = repeats(block <= 64 ? 50 : 4);
            for (int run = 1; run <= runs; ++run) round_trip(quantizer, bits, block, format(" in run %d of %d", run, runs));
        });
}

}  // namespace gfx
