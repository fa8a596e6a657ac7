// gfx803's caches, as far as they outlast a launch. docs/emulator.md has the rule, and what a card measured.
//
// Within a launch memory is coherent, so a line takes its bytes only when the launch ends.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "memory/address_space.hpp"

namespace gfxemu {

struct Line {
    static constexpr u32 size = 64;
    using Contents = std::array<u8, size>;

    // What the running launch has done with it.
    enum class Use : u8 { None, Fetched, Hit, Overwritten };

    u64 address = 0;  // on the card; 0 if there is no line
    u64 last_used = 0;
    bool lasting = false;
    Use use = Use::None;

    // The load that left it.
    const std::string* kernel = nullptr;
    u32 instruction = 0;
    u32 descriptor = 0;  // word 3

    Contents held{};
    Contents in_memory{};                 // when the launch began
    const std::string* missed = nullptr;  // the last write that changed the memory, if any has
};

// 16 KiB in sets of four lines, of which the least recently used goes first.
class Cache {
public:
    bool empty() const { return lasting_ == 0; }
    Line* find(u64 address);
    // Fetches the line if it is not there.
    Line& load(u64 address);
    void keep(Line& line, u32 instruction, u32 descriptor);
    void drop(Line& line);
    void clear();

    template <class Visit>
    void each_line(Visit visit) {
        for (Set& set : sets_)
            for (Line& line : set)
                if (line.address != 0) visit(line);
    }

private:
    using Set = std::array<Line, 4>;

    Set& set_of(u64 address) { return sets_[address / Line::size % sets_.size()]; }

    std::array<Set, 64> sets_;
    u64 clock_ = 0;
    unsigned lasting_ = 0;
};

struct UnitCaches {
    Cache vector;
    Cache scalar;
};

// Those of all compute units. Workgroup n of a launch runs on unit n, modulo their number.
class Caches {
public:
    // With no units, nothing is ever cached.
    explicit Caches(unsigned units) : units_(units) {}

    size_t units() const { return units_.size(); }
    // Whether earlier launches left lines on the workgroup's unit.
    bool await(u64 workgroup) const { return any_left_ && units_[workgroup % units_.size()].left; }
    // For one workgroup of a unit at a time.
    UnitCaches& of(u64 workgroup);

    // Unit `first` becomes unit 0.
    void renumber(u64 first);
    void begin_launch(const AddressSpace& memory);
    void end_launch(const AddressSpace& memory, const std::string& kernel);
    // In place of end_launch, for work that passes by the caches.
    void note_writes(const AddressSpace& memory, const std::string& what);
    void clear();

private:
    struct Unit {
        std::unique_ptr<UnitCaches> caches;  // null until it is used
        bool left = false;
    };

    template <class Visit>
    void each_cache(Visit visit);
    const std::string* kept(const std::string& text) { return &*texts_.insert(text).first; }

    std::vector<Unit> units_;
    bool any_left_ = false;
    std::set<std::string> texts_;
};

}  // namespace gfxemu
