#include "common/cards.hpp"

#include <cstdio>

namespace vgpu {
namespace {

std::vector<Card> read_cards() {
    std::vector<Card> all;
    for (auto facts = read_facts("cards/0"); !facts.empty(); facts = read_facts(format("cards/%zu", all.size()))) {
        const auto number = [&](const char* key) { return std::strtoull(facts[key].c_str(), nullptr, 10); };
        Card card;
        card.index = u32(all.size());
        card.gpu_id = u32(number("gpu_id"));
        card.processor = facts["processor"];
        card.generation = facts["generation"];
        card.generation_is_guessed = number("generation_is_guessed") != 0;
        card.name = facts["name"];
        card.major = u32(number("major"));
        card.lds_bytes = u32(number("lds_bytes"));
        card.compute_units = u32(number("compute_units"));
        card.memory_bytes = number("memory_bytes");
        card.family = u32(number("family"));
        card.address_config = u32(number("address_config"));
        card.integrated = number("integrated") != 0;
        card.sram_ecc = number("sram_ecc") != 0;
        card.has_xnack = number("has_xnack") != 0;
        card.starts_with_xnack = number("starts_with_xnack") != 0;
        all.push_back(card);
    }
    return all;
}

}  // namespace

const char* card_files() { return std::getenv("GFXFORGE_GPU_FILES"); }

std::map<std::string, std::string> read_facts(const std::string& name) {
    std::map<std::string, std::string> facts;
    std::FILE* file = card_files() != nullptr ? std::fopen((card_files() + ('/' + name)).c_str(), "re") : nullptr;
    if (file == nullptr) return facts;
    for (char key[64], value[256]; std::fscanf(file, "%63s %255[^\n]", key, value) == 2;) facts[key] = value;
    std::fclose(file);
    return facts;
}

const std::vector<Card>& cards() {
    static const auto* const all = new std::vector<Card>(read_cards());
    return *all;
}

const Card* card_with_id(u32 gpu_id) {
    for (const Card& card : cards())
        if (card.gpu_id == gpu_id) return &card;
    return nullptr;
}

bool checking() {
    static const bool checks = emulating() && setting("GFXFORGE_EMULATOR_CHECKER") != "0";
    return checks;
}

bool emulating() {
    static const bool wanted = setting("GFXFORGE_EMULATOR") == "1";
    return wanted;
}

}  // namespace vgpu
