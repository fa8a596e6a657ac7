// Follows undefined bytes through global memory. Each byte of the device's own memory has a state.
#pragma once

#include "check/findings.hpp"

namespace gfxemu {

struct Device;

namespace state {

// A kernel that loads any but a written byte gets an undefined one. The host may be handed those of the first two kinds.
constexpr u8 never_written = GFXEMU_NEVER_WRITTEN;
constexpr u8 padding = 1;      // moved along with defined bytes, as within a struct
constexpr u8 first_blame = 2;  // From here on, they say which instruction stored an undefined value.
constexpr u8 unblamed = 0xfe;  // only while a store is checked
constexpr u8 written = GFXEMU_WRITTEN;

// What a byte that was never written reads as: a NaN in every format, and -1.
constexpr u8 pattern = 0xff;

constexpr bool has_blame(u8 value) { return value >= first_blame && value != written; }

}  // namespace state

// The state for what an instruction stores. Devices share states, so this is for the whole process, and on any thread.
u8 blame(const Report& store);
// What it means if the host gets a byte of this state.
Report undefined_read(u8 blamed, const Location& location);

// Reports and throws if the range holds a byte that a kernel left undefined.
void check_host_read(Device& device, u64 start, u64 size);
// For the states that the caller does not own.
void note_host_write(Device& device, u64 start, u64 size);
void copy_with_states(u8* to, u8* to_states, const u8* from, const u8* from_states, u64 size);

}  // namespace gfxemu
