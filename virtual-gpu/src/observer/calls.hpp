// What the HIP call under way on this thread means for the waits that ROCr is asked for inside it.
#pragma once

#include "common/process.hpp"

namespace vgpu {

enum class Purpose {
    Unknown,
    Submit,       // It returns before its work is done.
    Ask,          // whether work is done
    AwaitDevice,  // all of one's work
};

class Call {
public:
    explicit Call(Purpose purpose);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

private:
    Purpose outer_;
};

// Enough for any of HIP's functions. Words that a caller did not pass are only handed on.
#define ANY_PARAMETERS u64 a, u64 b, u64 c, u64 d, u64 e, u64 f, u64 g, u64 h, u64 i, u64 j
#define ANY_ARGUMENTS a, b, c, d, e, f, g, h, i, j

// The runtime has refused a call. That fails a run, unless a user's program then asks for the error, as a test that expects it does.
void report_refusal(int status, const std::string& what);

}  // namespace vgpu
