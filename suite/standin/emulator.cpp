#include "standin/emulator.hpp"

#include <dlfcn.h>
#include <gfxemu.h>

#include <cstdio>
#include <cstring>

#include "harness/activity.hpp"
#include "standin/hostcall.hpp"
#include "standin/memory.hpp"
#include "standin/queue.hpp"

// The emulator is opened on first use: every program of the image gets the stand-in, and few of them launch a kernel.
#define GFXEMU(name) entry<decltype(gfxemu_##name)>("gfxemu_" #name)

namespace standin {
namespace {

// Thrown once the reason has been reported.
struct Failure {
    hipError_t status;
};

template <typename Function>
Function* entry(const char* name) {
    static void* const library = dlopen(setting("GFXFORGE_EMULATOR").c_str(), RTLD_NOW);
    void* const function = library ? dlsym(library, name) : nullptr;
    if (!function) throw Failure{lack("the emulator does not load from " + setting("GFXFORGE_EMULATOR"))};
    return reinterpret_cast<Function*>(function);
}

void require(gfxemu_status status, const std::string& subject) {
    if (status == GFXEMU_OK) return;
    const std::string reason = GFXEMU(error)();
    if (status == GFXEMU_BAD_OBJECT) throw Failure{fault(hipErrorInvalidImage, subject + ": " + reason)};
    throw Failure{lack("the emulator cannot run " + subject + ": " + reason)};
}

std::uint64_t number_setting(const char* variable, const char* otherwise) { return std::strtoull(setting(variable, otherwise).c_str(), nullptr, 10); }

// What hidden arguments point to, besides the hostcall buffer. The device library lays these out.
struct Services {
    struct {
        std::uint64_t shared_barrier;
        std::uint32_t grid, grids;
        std::uint64_t work_items_before, work_items;
        std::uint32_t barrier[2], workgroups;
    } cooperation;
    std::uint32_t printf_buffer[2];  // used and size: with no room, OpenCL's printf prints nothing
    alignas(4096) unsigned char heap[128 << 10];
};

class Device {
public:
    explicit Device(int index) : index_(index), services_(*static_cast<Services*>(map_pages(sizeof(Services)))) {
        gfxemu_options options = {};
        options.target = gpus()[index].target.c_str();
        options.threads = number_setting("GFXFORGE_EMULATOR_THREADS", "0");
        options.unchecked = setting("GFXFORGE_EMULATOR_CHECKER") == "0";
        options.seed = number_setting("GFXFORGE_EMULATOR_SEED", "1");
        options.compute_units = gpus()[index].compute_units;
        options.scattered = setting("GFXFORGE_EMULATOR_SCATTER") == "1";
        options.user = this;
        options.on_finding = on_finding;
        options.on_progress = on_progress;
        options.on_interrupt = [](void* self) { static_cast<Device*>(self)->hostcall_.serve(); };
        require(GFXEMU(device_create)(&options, &handle_), "code for " + gpus()[index].target);
        require(GFXEMU(memory_register)(handle_, &services_, sizeof services_), "its services");
        require(GFXEMU(memory_register)(handle_, hostcall_.buffer(), Hostcall::buffer_bytes()), "hostcall");
    }

    std::shared_ptr<gfxemu_module> module_of(Object& object) {
        std::shared_ptr<gfxemu_module>& module = object.loaded[index_];
        if (module) return module;
        if (object.version < 3) throw Failure{lack("the emulator lacks code object version 2, which " + object.origin + " is of")};
        gfxemu_module* made = nullptr;
        require(GFXEMU(module_load)(handle_, object.elf.data(), object.elf.size(), &made), object.origin);
        module.reset(made, GFXEMU(module_unload));
        for (const auto& variable : object.managed_variables) {
            void* pointer = nullptr;
            if (GFXEMU(module_symbol)(made, variable.first.c_str(), &pointer, nullptr) == GFXEMU_OK)
                std::memcpy(pointer, &variable.second, sizeof variable.second);
        }
        return module;
    }

