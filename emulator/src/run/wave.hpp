// The state of one wavefront.
#pragma once

#include "base/half.hpp"
#include "check/findings.hpp"
#include "isa/instruction.hpp"

namespace gfxemu {

class Workgroup;
class RegisterChecker;
struct Block;

// Polling: it waits for memory to change, so others should run.
enum class WaveState : u8 { Running, Polling, AtBarrier, Ended };

struct Wave {
    u64 all_lanes = 0;
    unsigned lanes = 0;
    bool is_gfx8 = false;
    u32 host_control = 0;  // what the host's MXCSR holds, or 0 if that is not known
    std::array<u32, size_t(FloatMode::Count)> controls{};
    WaveState state = WaveState::Ended;
    u64 pc = 0;                          // In a block, the address after it.
    RegisterChecker* checker = nullptr;  // null if it is off
    Workgroup* group = nullptr;
    const Block* block = nullptr;
    const Instruction* instruction = nullptr;  // null between blocks
    unsigned index = 0;
    u32 mode = 0;
    std::array<u64, 2> last_polls{};  // hashes of the place and the value
    unsigned repeated_polls = 0;
    u32 polled_at = 0;
    u64 awaited_arrivals = 0;  // at the grid's barrier, or 0

    std::array<u32, sgpr::count> s{};
    std::array<Row, vgpr::count> v;

    u64 pair(unsigned reg) const { return read_as<u64>(&s[reg]); }
    void set_pair(unsigned reg, u64 value) { write_as(&s[reg], value); }
    u64 mask(unsigned reg) const { return pair(reg) & all_lanes; }
    void set_mask(unsigned reg, u64 value) { set_pair(reg, replace_bits(pair(reg), all_lanes, value)); }
    u64 exec() const { return mask(sgpr::exec); }
    // How many lanes to compute: often only the first few are active.
    unsigned reach() const { return reach_of(exec()); }

    u32 scalar32(const Instruction& instruction, unsigned source) const {
        const Operand& operand = instruction.source[source];
        return operand.place == Place::Scalar ? s[operand.reg] : u32(instruction.constant[source]);
    }
    u64 scalar64(const Instruction& instruction, unsigned source) const {
        const Operand& operand = instruction.source[source];
        return operand.place == Place::Scalar ? pair(operand.reg) : instruction.constant[source];
    }

    void set_mode(u32 value);
    Rounding half_rounding() const { return Rounding(field(mode, 2, 2)); }
    bool reads_half_denormals() const { return bit(mode, 6); }
    bool writes_half_denormals() const { return bit(mode, 7); }
    // `mul:2` and its kin are ignored in IEEE mode, and if results may be denormal.
    bool scales_results(Type type) const { return !bit(mode, 9) && !bit(mode, type == Type::F32 ? 5 : 7); }
    bool clamps_nan_to_zero() const { return bit(mode, 8); }

    // The host rounds and flushes for us. Switching is slow, and rare.
    bool uses(FloatMode float_mode) const { return controls[size_t(float_mode)] == host_control; }
    void use(FloatMode float_mode) {
        if (!uses(float_mode)) switch_host_control(float_mode);
    }

    // Notes a look at memory that others may change. The same look again and again is a wait.
    void note_poll(const Instruction& instruction, u64 address, u32 value);

    // It names the first of the lanes, if there is one.
    Spot spot(const Instruction& instruction, u64 among) const;
    void report(Fault fault, const Instruction& instruction, const std::string& detail, u64 among = 0) const;
    // Reports, and ends the launch.
    [[noreturn]] void abandon(Fault fault, const Instruction& instruction, const std::string& detail) const;

private:
    void switch_host_control(FloatMode float_mode);
};

}  // namespace gfxemu
