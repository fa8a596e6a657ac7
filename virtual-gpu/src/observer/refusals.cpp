// Notes whether a program hears of a call that the runtime has refused.
#include "common/report.hpp"
#include "common/symbols.hpp"
#include "observer/calls.hpp"

namespace vgpu {
namespace {

// Never destroyed, as HIP may be called from any destructor.
thread_local std::string* last_refusal = nullptr;
thread_local int last_status = 0;

int heard(int status) {
    if (status == last_status && last_refusal != nullptr && !last_refusal->empty()) {
        report("heard", *last_refusal);
        last_refusal->clear();
    }
    return status;
}

}  // namespace

void report_refusal(int status, const std::string& what, const std::string& kernel) {
    last_status = status;
    if (last_refusal == nullptr) last_refusal = new std::string;
    // A loop that ignores its errors would fill the journal.
    if (*last_refusal != what) report_refused({"refused-call", *last_refusal = what, {current_origin(), "a call", kernel}});
}

EXPORT int hipGetLastError() { return heard(REAL(hipGetLastError)()); }
EXPORT int hipExtGetLastError() { return heard(REAL(hipExtGetLastError)()); }
EXPORT int hipPeekAtLastError() { return heard(REAL(hipPeekAtLastError)()); }

}  // namespace vgpu
