// What the HIP call under way on this thread means for the waits that ROCr is asked for inside it.
#pragma once

#include "findings/finding.hpp"

namespace vgpu {

enum class Purpose {
    Unknown,
    Submit,       // It returns before its work is done.
    Ask,          // whether work is done
    Await,        // some work
    AwaitDevice,  // all of one's work
};

class Call {
public:
    explicit Call(Purpose purpose);
    // For one that submits work, so that a finding can name it.
    Call(Purpose purpose, const char* name, u64 stream);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

private:
    Purpose outer_;
    std::shared_ptr<Origin> origin_;  // null unless it is the outermost with a name
};

// Enough for any of HIP's functions. Words that a caller did not pass are only handed on.
#define ANY_PARAMETERS u64 a, u64 b, u64 c, u64 d, u64 e, u64 f, u64 g, u64 h, u64 i, u64 j
#define ANY_ARGUMENTS a, b, c, d, e, f, g, h, i, j

// The runtime has refused a call. That fails a run, unless a user's program then asks for the error, as a test that expects it does.
void report_refusal(int status, const std::string& what, const std::string& kernel = "");

// Such as "stream 2", for the second that the program has created.
std::string name_of_stream(u64 stream, bool default_is_per_thread);

}  // namespace vgpu
