#pragma once

namespace gfx {

// A library's handle or descriptor, destroyed at the end of the scope. Its create function fills in `raw`.
template <typename Handle, typename Status, Status (*destroy)(Handle)>
struct Owned {
    Owned() = default;
    Owned(const Owned&) = delete;
    ~Owned() {
        if (raw) (void)destroy(raw);
    }
    operator Handle() const { return raw; }

    Handle raw = nullptr;
};

}  // namespace gfx
