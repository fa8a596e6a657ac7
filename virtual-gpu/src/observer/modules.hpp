// Where each kernel comes from: a module that the program loads, as Tensile and MIOpen do, or a bundle that is compiled into it.
#pragma once

#include <memory>

#include "common/metadata.hpp"

namespace vgpu {

// A module, or a compiled-in bundle.
struct Source {
    std::string file;
    const u8* bundle = nullptr;
    std::shared_ptr<Metadata> metadata{};  // null until the runtime has loaded it
    std::string loader{};                  // for a module with no file: the library that loaded it
};

struct Kernel {
    std::string name = "(unknown)";
    std::shared_ptr<Source> source = std::make_shared<Source>();

    std::optional<KernelFacts> facts() const;
};

Kernel kernel_of_function(const void* function);
// Nothing, if the program has not registered it.
std::optional<Kernel> kernel_of_stub(const void* stub);

// While one lasts, the code that this thread has the runtime load belongs to that source.
class Loading {
public:
    explicit Loading(Source* source);
    Loading(const Loading&) = delete;
    Loading& operator=(const Loading&) = delete;
    ~Loading();

private:
    Source* outer_;
};

// After the runtime has refused a compiled-in kernel. Reports a fault, and says so, if its bundle is the reason.
bool blame_bundle(const Kernel& kernel, int status);

}  // namespace vgpu