    std::map<std::string, std::uint64_t> hidden_arguments() const {
        const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
        return {{"hidden_hostcall_buffer", address(hostcall_.buffer())},
                {"hidden_printf_buffer", address(services_.printf_buffer)},
                {"hidden_heap_v1", address(services_.heap)},
                {"hidden_multigrid_sync_arg", address(&services_.cooperation)},
                {"hidden_queue_ptr", address(GFXEMU(device_queue)(handle_))},
                {"hidden_shared_base", GFXEMU_SHARED_APERTURE},
                {"hidden_private_base", GFXEMU_PRIVATE_APERTURE}};
    }

    hipError_t run(gfxemu_kernel* kernel, const std::string& name, const Configuration& launch, const std::vector<unsigned char>& arguments) {
        update_memory();
        const dim3 items = launch.work_items(), block = launch.block;
        const gfxemu_dispatch dispatch = {arguments.data(), arguments.size(), {items.x, items.y, items.z}, {block.x, block.y, block.z},
                                          static_cast<std::uint32_t>(launch.shared_bytes), 0, launch.cooperative};
        const std::uint64_t workgroups = std::uint64_t(launch.grid.x) * launch.grid.y * launch.grid.z;
        services_.cooperation = {0, 0, 1, 0, std::uint64_t(items.x) * items.y * items.z, {}, static_cast<std::uint32_t>(workgroups)};
        strayed_ = false;

        activity::Page& page = activity::page();
        page.workgroups_done = 0;
        page.workgroups = workgroups;
        page.advanced_at = activity::now();
        std::snprintf(page.kernel, sizeof page.kernel, "%s", name.c_str());
        const gfxemu_status status = GFXEMU(launch)(kernel, &dispatch);
        page.kernel[0] = '\0';
        page.advanced_at = activity::now();
        ++page.launches;
        if (tracing_) trace(name);

        const std::string complaint = hostcall_.take_complaint();
        // For gfx8, the compiler's trap after a failed assertion first reads through a null pointer.
        if (status == GFXEMU_TRAP || (strayed_ && complaint.find("Device-side assertion") != std::string::npos)) {
            report_once("assertion", complaint + (complaint.empty() ? "" : "; ") + GFXEMU(error)());
            return hipErrorLaunchFailure;
        }
        if (status != GFXEMU_FINDING) require(status, "a kernel");
        report_once("computed", "");
        // A GPU says nothing of a race, so the program goes on, and its numbers are judged as well.
        return strayed_ ? hipErrorIllegalAddress : hipSuccess;
    }

    void read(const void* start, std::size_t size) {
        update_memory();
        (void)GFXEMU(memory_read)(handle_, start, size);
    }

    void written(const void* start, std::size_t size, const char* what) { (void)GFXEMU(memory_written)(handle_, start, size, what); }

private:
    void trace(const std::string& name) {
        gfxemu_counters counters;
        GFXEMU(device_counters)(handle_, &counters);
        std::fprintf(stderr, "emulated %lu instructions of %s\n", counters.instructions - traced_, name.c_str());
        traced_ = counters.instructions;
    }

    static void on_finding(void* self, const gfxemu_finding* finding) {
        static_cast<Device*>(self)->strayed_ |= std::strcmp(finding->kind, "out-of-bounds") == 0;
        char address[32];
        std::snprintf(address, sizeof address, "%#llx", static_cast<unsigned long long>(finding->address));
        report_once("hazard", std::string(finding->kind) + " in kernel " + finding->kernel + " at " + address + ", `" + finding->instruction +
                                  "`: " + finding->detail);
    }

    static void on_progress(void*, const char*, std::uint64_t done, std::uint64_t) {
        activity::Page& page = activity::page();
        if (done != page.workgroups_done) page.advanced_at = activity::now();
        page.workgroups_done = done;
    }

