// Branches, calls, barriers, waits, messages and hardware registers.
#include "base/error.hpp"
#include "check/registers.hpp"
#include "isa/meaning.hpp"
#include "memory/cached_access.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

// Form::Control gives a handler the instruction's 16-bit constant.
u32 constant_of(const Instruction& instruction) { return u32(instruction.immediate[0]); }

void branch(Wave& wave, const Instruction& instruction) { wave.pc += u64(4 * i64{i16(constant_of(instruction))}); }

template <u16 reg, bool if_set>
void branch_on(Wave& wave, const Instruction& instruction) {
    const u64 tested = reg == sgpr::scc ? 1 : wave.all_lanes;
    // Skipping code that no lane runs changes no result.
    if (wave.checker != nullptr && reg != sgpr::exec) wave.checker->check_condition(instruction, reg, tested);
    if (((wave.pair(reg) & tested) != 0) == if_set) branch(wave, instruction);
}

u64 code_base(const Wave& wave) { return wave.group->launch().code_base(); }

void get_pc(Wave& wave, const Instruction& instruction) {
    wave.set_pair(instruction.result.reg, code_base(wave) + instruction.address + 4);
}

void set_pc(Wave& wave, const Instruction& instruction) { wave.pc = wave.scalar64(instruction, 0) - code_base(wave); }

void swap_pc(Wave& wave, const Instruction& instruction) {
    set_pc(wave, instruction);
    get_pc(wave, instruction);
}

void call(Wave& wave, const Instruction& instruction) {
    get_pc(wave, instruction);
    branch(wave, instruction);
}

template <WaveState state>
void enter(Wave& wave, const Instruction&) {
    wave.state = state;
}

void trap(Wave&, const Instruction& instruction) {
    constexpr u32 debugger_trap = 3;
    if (field(constant_of(instruction), 0, 8) != debugger_trap) fail(GFXEMU_TRAP, "the kernel trapped");
}

void illegal(Wave& wave, const Instruction& instruction) {
    wave.abandon(Fault::IllegalInstruction, instruction, "ran past the end of its code");
}

void send_message(Wave& wave, const Instruction& instruction) {
    constexpr u32 interrupt = 1;
    constexpr u32 release_registers = 3;
    const u32 message = field(constant_of(instruction), 0, 8);
    if (message == interrupt)
        wave.group->interrupt_host();
    else if (message != release_registers)
        fail(GFXEMU_UNSUPPORTED, "the emulator lacks message %u", message);
}

void wait(Wave& wave, const Instruction& instruction) {
    for (const Counter counter : {Counter::Memory, Counter::Lds, Counter::Scalar, Counter::Store})
        wave.checker->wait(counter, unsigned(instruction.immediate[size_t(counter)]));
}

void acquire(Wave& wave, const Instruction&) {
    if (wave.checker != nullptr) wave.group->order().acquire(wave);
}

void empty_vector_cache(Wave& wave, const Instruction& instruction) {
    invalidate_vector_cache(wave, instruction);
    acquire(wave, instruction);
}

void write_back(Wave& wave, const Instruction&) {
    if (wave.checker != nullptr) wave.group->order().write_back(wave);
}

// Global wave sync: a barrier for as many waves of the grid as the source says, plus one. A wave repeats it until all have come.
void wait_for_grid(Wave& wave, const Instruction& instruction) {
    std::atomic<u64>& arrivals = wave.group->launch().grid_arrivals;
    wave.group->take_turn();
    if (wave.awaited_arrivals == 0) {
        const u64 waves = u64{wave.v[instruction.source[0].reg][wave.exec() == 0 ? 0 : lowest_bit(wave.exec())]} + 1;
        wave.awaited_arrivals = round_up(++arrivals, waves);
        if (wave.checker != nullptr) wave.group->order().signal(wave, instruction);
    }
    if (arrivals >= wave.awaited_arrivals) {
        wave.awaited_arrivals = 0;
        if (wave.checker == nullptr) return;
        wave.group->order().observe_all(wave);
        wave.group->order().note_wait(wave);
    } else {
        wave.pc = instruction.address;
        wave.state = WaveState::Polling;
    }
}

// Counts instructions, so that a kernel that times itself stays reproducible.
void read_clock(Wave& wave, const Instruction& instruction) { wave.set_pair(instruction.result.reg, wave.group->instructions()); }

