// The host cannot reach device memory but by copies.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <type_traits>
#include <vector>

inline void require(hipError_t status) {
    if (status == hipSuccess) return;
    std::fprintf(stderr, "error: a call of the test's own returned %s\n", hipGetErrorName(status));
    std::_Exit(99);
}

// A copy of device memory, which is written back when it goes, unless it is const.
template <typename Number>
class OnHost : public std::vector<std::remove_const_t<Number>> {
public:
    OnHost(Number* place, std::size_t count) : place_(place) {
        this->resize(count);
        require(hipDeviceSynchronize());
        require(hipMemcpy(this->data(), place, count * sizeof(Number), hipMemcpyDeviceToHost));
    }
    OnHost(const OnHost&) = delete;
    ~OnHost() {
        if constexpr (!std::is_const_v<Number>) require(hipMemcpy(place_, this->data(), this->size() * sizeof(Number), hipMemcpyHostToDevice));
    }

private:
    Number* const place_;
};
