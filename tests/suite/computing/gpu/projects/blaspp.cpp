// The part of BLAS++'s interface that the suite calls. Debian's build has no GPU functions.
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

namespace blas {

struct Queue {
    Queue(int device, hipStream_t& stream);
    ~Queue();

    int device;
    rocblas_handle handle;
};

Queue::Queue(int device, hipStream_t& stream) : device(device) {
    (void)hipSetDevice(device);
    rocblas_create_handle(&handle);
    rocblas_set_stream(handle, stream);
}

Queue::~Queue() { rocblas_destroy_handle(handle); }

void copy(int64_t n, const double* x, int64_t incx, double* y, int64_t incy, Queue& queue) {
    (void)hipSetDevice(queue.device);
    rocblas_dcopy(queue.handle, n, x, incx, y, incy);
}

}  // namespace blas
