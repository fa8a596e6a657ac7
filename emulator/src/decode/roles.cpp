#include "decode/roles.hpp"

#include <algorithm>
#include <bitset>

#include "check/registers.hpp"

namespace gfxemu {
namespace {

using Path = std::vector<const Instruction*>;

class RegisterSet {
public:
    bool has(const Operand& operand) const {
        for (unsigned word = 0; operand.in_registers() && word < operand.count; ++word)
            if (slots_[RegisterChecker::slot_of(operand.place, operand.reg + word)]) return true;
        return false;
    }
    bool feeds(const Instruction& instruction) const {
        return std::any_of(instruction.source.begin(), instruction.source.end(), [&](const Operand& source) { return has(source); });
    }
    bool feeds_address(const Instruction& access) const {
        return has(access.source[0]) || (access.meaning->form != Form::Lds && (has(access.source[2]) || has(access.source[3])));
    }
    void set_results(const Instruction& instruction, bool value) {
        for (const Operand* operand : {&instruction.result, &instruction.flag})
            for (unsigned word = 0; operand->in_registers() && word < operand->count; ++word)
                slots_[RegisterChecker::slot_of(operand->place, operand->reg + word)] = value;
    }

private:
    std::bitset<RegisterChecker::quiet_slot> slots_;
};

bool is_shared_access(const Instruction& instruction) {
    return instruction.meaning->accesses_memory() && instruction.meaning->form != Form::Scratch;
}

bool is_shared_write(const Instruction& instruction) {
    return is_shared_access(instruction) && instruction.meaning->access.direction != Direction::Load;
}

// What an access's value has reached at the end of a path from it.
struct Reach {
    Reach(const Instruction& access, const Path& path) {
        registers.set_results(access, true);
        bool in_condition = false;
        for (const Instruction* each : path) {
            const bool fed = registers.feeds(*each);
            registers.set_results(*each, fed);
            in_condition |= fed && (each->result.place == Place::Scalar || each->flag.present());
            decides |= in_condition && (each->meaning->has(Branches) || each->meaning->has(WritesExec));
        }
    }

    RegisterSet registers;
    bool decides = false;  // a branch, or which lanes run
};

// Follows the short paths from an instruction, up to the first write, barrier or call.
class Search {
public:
    explicit Search(Program& program) : program_(program) {}

    // `meet` gets each access, with its block and the path before it. It returns a role to end the search.
    template <class Meet>
    Role from(const Block& block, const Instruction& start, Meet meet) {
        start_ = start.address;
        return walk(block, size_t(&start - block.instructions.data()) + 1, meet);
    }

private:
    static constexpr size_t longest_path = 64;

    template <class Meet>
    Role walk(const Block& block, size_t index, Meet& meet) {
        for (; index < block.instructions.size(); ++index) {
            const Instruction& each = block.instructions[index];
            if (each.meaning == nullptr || path_.size() == longest_path || steps_ == 0) return Role::Plain;
            // Only the checker has waits, and a role must not depend on it.
            if (each.meaning->form == Form::Wait) continue;
            --steps_;
            if (is_shared_access(each)) {
                const Role role = meet(block, each, path_);
                if (role != Role::Plain || each.address == start_ || is_shared_write(each)) return role;
            }
            path_.push_back(&each);
        }
        if (block.instructions.empty()) return Role::Plain;
        const Instruction& last = block.instructions.back();
        const size_t length = path_.size();
        const auto go_on = [&](u64 address) {
            const bool was_there = std::find(entered_.begin(), entered_.end(), address) != entered_.end();
            const Block* next = was_there ? nullptr : program_.block_at(address);
            if (next == nullptr) return Role::Plain;
            entered_.push_back(address);
            const Role role = walk(*next, 0, meet);
            entered_.pop_back();
            path_.resize(length);
            return role;
        };
        const bool branches = last.meaning->has(Branches);
        const Role role = branches || last.meaning->has(Jumps) ? go_on(block.end + u64(4 * i64{i16(last.immediate[0])})) : Role::Plain;
        return role == Role::Plain && (branches || last.meaning->has(Pauses)) ? go_on(block.end) : role;
    }