void ask_for_answer(Wave& wave, const Instruction& instruction) {
    constexpr u32 doorbell = 128;
    constexpr u32 real_time = 131;
    const u32 message = field(constant_of(instruction), 0, 8);
    if (message != doorbell && message != real_time) fail(GFXEMU_UNSUPPORTED, "the emulator lacks message %u", message);
    // Kernels ask for their queue's doorbell only to name it in an interrupt.
    const u64 answer = message == real_time ? wave.group->instructions() : 0;
    std::memcpy(&wave.s[instruction.result.reg], &answer, size_t{4} * instruction.result.count);
    if (wave.checker != nullptr) wave.checker->issue(Counter::Scalar, instruction, ~u64{0});
}

struct HardwareField {
    enum Register : u32 {
        Mode = 1,
        Status = 2,
        TrapStatus = 3,
        Id = 4,
        Apertures = 15,
        ScratchLow = 20,
        ScratchHigh = 21,
        Id1 = 23,
        Id2 = 24,
        Cycles = 29
    };

    explicit HardwareField(const Instruction& instruction)
        : id(field(constant_of(instruction), 0, 6)),
          first(field(constant_of(instruction), 6, 5)),
          count(field(constant_of(instruction), 11, 5) + 1) {}

    u32 id;
    unsigned first;
    unsigned count;
};

u32 hardware_register(const Wave& wave, u32 id) {
    switch (id) {
        case HardwareField::Mode: return wave.mode;
        case HardwareField::Apertures: return GFXEMU_SHARED_APERTURE | (GFXEMU_PRIVATE_APERTURE >> 16);
        case HardwareField::Cycles: return u32(wave.group->instructions());
        case HardwareField::TrapStatus:
        case HardwareField::Id:
        case HardwareField::Id1:
        case HardwareField::Id2:
        case HardwareField::ScratchLow:
        case HardwareField::ScratchHigh: return 0;
        default: fail(GFXEMU_UNSUPPORTED, "the emulator cannot read hardware register %u", id);
    }
}

void get_register(Wave& wave, const Instruction& instruction) {
    const HardwareField part(instruction);
    wave.s[instruction.result.reg] = field(hardware_register(wave, part.id), part.first, part.count);
}

void set_mode_field(Wave& wave, unsigned first, unsigned count, u32 value) {
    wave.set_mode(u32(replace_bits(wave.mode, low_bits(count) << first, u64{value} << first)));
}

void set_register(Wave& wave, const Instruction& instruction) {
    const HardwareField part(instruction);
    // Each wave's scratch starts at 0 here, wherever the kernel thinks it is.
    if (part.id == HardwareField::ScratchLow || part.id == HardwareField::ScratchHigh) return;
    if (part.id == HardwareField::TrapStatus) return;  // No exception is ever noted there.
    if (part.id != HardwareField::Mode) fail(GFXEMU_UNSUPPORTED, "the emulator cannot write hardware register %u", part.id);
    set_mode_field(wave, part.first, part.count, wave.scalar32(instruction, 0));
    constexpr unsigned saturates_narrow_floats = 23;
    if (bit(wave.mode, saturates_narrow_floats) && wave.group->launch().target().generation == Generation::Cdna4)
        fail(GFXEMU_UNSUPPORTED, "the emulator lacks the mode FP16_OVFL, in which conversions saturate");
}

template <unsigned first>
void set_mode_nibble(Wave& wave, const Instruction& instruction) {
    set_mode_field(wave, first, 4, constant_of(instruction));
}

Meaning control(Handler run, Type result = Type::None) {
    return meaning_of(run, Form::Control, result).with(result == Type::None ? NoResult : 0);
}

void define_jumps() {
    define("s_branch", control(branch).with(EndsBlock | Jumps));
    define("s_cbranch_scc0", control(branch_on<sgpr::scc, false>).with(EndsBlock | Branches));
    define("s_cbranch_scc1", control(branch_on<sgpr::scc, true>).with(EndsBlock | Branches));
    define("s_cbranch_vccz", control(branch_on<sgpr::vcc, false>).with(EndsBlock | Branches));
    define("s_cbranch_vccnz", control(branch_on<sgpr::vcc, true>).with(EndsBlock | Branches));
    define("s_cbranch_execz", control(branch_on<sgpr::exec, false>).with(EndsBlock | Branches));
    define("s_cbranch_execnz", control(branch_on<sgpr::exec, true>).with(EndsBlock | Branches));
    define("s_getpc_b64", control(get_pc, Type::U64));
    define("s_setpc_b64", control(set_pc).takes(Type::U64).with(EndsBlock));
    define("s_swappc_b64", control(swap_pc, Type::U64).takes(Type::U64).with(EndsBlock));
    define("s_call_b64", control(call, Type::U64).with(EndsBlock));
}

}  // namespace

