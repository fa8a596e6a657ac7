// Answers /dev/kfd.
#include <gfxemu.h>

#include <algorithm>
#include <cerrno>

#include "common/report.hpp"
#include "driver/buffers.hpp"
#include "driver/devices.hpp"
#include "driver/events.hpp"
#include "driver/memory.hpp"
#include "processor/scheduler.hpp"

namespace vgpu {
namespace {

// Before 1.14 events have no ages, and a wake-up can be lost. ROCr maps virtual memory from 1.15.
constexpr kfd::Version version{1, 17};

int list_apertures(kfd::ApertureList& list) {
    constexpr u64 lds = u64{GFXEMU_SHARED_APERTURE} << 32;
    constexpr u64 scratch = u64{GFXEMU_PRIVATE_APERTURE} << 32;
    constexpr u64 first_address = 16 << 20;
    for (const Card& card : cards()) {
        const u64 limit = gfxemu::low_bits(card.major < 9 ? 40 : 47);
        if (card.index < list.count)
            (&at<kfd::Apertures>(list.apertures))[card.index] = {lds,           lds + ~0U, scratch,     scratch + ~0U,
                                                                 first_address, limit,     card.gpu_id, 0};
    }
    list.count = list.count == 0 ? u32(cards().size()) : std::min(list.count, u32(cards().size()));
    return 0;
}

// It only decides the layout of textures, but Debian's ROCr asserts that it is plausible.
int describe_tiles(kfd::TileConfig& config) {
    constexpr u32 linear_mode = 8;
    constexpr u32 linear = 0x304;
    constexpr u32 tiled = 0x2000310;
    constexpr u32 macro_tiled = 0xe8;
    const Card* card = card_with_id(config.gpu_id);
    if (card == nullptr) return EINVAL;
    config.tile_count = card->major < 9 ? std::min(config.tile_count, 32U) : 0;
    config.macro_tile_count = card->major < 9 ? std::min(config.macro_tile_count, 16U) : 0;
    for (u32 mode = 0; mode < config.tile_count; ++mode) (&at<u32>(config.tiles))[mode] = mode == linear_mode ? linear : tiled;
    for (u32 mode = 0; mode < config.macro_tile_count; ++mode) (&at<u32>(config.macro_tiles))[mode] = macro_tiled;
    config.address_config = card->address_config;
    config.banks = 2;
    config.ranks = 0;
    return 0;
}

// A negative mode only asks.
int set_xnack(int& mode) {
    const auto all = [](bool Card::* fact) {
        return std::all_of(cards().begin(), cards().end(), [&](const Card& card) { return card.*fact; });
    };
    if (mode > 0 && !all(&Card::has_xnack)) return EPERM;
    if (mode < 0) mode = int(all(&Card::starts_with_xnack));
    memory().xnack = mode != 0;
    return 0;
}

int create_queue(kfd::NewQueue& request) {
    const Card* card = card_with_id(request.gpu_id);
    if (card == nullptr || request.type == kfd::Pm4Queue) return EINVAL;
    request.id = scheduler().add(request.type == kfd::AqlQueue
                                     ? make_aql_ring(*card, request.ring, request.read_pointer)
                                     : make_sdma_ring(*card, request.ring, request.ring_size, request.read_pointer, request.write_pointer));
    // From Vega on, the low bits are the queue's place in the page of doorbells.
    request.doorbell_offset = (u64{3} << 62) | (card->major >= 9 ? request.id % 1024 * 8 : 0);
    return 0;
}

int create_event(kfd::NewEvent& request) {
    const Buffer page = memory().buffer(request.page_offset);
    return events().create(request, page.backing != nullptr ? page.backing->data() : nullptr);
}

int tell_available(kfd::Available& request) {
    const Card* card = card_with_id(request.gpu_id);
    if (card == nullptr) return EINVAL;
    request.bytes = memory().available(*card);
    return 0;
}

// Becomes whatever structure the function takes.
struct Argument {
    void* pointer;

    template <class T>
    operator T&() const {  // NOLINT(google-explicit-constructor)
        return *static_cast<T*>(pointer);
    }
    template <class T>
    T& as() const {
        return *static_cast<T*>(pointer);
    }
};

}  // namespace

int serve_kfd(u32 request, void* pointer) {
    const Argument argument{pointer};
    // The runtime's own work follows such calls, and nothing else tells of it.
    if (request == kfd::WaitEvents || request == kfd::SetEvent)
        scheduler().look();
    else if (request != kfd::GetClockCounters)
        scheduler().expect_work();

    switch (request) {
        case kfd::GetVersion:
            report_once("stand-in", emulating() ? "emulator" : "rehearsal");
            argument.as<kfd::Version>() = version;
            return 0;
        case kfd::GetClockCounters: {
            const u64 now = nanoseconds();
            argument.as<kfd::ClockCounters>() = {now / 10, now, now, 1'000'000'000};
            return 0;
        }
        case kfd::GetProcessApertures: return list_apertures(argument);
        case kfd::GetTileConfig: return describe_tiles(argument);
        case kfd::SetXnackMode: return set_xnack(argument);

        case kfd::CreateQueue: return create_queue(argument);
        case kfd::DestroyQueue: return scheduler().remove(argument.as<u32>()) ? 0 : EINVAL;

        case kfd::CreateEvent: return create_event(argument);
        case kfd::DestroyEvent: return events().destroy(argument.as<u32>());
        case kfd::SetEvent: return events().set(argument.as<u32>());
        case kfd::ResetEvent: return events().reset(argument.as<u32>());
        case kfd::WaitEvents: return events().wait(argument);

        case kfd::AllocMemory: return allocate(argument);
        case kfd::FreeMemory: return release(argument.as<u64>());
        case kfd::MapMemory: return map_to_gpus(argument, true);
        case kfd::UnmapMemory: return map_to_gpus(argument, false);
        case kfd::AvailableMemory: return tell_available(argument);
        case kfd::Svm: return serve_svm(argument);
        case kfd::ExportDmabuf: return export_dmabuf(argument);
        case kfd::GetDmabufInfo: return describe_dmabuf(argument);
        case kfd::ImportDmabuf: return import_dmabuf(argument);
        case kfd::IpcExportHandle: return export_handle(argument);
        case kfd::IpcImportHandle: return import_handle(argument);

        // They set up hardware that the emulator does without.
        case kfd::AcquireVm:
        case kfd::SetMemoryPolicy:
        case kfd::SetScratchBackingVa:
        case kfd::SetTrapHandler:
        case kfd::UpdateQueue:
        case kfd::SetCuMask:
        case kfd::AllocQueueGws: return 0;
        // Such as the debugger's and the profiler's. A kernel that lacks them says the same.
        default: return EINVAL;
    }
}

}  // namespace vgpu