    Program& program_;
    u32 start_ = 0;
    unsigned steps_ = 8 * longest_path;
    Path path_;
    std::vector<u64> entered_;
};

// `path` leads from the access back to it.
Role role_in_loop(const Instruction& access, const Path& path) {
    const Reach reach(access, path);
    if (!reach.decides || reach.registers.feeds_address(access)) return Role::Plain;
    if (is_shared_write(access) && reach.registers.feeds(access)) return Role::Retry;

    // What one turn hands to the next, but for the masks of the lanes that are done. The second pass finds what stays so.
    RegisterSet carried;
    for (const Instruction* each : path) carried.set_results(*each, true);
    bool counts = false;
    for (const bool settled : {false, true}) {
        carried.set_results(access, false);
        for (const Instruction* each : path) {
            const Flow flow = each->meaning->flow;
            const bool fed = flow != Flow::Bitwise && flow != Flow::Select && carried.feeds(*each);
            if (settled && fed && is_shared_access(*each)) return Role::Plain;
            counts |= settled && fed;
            carried.set_results(*each, fed);
        }
    }
    // A loop that counts does some work, unless it backs off.
    const bool pauses = std::any_of(path.begin(), path.end(), [](const Instruction* each) { return each->meaning->has(Pauses); });
    return carried.feeds_address(access) || (counts && !pauses) ? Role::Plain : Role::Poll;
}

Role role_in_own_loop(Program& program, const Block& block, const Instruction& access) {
    return Search(program).from(block, access, [&](const Block&, const Instruction& met, const Path& path) {
        return met.address == access.address ? role_in_loop(access, path) : Role::Plain;
    });
}

bool compares_with(const Instruction& atomic, const RegisterSet& registers) {
    if (!atomic.meaning->has(Compares)) return false;
    if (atomic.meaning->form == Form::Lds) return registers.has(atomic.source[1]) && registers.has(atomic.source[2]);
    const u8 words = atomic.meaning->access.words;
    return registers.has({Place::Vector, u16(atomic.source[1].reg + words), words, Type::None});
}

bool in_one_memory(const Instruction& first, const Instruction& second) {
    return (first.meaning->form == Form::Lds) == (second.meaning->form == Form::Lds);
}

// Tensile loads a whole batch, and then tries a compare-and-swap for each load.
bool is_guess_in_batch(const Block& block, const Instruction& load) {
    RegisterSet registers;
    registers.set_results(load, true);
    for (const Instruction* each = &load + 1; each <= &block.instructions.back() && each->meaning != nullptr; ++each) {
        if (is_shared_write(*each)) {
            if (!each->meaning->has(Compares) || registers.feeds_address(*each)) return false;
            if (in_one_memory(load, *each) && compares_with(*each, registers)) return true;
        }
        registers.set_results(*each, registers.feeds(*each));
    }
    return false;
}

}  // namespace

Role find_role(Program& program, const Block& block, const Instruction& instruction) {
    if (!instruction.result.present()) return Role::Plain;
    const Role role = Search(program).from(block, instruction, [&](const Block& holder, const Instruction& met, const Path& path) {
        if (met.address == instruction.address) return role_in_loop(instruction, path);
        const Direction direction = met.meaning->access.direction;
        if (direction == Direction::Store || !in_one_memory(met, instruction)) return Role::Plain;
        const Reach reach(instruction, path);
        if (reach.registers.feeds_address(met)) return Role::Plain;
        const bool then_polls = reach.decides && role_in_own_loop(program, holder, met) == Role::Poll;
        if (is_shared_write(instruction)) return then_polls ? Role::Arrival : Role::Plain;
        // Compilers put a copy of a loop's test before it.
        if (then_polls) return Role::Poll;
        return direction == Direction::Atomic && (reach.decides || compares_with(met, reach.registers)) ? Role::Guess : Role::Plain;
    });
    return role == Role::Plain && !is_shared_write(instruction) && is_guess_in_batch(block, instruction) ? Role::Guess : role;
}

}  // namespace gfxemu
