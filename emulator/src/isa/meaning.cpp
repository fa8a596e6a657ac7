#include "isa/meaning.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace gfxemu {
namespace {

// Never destroyed, as a kernel may still run while the process exits.
auto& table() {
    static auto* meanings = new std::unordered_multimap<std::string, Meaning>;
    return *meanings;
}

void define_all() {
    define_scalar();
    define_control();
    define_integer();
    define_bits();
    define_float();
    define_conversions();
    define_scaled_conversions();
    define_division();
    define_comparisons();
    define_cross_lane();
    define_dots();
    define_matrices();
    define_memory();
}

template <class Change>
Meaning changed(Meaning meaning, Change change) {
    change(meaning);
    return meaning;
}

}  // namespace

void define(const std::string& opcode, const Meaning& meaning) { table().emplace(opcode, meaning); }
void define(const char* opcode, const Meaning& meaning) { define(std::string(opcode), meaning); }

const Meaning* find_meaning(const std::string& opcode, Generation generation) {
    static std::once_flag filled;
    std::call_once(filled, define_all);
    const Meaning* newest = nullptr;
    const auto [first, last] = table().equal_range(opcode);
    for (auto entry = first; entry != last; ++entry) {
        const Meaning& meaning = entry->second;
        if (meaning.first_generation > generation) continue;
        if (newest == nullptr || meaning.first_generation > newest->first_generation) newest = &meaning;
    }
    return newest;
}

Meaning meaning_of(Handler run, Form form, Type result) {
    Meaning meaning;
    meaning.run = run;
    meaning.form = form;
    meaning.result = result;
    return meaning;
}

unsigned Meaning::source_count() const { return unsigned(std::find(sources.begin(), sources.end(), Type::None) - sources.begin()); }

Meaning Meaning::on(Type type) const {
    Meaning copy = *this;
    if (result != Type::Mask) copy.result = type;
    for (Type& source : copy.sources)
        if (source != Type::None && source != Type::Mask) source = type;
    return copy;
}

Meaning Meaning::returns(Type type) const {
    return changed(*this, [&](Meaning& copy) { copy.result = type; });
}

Meaning Meaning::takes(Type first, Type second, Type third, Type fourth) const {
    return changed(*this, [&](Meaning& copy) { copy.sources = {first, second, third, fourth}; });
}

Meaning Meaning::with(u32 more_traits) const {
    return changed(*this, [&](Meaning& copy) { copy.traits |= more_traits; });
}

Meaning Meaning::flows(Flow how) const {
    return changed(*this, [&](Meaning& copy) { copy.flow = how; });
}

Meaning Meaning::in_mode(FloatMode mode) const {
    return changed(*this, [&](Meaning& copy) { copy.float_mode = mode; });
}

Meaning Meaning::in_form(Form other) const {
    return changed(*this, [&](Meaning& copy) { copy.form = other; });
}

Meaning Meaning::since(Generation generation) const {
    return changed(*this, [&](Meaning& copy) { copy.first_generation = generation; });
}

}  // namespace gfxemu
