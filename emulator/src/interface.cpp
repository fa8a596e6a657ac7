// The C interface. No exception leaves it.
#include "base/error.hpp"
#include "base/host.hpp"
#include "check/taint.hpp"
#include "decode/census.hpp"
#include "gfxemu.h"
#include "run/launch.hpp"

using namespace gfxemu;

struct gfxemu_device : Device {
    using Device::Device;
};

struct gfxemu_module : Module {
    using Module::Module;
};

namespace {

thread_local std::string last_error;

template <class Call>
gfxemu_status guarded(Call call) {
    try {
        call();
        return GFXEMU_OK;
    } catch (const Error& error) {
        last_error = error.what();
        return error.status();
    } catch (const std::exception& error) {
        last_error = std::string("the emulator failed: ") + error.what();
        return GFXEMU_UNSUPPORTED;
    }
}

template <class T>
T& given(T* pointer) {
    if (pointer == nullptr) fail(GFXEMU_BAD_REQUEST, "an argument is null");
    return *pointer;
}

using Lock = std::lock_guard<std::mutex>;

}  // namespace

const char* gfxemu_error() { return last_error.c_str(); }

gfxemu_status gfxemu_device_create(const gfxemu_options* options, gfxemu_device** device) {
    return guarded([&] {
        require_host_vectors();
        given(given(options).target);
        given(device) = nullptr;
        *device = new gfxemu_device(*options);
    });
}

void gfxemu_device_destroy(gfxemu_device* device) { delete device; }

gfxemu_status gfxemu_memory_register(gfxemu_device* device, void* base, size_t size) {
    return guarded([&] {
        const Lock lock(given(device).mutex);
        device->memory.add(base, size);
    });
}

gfxemu_status gfxemu_memory_register_private(gfxemu_device* device, void* base, size_t size) {
    return guarded([&] {
        const Lock lock(given(device).mutex);
        device->memory.add_private(base, size);
    });
}

gfxemu_status gfxemu_memory_read(gfxemu_device* device, const void* start, size_t size) {
    return guarded([&] {
        const Lock lock(given(device).mutex);
        check_host_read(*device, reinterpret_cast<u64>(start), size);
    });
}

gfxemu_status gfxemu_memory_place(gfxemu_device* device, void* base, uint64_t card_address) {
    return guarded([&] {
        const Lock lock(given(device).mutex);
        device->memory.place(base, card_address);
    });
}

gfxemu_status gfxemu_memory_written(gfxemu_device* device, const void* start, size_t size, const char* what) {
    return guarded([&] {
        const Lock lock(given(device).mutex);
        device->caches.note_write(reinterpret_cast<u64>(start), size, &given(what));
    });
}

gfxemu_status gfxemu_memory_unregister(gfxemu_device* device, void* base) {
    return guarded([&] {
        const Lock lock(given(device).mutex);
        device->memory.remove(base);
    });
}

gfxemu_status gfxemu_module_load(gfxemu_device* device, const void* elf, size_t size, gfxemu_module** module) {
    return guarded([&] {
        given(module) = nullptr;
        auto loaded = std::make_unique<gfxemu_module>(given(device), std::string_view(&given(static_cast<const char*>(elf)), size));
        const Lock lock(device->mutex);
        device->memory.add(loaded->object.base(), loaded->object.size());
        *module = loaded.release();
    });
}

void gfxemu_module_unload(gfxemu_module* module) {
    if (module == nullptr) return;
    const Lock lock(module->device.mutex);
    guarded([&] { module->device.memory.remove(module->object.base()); });
    delete module;
}

gfxemu_status gfxemu_module_symbol(gfxemu_module* module, const char* name, void** address, size_t* size) {
    return guarded([&] {
        const Extent* symbol = given(module).object.symbol(&given(name));
        if (symbol == nullptr) fail(GFXEMU_BAD_REQUEST, "the code object has no variable %s", name);
        given(address) = module->object.base() + symbol->address;
        if (size != nullptr) *size = symbol->size;
    });
}

gfxemu_status gfxemu_module_kernel(gfxemu_module* module, const char* name, gfxemu_kernel** kernel) {
    return guarded([&] {
        const Lock lock(given(module).device.mutex);
        given(kernel) = reinterpret_cast<gfxemu_kernel*>(&module->kernel(&given(name)));
    });
}

void* gfxemu_device_queue(gfxemu_device* device) { return device->dispatch.queue.data(); }

gfxemu_status gfxemu_launch(gfxemu_kernel* kernel, const gfxemu_dispatch* dispatch) {
    return guarded([&] {
        Kernel& launched = given(reinterpret_cast<Kernel*>(kernel));
        const Lock lock(launched.module.device.mutex);
        Launch(launched, given(dispatch)).run();
    });
}

void gfxemu_device_counters(gfxemu_device* device, gfxemu_counters* counters) {
    const Lock lock(device->mutex);
    *counters = device->counters;
}

gfxemu_status gfxemu_module_census(gfxemu_module* module, gfxemu_census_callback callback, void* user) {
    return guarded([&] {
        for (const auto& [opcode, uses] : take_census(given(module).object, module->device.decoder))
            given(callback)(user, opcode.c_str(), uses.count, uses.lacking, uses.lacking != 0 ? uses.example.c_str() : nullptr);
    });
}
