#include "run/wave.hpp"

#include "base/error.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

constexpr unsigned polls_that_make_a_wait = 8;

// `denormals` is a field of MODE: bit 0 allows them as inputs, and bit 1 as results.
constexpr u32 host_control_for(Rounding rounding, u32 denormals) {
    constexpr u32 no_exceptions = 0x1f80;
    constexpr u32 flush_inputs = 0x40;
    constexpr u32 flush_results = 0x8000;
    constexpr u32 host_rounding[] = {_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN, _MM_ROUND_TOWARD_ZERO};
    return no_exceptions | host_rounding[size_t(rounding)] | (bit(denormals, 0) ? 0 : flush_inputs) |
           (bit(denormals, 1) ? 0 : flush_results);
}

}  // namespace

void Wave::set_mode(u32 value) {
    mode = value;
    const auto single_rounding = Rounding(field(mode, 0, 2));
    const u32 single_denormals = field(mode, 4, 2);
    const u32 double_denormals = field(mode, 6, 2);
    controls[size_t(FloatMode::Single)] = host_control_for(single_rounding, single_denormals);
    controls[size_t(FloatMode::Double)] = host_control_for(half_rounding(), double_denormals);
    controls[size_t(FloatMode::Flushing)] = host_control_for(single_rounding, 0);
    controls[size_t(FloatMode::SingleNearest)] = host_control_for(Rounding::Nearest, single_denormals);
    controls[size_t(FloatMode::DoubleNearest)] = host_control_for(Rounding::Nearest, double_denormals);
    controls[size_t(FloatMode::Exact)] = host_control_for(Rounding::Nearest, 3);
}

void Wave::switch_host_control(FloatMode float_mode) {
    host_control = controls[size_t(float_mode)];
    _mm_setcsr(host_control);
}

void Wave::note_poll(const Instruction& instruction, u64 address, u32 value) {
    const u64 poll = scramble(address) + value;
    polled_at = instruction.address;
    if (poll != last_polls[0] && poll != last_polls[1]) {
        last_polls = {poll, last_polls[0]};
        repeated_polls = 0;
    } else if (++repeated_polls >= polls_that_make_a_wait || instruction.role() == Role::Poll) {
        state = WaveState::Polling;
    }
}

Spot Wave::spot(const Instruction& instruction, u64 among) const {
    Spot spot{instruction.address, group->index(), index};
    const Meaning* meaning = instruction.meaning;
    if (among != 0 && meaning != nullptr && meaning->form != Form::ScalarMemory) spot.lane = lowest_bit(among);
    spot.writes = meaning != nullptr && meaning->access.direction != Direction::Load;
    return spot;
}

void Wave::report(Fault fault, const Instruction& instruction, const std::string& detail, u64 among) const {
    group->report({fault, spot(instruction, among), detail});
}

void Wave::abandon(Fault fault, const Instruction& instruction, const std::string& detail) const {
    report(fault, instruction, detail);
    throw Error(GFXEMU_FINDING, detail);
}

}  // namespace gfxemu
