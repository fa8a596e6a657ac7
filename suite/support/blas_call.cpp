// flags: -O2
#include "support/blas_call.hpp"

#include <dlfcn.h>

#include <cmath>
#include <utility>

namespace gfx {
namespace blas {
namespace {

constexpr std::size_t most_arguments = 29;

const char* suffix_of(Batch batch) { return batch == Batch::Single ? "" : batch == Batch::Strided ? "_strided_batched" : "_batched"; }

// On x86-64 each integer, enum and pointer takes one word, and a function may be given more words than it reads.
template <std::size_t... Index>
rocblas_status call_with(void* function, const std::vector<std::intptr_t>& words, std::index_sequence<Index...> /*indices*/) {
    return reinterpret_cast<rocblas_status (*)(decltype(std::intptr_t{Index})...)>(function)(words[Index]...);
}

}  // namespace

std::string Form::label() const {
    return format("%s%s%s%s", suffix_of(batch), wide ? "_64" : "", count > 2 ? format(" of %d", count).c_str() : "",
                  scalars_on_device ? ", scalars on the device" : "");
}

Number drawn(Type type) {
    const std::uint64_t bits = random_bits();
    return {static_cast<double>(bits % 5) - 2, parts_of(type) == 2 ? static_cast<double>(bits / 5 % 3) - 1 : 0};
}

Operand::Operand(Type type, const Form& form, int rows, int columns, int leading, const Elements& elements)
    : type(type),
      rows(rows),
      columns(columns),
      leading(leading),
      count(form.count),
      stride(static_cast<long>(leading) * columns + 8),
      values_(laid_out(elements)),
      data_(type, values_),
      list_(pointers_into(data_, stride, count)) {}

Operand::Operand(Type type, const Form& form, int rows, int columns, int leading)
    : Operand(type, form, rows, columns, leading, [type](int, int, int) { return drawn(type); }) {}

Values Operand::laid_out(const Elements& elements) const {
    const std::size_t parts = parts_of(type);
    Values values(stride * count * parts, NAN);
    for (int item = 0; item < count; ++item)
        for (int column = 0; column < columns; ++column)
            for (int row = 0; row < rows; ++row) {
                const Number element = elements(item, row, column);
                double* const place = &values[(item * stride + static_cast<long>(column) * leading + row) * parts];
                if (std::isnan(element.real())) continue;
                place[0] = element.real();
                if (parts == 2) place[1] = element.imag();
            }
    return values;
}

Number Operand::operator()(int item, int row, int column) const {
    const long index = item * stride + static_cast<long>(column) * leading + row;
    return parts_of(type) == 2 ? Number(values_[2 * index], values_[2 * index + 1]) : values_[index];
}

Number Operand::operator()(char operation, int item, int row, int column) const {
    if (operation == 'N') return (*this)(item, row, column);
    const Number across = (*this)(item, /*row=*/column, /*column=*/row);  // NOLINT(readability-suspicious-call-argument)
    return operation == 'C' ? std::conj(across) : across;
}

void Operand::expect(const Elements& wanted, double bound, const std::string& what) const {
    if (!rehearsing()) data_.expect({laid_out(wanted), {bound}}, what);
}

Call::Call(const Rocblas& rocblas, const Form& form) : rocblas_(rocblas), form_(form) { add(static_cast<rocblas_handle>(rocblas)); }

Call& Call::add(std::initializer_list<long> numbers) {
    arguments_.insert(arguments_.end(), numbers);
    return *this;
}

Call& Call::add(const void* pointer) { return add({reinterpret_cast<std::intptr_t>(pointer)}); }

Call& Call::scalar(Type type, Number value) {
    const Values parts = parts_of(type) == 2 ? Values{value.real(), value.imag()} : Values{value.real()};
    if (form_.scalars_on_device) {
        device_scalars_.emplace_back(type, parts);
        return add(device_scalars_.back().data());
    }
    host_scalars_.emplace_back();
    char* const bytes = reinterpret_cast<char*>(&host_scalars_.back());
    for (std::size_t part = 0; part < parts.size(); ++part) encode(type, parts[part], bytes + part * size_of(type) / parts.size());
    return add(bytes);
}

Call& Call::add(const Operand& operand, bool typed) {
    add(form_.batch == Batch::Listed ? operand.list_.data() : operand.data_.data());
    if (typed) add({datatype_of(operand.type)});
    // No card holds a matrix with such gaps. But 2^62 elements of four bytes or more are a multiple of 2^64 bytes, so each
    // address comes round to the same element. That judges all of such a kernel but the upper half of its offsets.
    add({operand.leading + (form_.wide && size_of(operand.type) >= 4 ? 1L << 62 : 0)});
    return form_.batch == Batch::Strided ? add({operand.stride}) : *this;
}

Call& Call::count() { return form_.batch == Batch::Single ? *this : add({form_.count}); }

void Call::run(const std::string& routine, const char* suffix) {
    const std::string name = "rocblas_" + routine + suffix_of(form_.batch) + suffix + (form_.wide ? "_64" : "");
    void* const function = dlsym(RTLD_DEFAULT, name.c_str());
    if (!function) unsupported("this rocBLAS has no " + name);
    GFX_ROCBLAS(rocblas_set_pointer_mode(rocblas_, form_.scalars_on_device ? rocblas_pointer_mode_device : rocblas_pointer_mode_host));
    arguments_.resize(most_arguments);
    require_rocblas(call_with(function, arguments_, std::make_index_sequence<most_arguments>()), name.c_str());
    synchronize();
}

std::string letter_of(Type type) { return type == Type::F32 ? "s" : type == Type::F64 ? "d" : type == Type::C32 ? "c" : "z"; }

Type real_of(Type type) { return type == Type::C32 ? Type::F32 : type == Type::C64 ? Type::F64 : type; }

}  // namespace blas
}  // namespace gfx
