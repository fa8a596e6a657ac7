// Names textures as our limit on gfx8, where ROCr would abort as it lays one out. On later cards, the kernel that reads one does.
#include <algorithm>

#include "common/cards.hpp"
#include "common/report.hpp"
#include "common/symbols.hpp"
#include "observer/calls.hpp"

namespace vgpu {
namespace {

constexpr int general_error = 0x1000;

bool refuses_textures() {
    const bool refuses = std::any_of(cards().begin(), cards().end(), [](const Card& card) { return card.major < 9; });
    if (refuses) report_once("lack", "textures are not emulated, and the program makes one");
    return refuses;
}

}  // namespace

#define LAYS_OUT(name) \
    EXPORT int name(ANY_PARAMETERS) { return refuses_textures() ? general_error : REAL(name)(ANY_ARGUMENTS); }

LAYS_OUT(hsa_ext_image_data_get_info)
LAYS_OUT(hsa_ext_image_data_get_info_with_layout)

}  // namespace vgpu
