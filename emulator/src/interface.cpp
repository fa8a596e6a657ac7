// The C interface. No exception leaves it.
#include "base/error.hpp"
#include "base/host.hpp"
#include "check/global_races.hpp"
#include "check/states.hpp"
#include "decode/census.hpp"
#include "gfxemu.h"
#include "run/launch.hpp"

using namespace gfxemu;

struct gfxemu_device : Device {
    using Device::Device;
};

struct gfxemu_waiting : Launch {
    using Launch::Launch;
};

namespace {

// No object with a destructor, which the C libraries of older images cannot register for a thread.
std::string& last_error() {
    thread_local auto* const text = new std::string;
    return *text;
}

template <class Call>
gfxemu_status guarded(Call call) {
    try {
        call();
        return GFXEMU_OK;
    } catch (const Error& error) {
        last_error() = error.what();
        return error.status();
    } catch (const std::exception& error) {
        last_error() = std::string("the emulator failed: ") + error.what();
        return GFXEMU_UNSUPPORTED;
    }
}

template <class T>
T& given(T* pointer) {
    if (pointer == nullptr) fail(GFXEMU_BAD_REQUEST, "an argument is null");
    return *pointer;
}

void carry_on(std::unique_ptr<gfxemu_waiting> launch, gfxemu_outcome& outcome) {
    if (launch->run()) return launch->conclude(outcome);
    last_error() = launch->describe_wait();
    outcome.stuck = u32(launch->is_stuck());
    outcome.waiting = launch.release();
}

}  // namespace

const char* gfxemu_error() { return last_error().c_str(); }

gfxemu_status gfxemu_device_create(const gfxemu_options* options, gfxemu_device** device) {
    return guarded([&] {
        require_host_vectors();
        given(given(options).processor);
        given(options->generation);
        given(device) = nullptr;
        *device = new gfxemu_device(*options);
    });
}

void gfxemu_device_destroy(gfxemu_device* device) { delete device; }

gfxemu_status gfxemu_memory_map(gfxemu_device* device, const gfxemu_range* range) {
    return guarded([&] { given(device).memory.add(given(range)); });
}

gfxemu_status gfxemu_memory_unmap(gfxemu_device* device, uint64_t address) {
    return guarded([&] { given(device).memory.remove(address); });
}

gfxemu_status gfxemu_memory_read(gfxemu_device* device, uint64_t address, uint64_t size) {
    return guarded([&] { check_host_read(given(device), address, size); });
}

gfxemu_status gfxemu_memory_access(gfxemu_device* device, const gfxemu_access* access) {
    return guarded([&] {
        given(given(access).name);
        if (access->writes != 0) note_host_write(given(device), access->address, access->size);
        stamp_access(given(device), *access);
    });
}

gfxemu_status gfxemu_memory_meet(gfxemu_device* device, const gfxemu_access* access) {
    return guarded([&] {
        given(given(access).name);
        meet_last_launch(given(device), *access);
    });
}

void gfxemu_copy(void* to, uint8_t* to_states, const void* from, const uint8_t* from_states, uint64_t size) {
    copy_with_states(static_cast<u8*>(to), to_states, static_cast<const u8*>(from), from_states, size);
}

gfxemu_status gfxemu_launch(gfxemu_device* device, const gfxemu_dispatch* dispatch, gfxemu_outcome* outcome) {
    return guarded([&] {
        given(outcome) = {};
        given(given(dispatch).name);
        carry_on(std::make_unique<gfxemu_waiting>(given(device), *dispatch), *outcome);
    });
}

gfxemu_status gfxemu_resume(gfxemu_waiting* waiting, gfxemu_outcome* outcome) {
    return guarded([&] {
        given(outcome) = {};
        carry_on(std::unique_ptr<gfxemu_waiting>(&given(waiting)), *outcome);
    });
}

void gfxemu_abandon(gfxemu_waiting* waiting) { delete waiting; }

gfxemu_status gfxemu_census(gfxemu_device* device, const gfxemu_function* functions, size_t count, gfxemu_census_callback callback,
                            void* user) {
    return guarded([&] {
        std::vector<std::string_view> code(count);
        for (size_t index = 0; index < count; ++index)
            code[index] = {static_cast<const char*>(functions[index].code), functions[index].size};
        for (const auto& [opcode, uses] : take_census(code, given(device).decoder))
            given(callback)(user, opcode.c_str(), uses.count, uses.lacking, uses.lacking != 0 ? uses.example.c_str() : nullptr);
    });
}
