// needs: rocblas
// Copies between hipMallocManaged buffers, read back as TiledArray reads them: by the host, after the stream is done.
#include <memory>

#include "support/owned.hpp"
#include "support/project.hpp"
#include "support/rocblas.hpp"

using namespace gfx;

namespace {

const int pool_threads = 4;
const double untouched = -1;

// One way to copy doubles on a stream of its own.
struct Copier {
    explicit Copier(int stream_device) {
        const OnDevice current(stream_device);
        GFX_HIP(hipStreamCreateWithFlags(&stream.raw, hipStreamNonBlocking));
    }
    virtual ~Copier() = default;
    virtual void copy(int count, const double* from, double* to) = 0;

    Owned<hipStream_t, hipError_t, hipStreamDestroy> stream;
};

using MakeCopier = std::function<std::unique_ptr<Copier>()>;

// The usual reproducer: whichever thread copies makes a handle for it.
struct PlainCopier : Copier {
    PlainCopier() : Copier(device().index) {}
    void copy(int count, const double* from, double* to) override {
        if (!rocblas) {
            GFX_HIP(hipSetDevice(device().index));
            rocblas.reset(new Rocblas);
            GFX_ROCBLAS(rocblas_set_stream(*rocblas, stream));
        }
        GFX_ROCBLAS(rocblas_dcopy(*rocblas, count, from, 1, to, 1));
    }

    std::unique_ptr<Rocblas> rocblas;
};

// What a blas::Queue does: it makes its handle at once, and sets the device before each call, on any thread.
struct QueueCopier : Copier {
    QueueCopier(int stream_device, int handle_device) : Copier(stream_device), mixed(stream_device != device().index || handle_device != device().index) {
        const OnDevice current(handle_device);
        rocblas.reset(new Rocblas);
        require(rocblas_set_stream(*rocblas, stream), "rocblas_set_stream");
    }
    void copy(int count, const double* from, double* to) override {
        GFX_HIP(hipSetDevice(device().index));
        require(rocblas_dcopy(*rocblas, count, from, 1, to, 1), "rocblas_dcopy");
    }
    // A library may refuse a mix of devices. It may not accept one and do nothing.
    void require(rocblas_status status, const char* call) const {
        if (mixed && status != rocblas_status_success) unsupported(format("%s refuses it: %s", call, rocblas_status_to_string(status)));
        require_rocblas(status, call);
    }

    const bool mixed;
    std::unique_ptr<Rocblas> rocblas;
};

// blas::Queue(int, hipStream_t&), which only a BLAS++ built on rocBLAS has.
const char* const queue_constructor = "_ZN4blas5QueueC1EiRP12ihipStream_t";

// The real BLAS++, called by the link names of its functions.
struct BlasppCopier : Copier {
    explicit BlasppCopier(void* library)
        : Copier(device().index), destroy(function_in<void(void*)>(library, "_ZN4blas5QueueD1Ev")),
          blas_copy(function_in<Copy>(library, "_ZN4blas4copyElPKdlPdlRNS_5QueueE")) {
        const OnDevice current(device().index);
        function_in<void(void*, int, hipStream_t&)>(library, queue_constructor)(queue, device().index, stream.raw);
    }
    ~BlasppCopier() override { destroy(queue); }
    void copy(int count, const double* from, double* to) override { blas_copy(count, from, 1, to, 1, queue); }

    using Copy = void(std::int64_t, const double*, std::int64_t, double*, std::int64_t, void* queue);
    void (*const destroy)(void*);
    Copy* const blas_copy;
    alignas(16) char queue[4096];  // far more than a blas::Queue takes
};

class Job {
public:
    Job(const MakeCopier& make, int count)
        : count_(count), source_(Type::F64, count, Memory::Managed), target_(Type::F64, count, Memory::Managed), copier_(make()),
          first_value_(static_cast<double>(random_bits() >> 24)) {}

