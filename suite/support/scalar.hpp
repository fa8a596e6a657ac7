#pragma once

#include "harness/data.hpp"

namespace gfx {

// An alpha or beta in host memory, in whichever type a call wants it.
class Scalar {
public:
    Scalar(Type type, double value) { encode(type, value, bytes_); }
    template <typename T = void>
    const T* as() const {
        return reinterpret_cast<const T*>(bytes_);
    }

private:
    alignas(16) unsigned char bytes_[16] = {};
};

}  // namespace gfx
