#include "processor/names.hpp"

#include <unordered_map>

#include "common/elf.hpp"
#include "common/report.hpp"
#include "driver/memory.hpp"

namespace vgpu {
namespace {

// The kernels of each buffer that has any, by their descriptors' offsets.
struct Names {
    std::mutex mutex;
    std::unordered_map<u64, std::map<u64, std::string>> by_handle;
};

}  // namespace

// The loader copies a code object's header and dynamic symbols too. ROCr's own copy kernels have neither.
std::string kernel_name(const Card& card, u64 descriptor) {
    const std::optional<Range> code = memory().mapped_at(card, descriptor);
    if (!code) return format("(at %#lx)", descriptor);
    const Bytes bytes{code->memory, code->size};
    if (!bytes.begins(ELFMAG)) return "__amd_rocr_copy";
    auto& known = of_this_process<Names>();
    const Lock lock(known.mutex);
    const auto [names, is_new] = known.by_handle.try_emplace(code->handle);
    try {
        if (is_new) names->second = Elf(bytes, Elf::Form::Loaded).kernels();
    } catch (const Damage& damage) {
        report_once("fault", "a loaded code object " + damage.problem);
    }
    const auto name = names->second.find(descriptor - code->address);
    return name != names->second.end() ? name->second : format("(at %#lx)", descriptor - code->address);
}

u64 code_base(const Card& card, u64 descriptor) { return memory().mapped_at(card, descriptor).value_or(Range{}).address; }

void forget_kernels_in(u64 buffer_handle) {
    auto& known = of_this_process<Names>();
    const Lock lock(known.mutex);
    known.by_handle.erase(buffer_handle);
}

}  // namespace vgpu