    void run(int runs) {
        for (int run = 1; run <= runs; ++run) {
            const std::string fault = attempt([&](const double* from, double* to) { copier_->copy(count_, from, to); });
            const std::string control = attempt([&](const double* from, double* to) {
                GFX_HIP(hipMemcpyAsync(to, from, source_.bytes(), hipMemcpyDefault, copier_->stream));
            });
            if (fault.empty() && control.empty()) continue;
            expect(false, format("in run %d of %d, with %d device%s visible, the BLAS copy %s; hipMemcpyAsync on the same buffers and stream %s",
                                 run, runs, device_count(), device_count() == 1 ? "" : "s", fault.empty() ? "worked" : fault.c_str(),
                                 control.empty() ? "worked" : control.c_str()));
        }
    }

    void conclude() const {
        source_.expect_guards("the source");
        target_.expect({{first_value_ + count_ - 1}, {}}, "the copy, as the device sees it", count_ - 1);
    }

private:
    // What went wrong with one copy of fresh values, or nothing.
    std::string attempt(const std::function<void(const double*, double*)>& copy) {
        double *const from = source_.as<double>(), *const to = target_.as<double>();
        first_value_ += count_;
        for (int i = 0; i < count_; ++i) from[i] = first_value_ + i, to[i] = untouched;
        copy(from, to);
        GFX_HIP(hipStreamSynchronize(copier_->stream));
        int bad = 0, unwritten = 0, first = 0;
        for (int i = count_; i-- > 0;)
            if (to[i] != first_value_ + i) ++bad, unwritten += to[i] == untouched, first = i;
        if (unwritten == count_) return "reported success and did nothing";
        return bad ? format("left %d of %d elements wrong, from element %d on", bad, count_, first) : "";
    }

    const int count_;
    Buffer source_, target_;
    const std::unique_ptr<Copier> copier_;
    double first_value_;
};

void require_managed_memory() {
    void* probe = nullptr;
    const hipError_t status = hipMallocManaged(&probe, 1, hipMemAttachGlobal);
    if (status == hipErrorNotSupported) unsupported("this runtime has no managed memory on " + device().processor);
    require_hip(status, "hipMallocManaged");
    GFX_HIP(hipFree(probe));
}

void copy_steps(const std::string& prefix, const MakeCopier& make) {
    for (int count : {1, 1000000})
        for (bool pooled : {false, true})
            step(format("%sN=%d, %s", prefix.c_str(), count, pooled ? "worker threads" : "main thread"), [&] {
                require_managed_memory();
                std::vector<std::unique_ptr<Job>> jobs(pooled ? pool_threads : 1);
                for (auto& job : jobs) job.reset(new Job(make, count));
                const auto work = [&](int index) { jobs[index]->run(repeats(count == 1 ? 100 : 3)); };
                if (pooled) on_threads(pool_threads, work);
                else work(0);
                for (const auto& job : jobs) job->conclude();
            });
}

}  // namespace

GFX_CHECK("managed-copy", "rocblas_dcopy copies between managed buffers, from the main thread and from workers.", "alone trace") {
    copy_steps("", [] { return std::make_unique<PlainCopier>(); });
}

GFX_CHECK("managed-queue", "The calls of a BLAS++ queue copy between managed buffers, from the main thread and from workers.", "alone trace") {
    copy_steps("", [] { return std::make_unique<QueueCopier>(device().index, device().index); });
}

GFX_CHECK("managed-other-device", "A copy whose stream or handle was made on another device works or is refused.", "multi-gpu optional trace deadline=600") {
    const int here = device().index;
    if (device_count() < 2) skipped("not tested: it needs two GPUs");
    for (int other = 0; other < device_count(); ++other) {
        if (other == here) continue;
        copy_steps(format("stream of GPU %d, ", other), [&] { return std::make_unique<QueueCopier>(other, here); });
        copy_steps(format("handle of GPU %d, ", other), [&] { return std::make_unique<QueueCopier>(here, other); });
        copy_steps(format("stream and handle of GPU %d, ", other), [&] { return std::make_unique<QueueCopier>(other, other); });
    }
}

GFX_CHECK("blaspp", "The image's own BLAS++ copies between managed buffers on a queue.", "optional alone trace") {
    void* const library = open_library("blaspp");
    if (!library) skipped("the image has no libblaspp.so");
    if (!dlsym(library, queue_constructor)) skipped("the image's BLAS++ was built without rocBLAS, or is older than 2023.06");
    copy_steps("", [&] { return std::make_unique<BlasppCopier>(library); });
}
