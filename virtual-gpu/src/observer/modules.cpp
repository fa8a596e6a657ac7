#include "observer/modules.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "common/mapped_file.hpp"
#include "common/report.hpp"
#include "common/symbols.hpp"
#include "findings/libraries.hpp"
#include "observer/calls.hpp"
#include "observer/code.hpp"
#include "observer/files.hpp"

namespace vgpu {
namespace {

struct Stub {
    const void* binary;
    const char* name;
};

struct Registry {
    std::mutex mutex;
    std::unordered_map<const void*, std::shared_ptr<Source>> sources;  // by the handles of modules and of bundles
    std::unordered_map<const void*, Stub> stubs;
    std::unordered_map<const void*, Kernel> functions;
    std::unordered_map<u64, std::shared_ptr<Library>> readers;
    // Libraries ask module after module for a kernel. A miss matters only if no hit follows.
    std::set<std::string> unanswered;

    // A child keeps what its program has registered.
    Registry() {
        pthread_atfork([] { lasting<Registry>().mutex.lock(); }, [] { lasting<Registry>().mutex.unlock(); },
                       [] { lasting<Registry>().mutex.unlock(); });
    }
};

thread_local Source* being_loaded = nullptr;

// Says whether there was anything to report.
bool report_objection(const std::string& file, const Objection& objection) {
    // No fault yet if it is only for another target: Tensile tries the files for each xnack mode in turn.
    const char* const kinds[] = {nullptr, "refused", "foreign", "fault"};
    if (objection.kind != Objection::None) report_once(kinds[objection.kind], file + ' ' + objection.problem);
    return objection.kind != Objection::None;
}

template <class Load>
int load_module(const Source& from, const Bytes& image, void* const* module, Load load) {
    const std::string& file = from.file;
    // The runtime crashes on some damage, so a bare code object, which is quick to read, is judged first.
    const bool is_bare = image.size < sizeof(Elf64_Ehdr) || (image.start != nullptr && image.begins(ELFMAG));
    const bool is_explained = is_bare && report_objection(file, objection_to(image));
    const auto source = std::make_shared<Source>(from);
    const Loading loading(source.get());
    const int status = load();
    if (status == 0) {
        const Lock lock(lasting<Registry>().mutex);
        lasting<Registry>().sources[*module] = source;
    } else if (!is_explained && !report_objection(file, objection_to(image, require_described))) {
        report_once("refused", file + " was refused with " + NEXT(const char*(int), hipGetErrorName)(status));
    }
    return status;
}

// The call gives no size. If the image is the file that was just read, that file gives both a size and a name.
template <class Load>
int load_from_memory(void* const* module, const u8* image, const void* caller, Load load) {
    const std::string path = take_opened_code_file();
    const MappedFile file(path);
    const std::optional<Bytes>& bytes = file.bytes();
    if (bytes &&
        (bytes->size == 0 || (image != nullptr && std::memcmp(image, bytes->start, std::min(bytes->size, sizeof(Elf64_Ehdr))) == 0)))
        return load_module({path}, {image, bytes->size}, module, load);
    return load_module({"a module loaded from memory", nullptr, nullptr, file_of(caller)}, {image, unknown_size}, module, load);
}

template <class Use>
int use_stub(const void* stub, Use use) {
    const std::optional<Kernel> kernel = kernel_of_stub(stub);
    const Loading loading(kernel ? kernel->source.get() : nullptr);
    const int status = use();
    if (kernel && status != 0) blame_bundle(*kernel, status);
    return status;
}

// 0 if the runtime is too old to say.
u64 load_base(u64 loaded) {
    constexpr u16 loader_extension = 0x201;
    constexpr int base_attribute = 9;
    struct {
        void* others[4];
        int (*get_info)(u64, int, void*);
    } loader{};
    u64 base = 0;
    NEXT(int(u16, u16, u64, void*), hsa_system_get_major_extension_table)(loader_extension, 1, sizeof loader, &loader);
    if (loader.get_info != nullptr) loader.get_info(loaded, base_attribute, &base);
    return base;
}

}  // namespace

Loading::Loading(Source* source) : outer_(std::exchange(being_loaded, source)) {}
Loading::~Loading() { being_loaded = outer_; }

std::optional<KernelFacts> Kernel::facts() const {
    const std::shared_ptr<Metadata> metadata = std::atomic_load(&source->metadata);
    return metadata != nullptr ? metadata->of(name) : std::nullopt;
}

Kernel kernel_of_function(const void* function) {
    auto& registry = lasting<Registry>();
    const Lock lock(registry.mutex);
    const auto found = registry.functions.find(function);
    return found != registry.functions.end() ? found->second : Kernel{};
}

std::optional<Kernel> kernel_of_stub(const void* stub) {
    auto& registry = lasting<Registry>();
    const Lock lock(registry.mutex);
    const auto found = registry.stubs.find(stub);
    if (found == registry.stubs.end() || registry.sources.count(found->second.binary) == 0) return std::nullopt;
    return Kernel{found->second.name, registry.sources[found->second.binary]};
}

bool blame_bundle(const Kernel& kernel, int status) {
    constexpr int invalid_device_function = 98;
    const Source& source = *kernel.source;
    if (source.bundle == nullptr || kernel.facts()) return false;
    const Bytes bundle{source.bundle, unknown_size};
    Objection objection = objection_to(bundle, require_described);
    if (objection.kind == Objection::None && status == invalid_device_function)
        objection = objection_to(bundle, [&](const Bytes& object, const Elf& elf) {
            if (!Metadata(object, elf).of(kernel.name)) throw Damage{"has no kernel " + kernel.name};
            throw Damage{format("has code of version %d for this GPU, which the runtime does not load", elf.version())};
        });
    if (objection.kind != Objection::None) report_once("fault", source.file + ' ' + objection.problem);
    return objection.kind != Objection::None;
}

// Every runtime hands its code to ROCr this way, out of its bundle.
EXPORT int hsa_code_object_reader_create_from_memory(const u8* start, u64 size, u64* reader) {
    try {
        const Elf elf({start, size}, Elf::Form::File);
        // HIP's own kernels are loaded inside whichever call first needs them.
        const std::map<u64, std::string> kernels = elf.kernels();
        if (being_loaded != nullptr && !kernels.empty() && !starts_with(kernels.begin()->second, "__amd_roc"))
            std::atomic_store(&being_loaded->metadata, std::make_shared<Metadata>(Bytes{start, size}, elf));
        require_sound(elf);
    } catch (const Damage& damage) {
        if (start != nullptr && size != 0)
            report_once("fault", (being_loaded != nullptr ? being_loaded->file : "a code object") + ' ' + damage.problem);
    }
    const int status = REAL(hsa_code_object_reader_create_from_memory)(start, size, reader);
    if (status != 0) return status;
    const std::string file = being_loaded == nullptr ? "" : being_loaded->loader.empty() ? being_loaded->file : being_loaded->loader;
    const auto library = std::make_shared<Library>(file, Bytes{start, size});
    if (being_loaded != nullptr) library->metadata = std::atomic_load(&being_loaded->metadata);
    const Lock lock(lasting<Registry>().mutex);
    lasting<Registry>().readers[*reader] = library;
    return status;
}

EXPORT int hsa_code_object_reader_destroy(u64 reader) {
    Lock lock(lasting<Registry>().mutex);
    lasting<Registry>().readers.erase(reader);
    lock.unlock();
    return REAL(hsa_code_object_reader_destroy)(reader);
}

EXPORT int hsa_executable_load_agent_code_object(u64 executable, u64 agent, u64 reader, const char* options, u64* wanted) {
    u64 loaded = 0;
    const int status = REAL(hsa_executable_load_agent_code_object)(executable, agent, reader, options, &loaded);
    if (status != 0) return status;
    if (wanted != nullptr) *wanted = loaded;
    const u64 base = load_base(loaded);
    const Lock lock(lasting<Registry>().mutex);
    const auto& readers = lasting<Registry>().readers;
    note_library(base, readers.count(reader) != 0 ? readers.at(reader) : nullptr);
    return status;
}

EXPORT void* __hipRegisterFatBinary(const void* given) {  // NOLINT(bugprone-reserved-identifier)
    constexpr u32 holds_bundle = 0x48495046;
    struct Wrapper {
        u32 magic, version;
        const u8* bundle;
    };
    const auto* wrapper = static_cast<const Wrapper*>(given);
    void* const binary = REAL(__hipRegisterFatBinary)(given);
    const auto source = std::make_shared<Source>(Source{file_of(given), wrapper->magic == holds_bundle ? wrapper->bundle : nullptr});
    const Lock lock(lasting<Registry>().mutex);
    lasting<Registry>().sources[binary] = source;
    return binary;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORT void __hipRegisterFunction(void* binary, const void* stub, char* unused, const char* name, u64 a, u64 b, u64 c, u64 d, u64 e,
                                  u64 f) {
    REAL(__hipRegisterFunction)(binary, stub, unused, name, a, b, c, d, e, f);
    const Lock lock(lasting<Registry>().mutex);
    lasting<Registry>().stubs[stub] = {binary, name};
}

EXPORT int hipFuncGetAttributes(void* attributes, const void* stub) {
    return use_stub(stub, [&] { return REAL(hipFuncGetAttributes)(attributes, stub); });
}

EXPORT int hipFuncSetAttribute(const void* stub, int attribute, int value) {
    const std::optional<Kernel> kernel = kernel_of_stub(stub);
    const Loading loading(kernel ? kernel->source.get() : nullptr);
    return REAL(hipFuncSetAttribute)(stub, attribute, value);
}

EXPORT int hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub, int threads, u64 lds) {
    return use_stub(stub, [&] { return REAL(hipOccupancyMaxActiveBlocksPerMultiprocessor)(blocks, stub, threads, lds); });
}

EXPORT int hipModuleLoad(void** module, const char* path) {
    const auto load = [&] { return REAL(hipModuleLoad)(module, path); };
    if (path == nullptr) return load();
    const MappedFile file(path);
    if (const std::optional<Bytes>& bytes = file.bytes()) return load_module({path}, *bytes, module, load);
    const int status = load();
    if (status != 0) report_once("missing", path);
    return status;
}

EXPORT int hipModuleLoadData(void** module, const u8* image) {
    return load_from_memory(module, image, __builtin_return_address(0), [&] { return REAL(hipModuleLoadData)(module, image); });
}

EXPORT int hipModuleLoadDataEx(void** module, const u8* image, u32 count, void* options, void* values) {
    return load_from_memory(module, image, __builtin_return_address(0),
                            [&] { return REAL(hipModuleLoadDataEx)(module, image, count, options, values); });
}

EXPORT int hipModuleUnload(void* module) {
    Lock lock(lasting<Registry>().mutex);
    lasting<Registry>().sources.erase(module);
    lock.unlock();
    const Call call(Purpose::AwaitDevice);
    return REAL(hipModuleUnload)(module);
}

EXPORT int hipModuleGetFunction(void** function, void* module, const char* name) {
    const int status = REAL(hipModuleGetFunction)(function, module, name);
    auto& registry = lasting<Registry>();
    const Lock lock(registry.mutex);
    const auto source = registry.sources.find(module);
    if (name == nullptr || source == registry.sources.end()) return status;
    if (status != 0) {
        registry.unanswered.insert(name);
        report_once("sought", name);
    } else {
        registry.functions[*function] = {name, source->second};
        if (registry.unanswered.erase(name) != 0) report("found", name);
    }
    return status;
}

}  // namespace vgpu