    // Lets kernels touch exactly what this device can reach now.
    void update_memory() {
        if (memory_changes() == changes_seen_) return;
        changes_seen_ = memory_changes();
        const Reachable reachable = reachable_from(index_);
        for (const auto& placed : registered_)
            if (!reachable.count(placed)) require(GFXEMU(memory_unregister)(handle_, placed.first.first), "a free");
        for (const auto& placed : reachable)
            if (!registered_.count(placed)) register_memory(placed.first, placed.second);
        registered_ = reachable;
    }

    void register_memory(const Range& range, std::uint64_t card_address) {
        const Allocation block = allocation_at(range.first);
        const bool own = block.place == Place::Device && block.device == index_;
        require((own ? GFXEMU(memory_register_private) : GFXEMU(memory_register))(handle_, range.first, range.second), "an allocation");
        if (card_address) require(GFXEMU(memory_place)(handle_, range.first, card_address), "an allocation");
    }

    const int index_;
    gfxemu_device* handle_ = nullptr;
    Services& services_;
    Hostcall hostcall_;
    Reachable registered_;
    std::uint64_t changes_seen_ = 0;
    bool strayed_ = false;
    const bool tracing_ = setting("GFXFORGE_EMULATOR_TRACE") == "1";
    std::uint64_t traced_ = 0;
};

// The caller holds the work lock.
Device& device_at(int index) {
    auto& devices = lasting<std::map<int, std::unique_ptr<Device>>>();
    if (!devices[index]) {
        devices[index].reset(new Device(index));
        // Now, so that it runs before the decoder's own destructors.
        std::atexit(finish_all);
    }
    return *devices[index];
}

template <typename Body>
hipError_t guarded(Body body) {
    const WorkLock lock;
    try {
        return body();
    } catch (const Failure& failure) {
        return failure.status;
    }
}

}  // namespace

bool emulating() {
    static const bool named = !setting("GFXFORGE_EMULATOR").empty();
    return named;
}

hipError_t emulate(const Kernel& kernel, const Configuration& configuration, const Arguments& arguments) {
    for (const Argument& argument : kernel.arguments)
        if (argument.kind == "dynamic_shared_pointer" || argument.kind == "image" || argument.kind == "sampler")
            return lack("the stand-in runtime lacks arguments of kind " + argument.kind + ", which kernel " + kernel.name + " takes");
    return guarded([&] {
        Device* const device = &device_at(device_of(configuration.stream));
        const std::shared_ptr<gfxemu_module> module = device->module_of(*kernel.object);
        gfxemu_kernel* code = nullptr;
        require(GFXEMU(module_kernel)(module.get(), kernel.symbol.c_str(), &code), kernel.object->origin);
        // The work holds the module, which the program may unload first.
        return submit(configuration.stream, [device, module, code, configuration, name = kernel.name,
                                             packed = pack(kernel, configuration, arguments, device->hidden_arguments())] {
            return guarded([&] { return device->run(code, name, configuration, packed); });
        });
    });
}

void note_copy(const void* to, const void* from, std::size_t size) {
    if (!emulating()) return;
    const Allocation source = allocation_at(from), target = allocation_at(to);
    if (!source.base || source.place != Place::Device) return;
    if (target.base && target.place == Place::Device && target.device == source.device) return;
    (void)guarded([&] {
        const auto& devices = lasting<std::map<int, std::unique_ptr<Device>>>();
        const auto found = devices.find(source.device);
        if (found != devices.end() && found->second) found->second->read(from, size);
        return hipSuccess;
    });
}

void note_write(const void* to, std::size_t size, const char* what) {
    if (!emulating()) return;
    (void)guarded([&] {
        for (const auto& device : lasting<std::map<int, std::unique_ptr<Device>>>())
            if (device.second) device.second->written(to, size, what);
        return hipSuccess;
    });
}

hipError_t find_variable(Object& object, int device, const std::string& name, void** address) {
    return guarded([&] {
        const gfxemu_status status = GFXEMU(module_symbol)(device_at(device).module_of(object).get(), name.c_str(), address, nullptr);
        return error(status == GFXEMU_OK ? hipSuccess : hipErrorInvalidSymbol);
    });
}

}  // namespace standin