void define_control() {
    define_jumps();
    define("s_endpgm", control(enter<WaveState::Ended>).with(EndsBlock));
    define("s_barrier", control(enter<WaveState::AtBarrier>).with(EndsBlock));
    // Compilers put s_barrier_signal just before it.
    define("s_barrier_wait", control(enter<WaveState::AtBarrier>).with(EndsBlock));
    define("ds_gws_barrier", control(wait_for_grid).takes(Type::U32).with(EndsBlock).flows(Flow::Own));
    // It gives the count for the first barrier, which every barrier gives again.
    define("ds_gws_init", meaning_of(nullptr, Form::Nothing));
    define("s_sleep", control(enter<WaveState::Polling>).with(EndsBlock | Pauses));
    define("s_trap", control(trap).with(EndsBlock));
    define("s_code_end", control(illegal).with(EndsBlock));
    define("v_illegal", control(illegal).with(EndsBlock));
    define("s_sendmsg", control(send_message));
    define("s_sendmsg_rtn_b32", control(ask_for_answer, Type::U32));
    define("s_sendmsg_rtn_b64", control(ask_for_answer, Type::U64));
    define("s_memtime", control(read_clock, Type::U64));
    define("s_memrealtime", control(read_clock, Type::U64));
    define("s_getreg_b32", control(get_register, Type::U32));
    define("s_setreg_b32", control(set_register).takes(Type::U32));
    define("s_setreg_imm32_b32", control(set_register).takes(Type::U32));
    define("s_round_mode", control(set_mode_nibble<0>));
    define("s_denorm_mode", control(set_mode_nibble<4>));

    for (const char* opcode : {"s_waitcnt", "s_waitcnt_vmcnt", "s_waitcnt_lgkmcnt", "s_wait_loadcnt", "s_wait_dscnt", "s_wait_kmcnt",
                               "s_wait_loadcnt_dscnt", "s_wait_storecnt_dscnt", "s_wait_idle", "s_waitcnt_vscnt", "s_wait_storecnt"})
        define(opcode, meaning_of(wait, Form::Wait));

    // Their forms with _vol spare just the lines that outlast a launch.
    define("buffer_wbinvl1", control(empty_vector_cache).with(Pauses));
    define("s_dcache_inv", control(invalidate_scalar_cache));

    // The fences between workgroups, as in the memory model of LLVM's AMDGPUUsage. A release is otherwise only a wait.
    for (const char* opcode : {"buffer_wbinvl1_vol", "buffer_gl1_inv"}) define(opcode, control(acquire).with(Pauses));
    for (const char* opcode : {"buffer_inv", "global_inv"}) define(opcode, control(acquire).with(Pauses | Scoped));
    define("buffer_wbl2", control(write_back).with(Scoped));

    // Timing, caches, and the counters of what has no result.
    for (const char* opcode : {"s_nop",
                               "v_nop",
                               "s_setprio",
                               "s_wakeup",
                               "s_icache_inv",
                               "s_dcache_inv_vol",
                               "s_dcache_wb",
                               "s_dcache_wb_vol",
                               "s_gl1_inv",
                               "buffer_invl2",
                               "buffer_gl0_inv",
                               "global_wb",
                               "s_barrier_signal",
                               "s_prefetch_data",
                               "s_prefetch_inst",
                               "s_clause",
                               "s_delay_alu",
                               "s_inst_prefetch",
                               "s_set_inst_prefetch_distance",
                               "s_waitcnt_depctr",
                               "s_wait_alu",
                               "s_waitcnt_expcnt",
                               "s_wait_expcnt",
                               "s_wait_samplecnt",
                               "s_wait_bvhcnt",
                               "s_ttracedata"})
        define(opcode, meaning_of(nullptr, Form::Nothing));
}

}  // namespace gfxemu
