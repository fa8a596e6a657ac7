#include "memory/caches.hpp"

#include <algorithm>

namespace gfxemu {
namespace {

// Returns the line's allocation if the memory has changed since the last look.
const Allocation* look_at_memory(Line& line, const AddressSpace& memory) {
    const Allocation* allocation = memory.find_on_card(line.address);
    if (allocation == nullptr) return nullptr;
    const u64 offset = line.address - allocation->card_address;
    const u64 size = std::min<u64>(Line::size, allocation->size - offset);
    if (std::memcmp(line.in_memory.data(), allocation->data + offset, size) == 0) return nullptr;
    std::memcpy(line.in_memory.data(), allocation->data + offset, size);
    return allocation;
}

}  // namespace

Line* Cache::find(u64 address) {
    for (Line& line : set_of(address))
        if (line.address == address) return &line;
    return nullptr;
}

Line& Cache::load(u64 address) {
    Line* line = find(address);
    if (line == nullptr) {
        Set& set = set_of(address);
        line = &*std::min_element(set.begin(), set.end(), [](const Line& a, const Line& b) { return a.last_used < b.last_used; });
        drop(*line);
    } else if (line->use == Line::Use::Overwritten) {
        drop(*line);
    }
    if (line->use == Line::Use::None) line->use = line->address == 0 ? Line::Use::Fetched : Line::Use::Hit;
    line->address = address;
    line->last_used = ++clock_;
    return *line;
}

void Cache::keep(Line& line, u32 instruction, u32 descriptor) {
    if (line.lasting) return;
    ++lasting_;
    line.lasting = true;
    line.use = Line::Use::Fetched;
    line.instruction = instruction;
    line.descriptor = descriptor;
}

void Cache::drop(Line& line) {
    lasting_ -= unsigned(line.lasting);
    line.address = line.last_used = 0;
    line.lasting = false;
    line.use = Line::Use::None;
    line.missed = nullptr;
}

void Cache::clear() {
    if (!empty()) each_line([&](Line& line) { drop(line); });
}

UnitCaches& Caches::of(u64 workgroup) {
    std::unique_ptr<UnitCaches>& caches = units_[workgroup % units_.size()].caches;
    if (caches == nullptr) caches = std::make_unique<UnitCaches>();
    return *caches;
}

template <class Visit>
void Caches::each_cache(Visit visit) {
    for (Unit& unit : units_) {
        if (unit.caches == nullptr) continue;
        for (Cache* cache : {&unit.caches->vector, &unit.caches->scalar})
            if (!cache->empty()) visit(*cache);
    }
}

void Caches::renumber(u64 first) {
    if (any_left_) std::rotate(units_.begin(), units_.begin() + i64(first % units_.size()), units_.end());
}

void Caches::begin_launch(const AddressSpace& memory) {
    each_cache([&](Cache& cache) {
        cache.each_line([&](Line& line) {
            if (const Allocation* changed = look_at_memory(line, memory))
                line.missed = kept(changed->placed() ? "the reuse of its address" : "a write by the host");
        });
    });
}

void Caches::note_writes(const AddressSpace& memory, const std::string& what) {
    each_cache([&](Cache& cache) {
        cache.each_line([&](Line& line) {
            if (look_at_memory(line, memory) != nullptr) line.missed = kept(what);
        });
    });
}

void Caches::end_launch(const AddressSpace& memory, const std::string& kernel) {
    each_cache([&](Cache& cache) {
        const std::string* name = kept(kernel);
        const std::string* store = kept("a store of kernel " + kernel);
        cache.each_line([&](Line& line) {
            if (!line.lasting) return cache.drop(line);
            const bool changed = look_at_memory(line, memory) != nullptr;
            if (line.use == Line::Use::Fetched) {
                line.held = line.in_memory;
                line.kernel = name;
            } else if (changed) {
                line.missed = store;
            }
            line.use = Line::Use::None;
        });
    });
    any_left_ = false;
    for (Unit& unit : units_) {
        unit.left = unit.caches != nullptr && !(unit.caches->vector.empty() && unit.caches->scalar.empty());
        any_left_ |= unit.left;
    }
}

void Caches::clear() {
    each_cache([](Cache& cache) { cache.clear(); });
}

}  // namespace gfxemu
