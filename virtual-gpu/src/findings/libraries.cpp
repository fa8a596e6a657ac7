#include "findings/libraries.hpp"

namespace vgpu {
namespace {

// What is unloaded stays until other code takes its address, since a finding may blame a kernel that has long ended.
struct Libraries {
    std::mutex mutex;
    std::map<u64, std::shared_ptr<Library>> by_base;
};

}  // namespace

void note_library(u64 load_base, const std::shared_ptr<Library>& library) {
    auto& known = of_this_process<Libraries>();
    const Lock lock(known.mutex);
    known.by_base[load_base] = library;
}

std::shared_ptr<Library> library_at(u64 load_base) {
    auto& known = of_this_process<Libraries>();
    const Lock lock(known.mutex);
    const auto found = known.by_base.find(load_base);
    return found != known.by_base.end() ? found->second : nullptr;
}

}  // namespace vgpu
