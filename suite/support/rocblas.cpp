#include "support/rocblas.hpp"

#include "support/scalar.hpp"

namespace gfx {
namespace {

struct Call {
    rocblas_handle handle;
    const Gemm& gemm;
    const Buffer &a, &b, &c;
    Scalar alpha, beta;
    rocblas_operation op_a, op_b;

    template <typename T, typename Single, typename Batched>
    rocblas_status typed(Single single, Batched batched) const {
        if (gemm.batch == 1)
            return single(handle, op_a, op_b, gemm.m, gemm.n, gemm.k, alpha.as<T>(), a.as<T>(), gemm.a().leading, b.as<T>(),
                          gemm.b().leading, beta.as<T>(), c.as<T>(), gemm.c().leading);
        return batched(handle, op_a, op_b, gemm.m, gemm.n, gemm.k, alpha.as<T>(), a.as<T>(), gemm.a().leading, gemm.a().stride,
                       b.as<T>(), gemm.b().leading, gemm.b().stride, beta.as<T>(), c.as<T>(), gemm.c().leading, gemm.c().stride, gemm.batch);
    }

    rocblas_status mixed() const {
        const rocblas_datatype in = datatype_of(gemm.types.input), out = datatype_of(gemm.types.output), compute = datatype_of(gemm.types.compute);
        const Gemm::Matrix of_a = gemm.a(), of_b = gemm.b(), of_c = gemm.c();
        if (gemm.batch == 1)
            return rocblas_gemm_ex(handle, op_a, op_b, gemm.m, gemm.n, gemm.k, alpha.as(), a.data(), in, of_a.leading, b.data(), in,
                                   of_b.leading, beta.as(), c.data(), out, of_c.leading, c.data(), out, of_c.leading, compute,
                                   rocblas_gemm_algo_standard, 0, 0);
        return rocblas_gemm_strided_batched_ex(handle, op_a, op_b, gemm.m, gemm.n, gemm.k, alpha.as(), a.data(), in, of_a.leading,
                                               of_a.stride, b.data(), in, of_b.leading, of_b.stride, beta.as(), c.data(), out,
                                               of_c.leading, of_c.stride, c.data(), out, of_c.leading, of_c.stride, gemm.batch,
                                               compute, rocblas_gemm_algo_standard, 0, 0);
    }

    rocblas_status make() const {
        if (gemm.types.input != gemm.types.compute) return mixed();
        switch (gemm.types.input) {
            case Type::F16: return typed<rocblas_half>(rocblas_hgemm, rocblas_hgemm_strided_batched);
            case Type::F32: return typed<float>(rocblas_sgemm, rocblas_sgemm_strided_batched);
            case Type::F64: return typed<double>(rocblas_dgemm, rocblas_dgemm_strided_batched);
            case Type::C32: return typed<rocblas_float_complex>(rocblas_cgemm, rocblas_cgemm_strided_batched);
            case Type::C64: return typed<rocblas_double_complex>(rocblas_zgemm, rocblas_zgemm_strided_batched);
            default: return mixed();
        }
    }
};

}  // namespace

rocblas_operation operation_of(char letter) {
    return letter == 'N' ? rocblas_operation_none : letter == 'T' ? rocblas_operation_transpose : rocblas_operation_conjugate_transpose;
}

rocblas_datatype datatype_of(Type type) {
    switch (type) {
        case Type::F16: return rocblas_datatype_f16_r;
        case Type::BF16: return rocblas_datatype_bf16_r;
        case Type::F32: return rocblas_datatype_f32_r;
        case Type::F64: return rocblas_datatype_f64_r;
        case Type::C32: return rocblas_datatype_f32_c;
        case Type::C64: return rocblas_datatype_f64_c;
        case Type::I8: return rocblas_datatype_i8_r;
        case Type::I32: return rocblas_datatype_i32_r;
        default: failed(format("a fault of the check itself: gemm_ex of %s", name_of(type)));
    }
}

void require_rocblas(rocblas_status status, const char* call) {
    if (status == rocblas_status_success) return;
    const std::string detail = format("%s returned %s", call, rocblas_status_to_string(status));
    if (status == rocblas_status_memory_error) out_of_memory(detail);
    failed(detail);
}

Buffer pointers_into(const Buffer& buffer, long stride, int count) {
    Values addresses;
    for (long item = 0; item < count; ++item)
        addresses.push_back(static_cast<double>(reinterpret_cast<std::uintptr_t>(buffer.data()) + item * stride * size_of(buffer.type())));
    return {Type::I64, addresses};
}

Rocblas::Rocblas() { require_rocblas(rocblas_create_handle(&handle_), "rocblas_create_handle"); }
Rocblas::~Rocblas() { (void)rocblas_destroy_handle(handle_); }

void Rocblas::gemm(const Gemm& gemm, const Buffer& a, const Buffer& b, Buffer& c) const {
#if ROCBLAS_VERSION_MAJOR * 100 + ROCBLAS_VERSION_MINOR < 238
    if (gemm.types.input != gemm.types.output) unsupported("before ROCm 4.2, gemm_ex widens nothing but packed int8");
#endif
    const Type compute = gemm.types.compute;
    const Call call = {handle_, gemm, a, b, c, Scalar(compute, gemm.alpha), Scalar(compute, gemm.beta),
                       operation_of(gemm.transposes[0]), operation_of(gemm.transposes[1])};
    const rocblas_status status = call.make();
    if (gemm.may_refuse && status == rocblas_status_not_implemented) unsupported("rocBLAS refuses it");
    require_rocblas(status, "rocBLAS's gemm");
}

void Rocblas::gemm_step(const Gemm& problem, int runs) const {
    step(problem.label(), [&] {
        verify_gemm(problem, [&](const Gemm& given, const Buffer& a, const Buffer& b, Buffer& c) { gemm(given, a, b, c); }, runs);
    });
}

}  // namespace gfx
