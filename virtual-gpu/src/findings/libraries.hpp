// Which file each loaded code object came from.
#pragma once

#include <memory>

#include "common/metadata.hpp"
#include "findings/lines.hpp"

namespace vgpu {

struct Library {
    Library(std::string named, const Bytes& object) : file(std::move(named)), lines(object) {}

    std::string file;
    Lines lines;
    std::shared_ptr<Metadata> metadata;  // null unless HIP has loaded it
};

void note_library(u64 load_base, const std::shared_ptr<Library>& library);
// Null if it is not known.
std::shared_ptr<Library> library_at(u64 load_base);

}  // namespace vgpu
