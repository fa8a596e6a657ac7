// Streams, events and graphs. All work is done by the time a call returns, so there is never anything to wait for.
#include "standin/internal.hpp"

namespace standin {

struct Stream {
    int device;
    bool capturing;
};

namespace {

// Null and the few small numbers after it name the default streams.
Stream* own(hipStream_t stream) { return reinterpret_cast<std::uintptr_t>(stream) > 16 ? reinterpret_cast<Stream*>(stream) : nullptr; }

hipError_t wait(int device) { return hooks().wait ? error(hooks().wait(device)) : hipSuccess; }

}  // namespace

int device_of(hipStream_t stream) { return own(stream) ? own(stream)->device : current_device(); }

#define CREATES_STREAM(name)                                   \
    HIP_FUNCTION(name, (Stream * *stream)) {                   \
        *stream = new Stream{current_device(), false};         \
        return hipSuccess;                                     \
    }
// Events and graphs have no state, but callers may tell their handles apart.
#define CREATES_HANDLE(name)                 \
    HIP_FUNCTION(name, (char** handle)) {    \
        *handle = new char;                  \
        return hipSuccess;                   \
    }
#define DESTROYS_HANDLE(name)                \
    HIP_FUNCTION(name, (char* handle)) {     \
        delete handle;                       \
        return hipSuccess;                   \
    }

CREATES_STREAM(hipStreamCreate)
CREATES_STREAM(hipStreamCreateWithFlags)
CREATES_STREAM(hipStreamCreateWithPriority)
CREATES_HANDLE(hipEventCreate)
CREATES_HANDLE(hipEventCreateWithFlags)
CREATES_HANDLE(hipGraphInstantiate)
CREATES_HANDLE(hipGraphInstantiateWithFlags)
DESTROYS_HANDLE(hipEventDestroy)
DESTROYS_HANDLE(hipGraphDestroy)
DESTROYS_HANDLE(hipGraphExecDestroy)
HIP_SUCCEEDS(hipStreamQuery)
HIP_SUCCEEDS(hipStreamWaitEvent)
HIP_SUCCEEDS(hipEventRecord)
HIP_SUCCEEDS(hipEventRecordWithFlags)
HIP_SUCCEEDS(hipEventQuery)
HIP_SUCCEEDS(hipEventSynchronize)
HIP_SUCCEEDS(hipThreadExchangeStreamCaptureMode)
// A graph's launches were checked when they were captured.
HIP_SUCCEEDS(hipGraphLaunch)

HIP_FUNCTION(hipStreamDestroy, (hipStream_t stream)) {
    delete own(stream);
    return hipSuccess;
}

HIP_FUNCTION(hipDeviceSynchronize, ()) { return wait(current_device()); }
HIP_FUNCTION(hipStreamSynchronize, (hipStream_t stream)) { return wait(device_of(stream)); }

HIP_FUNCTION(hipStreamGetDevice, (hipStream_t stream, int* device)) {
    *device = device_of(stream);
    return hipSuccess;
}

HIP_FUNCTION(hipDeviceGetStreamPriorityRange, (int* least, int* greatest)) {
    if (least) *least = 1;
    if (greatest) *greatest = -1;
    return hipSuccess;
}

HIP_FUNCTION(hipLaunchHostFunc, (hipStream_t, void (*function)(void*), void* data)) {
    function(data);
    return hipSuccess;
}

HIP_FUNCTION(hipStreamAddCallback, (hipStream_t stream, hipStreamCallback_t callback, void* data)) {
    callback(stream, hipSuccess, data);
    return hipSuccess;
}

// Always the same, so that a library that times its candidates chooses the same one in every rehearsal.
HIP_FUNCTION(hipEventElapsedTime, (float* milliseconds)) {
    *milliseconds = 1;
    return hipSuccess;
}

HIP_FUNCTION(hipStreamBeginCapture, (hipStream_t stream)) {
    if (!own(stream)) return error(hipErrorInvalidValue);
    own(stream)->capturing = true;
    return hipSuccess;
}

HIP_FUNCTION(hipStreamEndCapture, (hipStream_t stream, char** graph)) {
    if (!own(stream) || !own(stream)->capturing) return error(hipErrorInvalidValue);
    own(stream)->capturing = false;
    *graph = new char;
    return hipSuccess;
}

HIP_FUNCTION(hipStreamIsCapturing, (hipStream_t stream, int* status)) {
    *status = own(stream) && own(stream)->capturing;
    return hipSuccess;
}

HIP_FUNCTION(hipStreamGetCaptureInfo, (hipStream_t stream, int* status, unsigned long long* id)) {
    if (id) *id = reinterpret_cast<std::uintptr_t>(stream);
    return standin_hipStreamIsCapturing(stream, status);
}

HIP_FUNCTION(hipGraphExecUpdate, (void*, void*, void** failed_node, int* result)) {
    *failed_node = nullptr;
    *result = 0;
    return hipSuccess;
}

}  // namespace standin
