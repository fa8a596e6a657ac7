// Runs launches on the emulator that GFXFORGE_EMULATOR names.
#pragma once

#include "standin/arguments.hpp"

namespace standin {

bool emulating();

// Puts the launch on its stream.
hipError_t emulate(const Kernel& kernel, const Configuration& configuration, const Arguments& arguments);

// An undefined value that leaves its device is a hazard.
void note_copy(const void* to, const void* from, std::size_t size);

// Names the write, for when a stale cache line misses it.
void note_write(const void* to, std::size_t size, const char* what);

// The storage of a device variable, in the object's copy on this device.
hipError_t find_variable(Object& object, int device, const std::string& name, void** address);

}  // namespace standin
