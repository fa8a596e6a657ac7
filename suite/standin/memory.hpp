// Device memory, kept on the host. Pages that nothing touches cost nothing, so huge buffers are cheap.
#pragma once

#include <set>

#include "standin/internal.hpp"

namespace standin {

using Range = std::pair<char*, std::size_t>;

// Zeroed; null if there is no room.
void* map_pages(std::size_t size);

// Makes the program's own memory reachable by kernels.
void register_host_memory(void* base, std::size_t size);
void allow_peer(int device, int peer, bool allowed);
// A device's own memory, that of the peers which it has access to, and all that is pinned or managed.
// Each comes with its address on the card.
using Reachable = std::set<std::pair<Range, std::uint64_t>>;
Reachable reachable_from(int device);
// Grows whenever reachable_from() may answer differently.
std::uint64_t memory_changes();

// Whether another process may have it mapped.
bool is_exported(const Allocation& block);

enum class Wait { No, Yes };
hipError_t copy(void* to, const void* from, std::size_t size, hipStream_t stream, Wait wait);

}  // namespace standin
