// What only gfx950 has. With no argument, each case prints whether it is right. With one, it runs a kernel that must be stopped.
#include <hip/hip_ext_ocp.h>
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstdio>
#include <cstring>
#include <random>
#include <string>

template <class T, int count>
using Vector = T __attribute__((ext_vector_type(count)));
using Lane = unsigned;
#define IN_LDS(type, pointer) ((__attribute__((address_space(3))) type*)(pointer))
#define IN_MEMORY(pointer) ((__attribute__((address_space(1))) void*)(pointer))

std::mt19937 dice(1);

template <class T>
T* filled(int count, auto value_at) {
    T* values;
    assert(hipMallocManaged(&values, count * sizeof(T)) == hipSuccess);
    for (int index = 0; index < count; ++index) values[index] = value_at(index);
    return values;
}

template <class Body>
__global__ void call(Body body) {
    body(threadIdx.x);
}

void launch(auto body, int lanes = 64) {
    call<<<1, lanes>>>(body);
    assert(hipGetLastError() == hipSuccess && hipDeviceSynchronize() == hipSuccess);
}

void judge(const std::string& name, int count, auto is_right) {
    int index = 0;
    while (index < count && is_right(index)) ++index;
    std::printf("%s %s, up to %d\n", index == count ? "right" : "wrong", name.c_str(), index);
}

void each_lane(const char* name, auto body, auto expected, int lanes = 64) {
    auto* out = filled<uint64_t>(lanes, [](int) { return 0; });
    launch([=] __device__(Lane lane) { out[lane] = body(lane); }, lanes);
    judge(name, lanes, [&](Lane lane) { return out[lane] == uint64_t(expected(lane)); });
}

// HIP's headers convert by instructions on the GPU, and in software on the host.
template <class In, class Out>
void conversion(const char* name, auto fill, auto convert) {
    constexpr int count = 512;
    // In software, HIP 7.2 ignores the scale of 8-bit floats.
    const int scales = std::is_same_v<In, __amd_fp8x2_storage_t> || std::is_same_v<Out, __amd_fp8x2_storage_t> ? 1 : 7;
    In* in = filled<In>(count, [&](int) {
        In value{};
        fill(value);
        return value;
    });
    Out* out = filled<Out>(count, [](int) { return Out{}; });
    launch([=] __device__(Lane lane) { out[lane] = convert(in[lane], lane % scales - scales / 2); }, count);
    judge(name, count, [&](int index) {
        // In software, HIP 7.2 swaps a pair of 8-bit floats on its way from or to single precision.
        const auto swapped = [](auto value) {
            constexpr bool floats = std::is_same_v<In, __amd_floatx2_storage_t> || std::is_same_v<Out, __amd_floatx2_storage_t>;
            if constexpr (floats && std::is_same_v<decltype(value), __amd_fp8x2_storage_t>) value = __builtin_bswap16(value);
            return value;
        };
        const Out expected = swapped(convert(swapped(in[index]), index % scales - scales / 2));
        // Six words are padded to eight.
        return std::memcmp(&expected, out + index, std::is_same_v<Out, __amd_fp6x32_storage_t> ? 24 : sizeof(Out)) == 0;
    });
}

#define CONVERSION(from, to, format, fill)                                                                   \
    conversion<__amd_##from##_storage_t, __amd_##to##_storage_t>(                                            \
        #from " to " #to " " #format, fill, [] __host__ __device__(__amd_##from##_storage_t in, int scale) { \
            return __amd_cvt_##from##_to_##to##_scale(in, __AMD_OCP_##format, scale);                        \
        })
#define BOTH_WAYS(wide, narrow, format, bits) (CONVERSION(wide, narrow, format, numbers), CONVERSION(narrow, wide, format, bits))

void conversions() {
    const auto numbers = [](auto& values) {
        for (size_t index = 0; index < sizeof values / sizeof values[0]; ++index)
            values[index] = std::ldexp(int(dice() % 128) - 63.5F, -int(dice() % 8) - 1);
    };
    const auto bits = [](auto& value) {
        for (size_t index = 0; index < sizeof value; ++index) reinterpret_cast<uint8_t*>(&value)[index] = dice();
    };
    // In software, HIP 7.2 widens -0 to a 16-bit float wrongly.
    const auto odd = [&](int width) {
        return [=](auto& value) {
            bits(value);
            for (size_t at = 0; at < 8 * sizeof value; at += width) reinterpret_cast<uint8_t*>(&value)[at / 8] |= 1 << at % 8;
        };
    };
    // Neither infinite nor denormal in a half: the software gets the latter wrong too.
    const auto finite = [&](auto& value) { odd(8)(value), value = (value & 0xbfbf) | 0x0404; };
    BOTH_WAYS(floatx2, fp8x2, E4M3, finite), BOTH_WAYS(fp16x2, fp8x2, E4M3, finite), BOTH_WAYS(bf16x2, fp8x2, E4M3, finite);
    BOTH_WAYS(floatx2, fp8x2, E5M2, finite), BOTH_WAYS(fp16x2, fp8x2, E5M2, finite), BOTH_WAYS(bf16x2, fp8x2, E5M2, finite);
    BOTH_WAYS(floatx2, fp4x2, E2M1, bits), BOTH_WAYS(fp16x2, fp4x2, E2M1, odd(4)), BOTH_WAYS(bf16x2, fp4x2, E2M1, odd(4));
    // These use each part of a register.
    BOTH_WAYS(floatx8, fp4x8, E2M1, bits), BOTH_WAYS(fp16x8, fp4x8, E2M1, odd(4));
    BOTH_WAYS(fp16x32, fp6x32, E2M3, odd(6)), BOTH_WAYS(bf16x32, fp6x32, E3M2, odd(6));
    CONVERSION(fp6x32, floatx32, E2M3, bits), CONVERSION(fp6x32, floatx32, E3M2, bits);
}

void parts_of_registers() {
    // 1, 2, 3 and 4 as OCP's fp8. FNUZ would read half of each.
    const unsigned* bytes = filled<unsigned>(1, [](int) { return 0x48444038; });
    const float* numbers = filled<float>(2, [](int index) { return 2 + 4 * index; });
    const auto always = [](uint64_t value) { return [=](Lane) { return value; }; };
    each_lane("fp8", [=] __device__(Lane) { return __builtin_amdgcn_cvt_f32_fp8(*bytes, 2); }, always(3));
    each_lane(
        "to fp8", [=] __device__(Lane) { return unsigned(__builtin_amdgcn_cvt_pk_fp8_f32(numbers[0], numbers[1], *bytes, 0)); },
        always(0x48444c40));
    each_lane(
        "scaled byte",
        [=] __device__(Lane) {
            return __builtin_amdgcn_cvt_scalef32_f32_fp8(*bytes, 12.F, 1) + __builtin_amdgcn_cvt_scalef32_f32_fp8(*bytes, 1.F, 2);
        },
        always(19));
    each_lane(
        "scaled byte to a half",
        [=] __device__(Lane) {
            const auto old = __builtin_bit_cast(Vector<_Float16, 2>, *bytes);
            return __builtin_bit_cast(unsigned, __builtin_amdgcn_cvt_scalef32_f16_fp8(old, *bytes, 0.5F, 3, true));
        },
        always(0x40004038));
    each_lane(
        "scaled upper pair", [=] __device__(Lane) { return __builtin_amdgcn_cvt_scalef32_pk_f32_fp8(*bytes, 2.F, true)[0]; }, always(6));
    each_lane(
        "scaled to the upper pair",
        [=] __device__(Lane) {
            const auto old = __builtin_bit_cast(Vector<short, 2>, *bytes);
            return __builtin_bit_cast(unsigned, __builtin_amdgcn_cvt_scalef32_pk_fp8_f32(old, -numbers[0], numbers[1], 2.F, true));
        },
        always(0x44b84038));
    // 2 and 6 are 0x10 and 0x1c as fp6.
    each_lane(
        "two sources in turn",
        [=] __device__(Lane) {
            return __builtin_amdgcn_cvt_scalef32_2xpk16_fp6_f32(Vector<float, 16>(numbers[0]), Vector<float, 16>(numbers[1]), 1.F)[0];
        },
        always(0x10710710));
    each_lane(
        "one item of 32",
        [=] __device__(Lane) {
            Vector<_Float16, 32> items;
            items[0] = numbers[1];
            return __builtin_amdgcn_cvt_scalef32_pk32_fp6_f16(items, 1.F)[0] & 63;
        },
        always(0x1c));
    each_lane(
        "bf16",
        [=] __device__(Lane) {
            using Pair = Vector<__bf16, 2>;
            const Pair pair = __builtin_convertvector(Vector<float, 2>{numbers[0], numbers[1]}, Pair);
            float high;
            asm("v_cvt_f32_bf16_sdwa %0, %1 src0_sel:WORD_1" : "=v"(high) : "v"(pair));
            float sum = __builtin_amdgcn_fdot2_f32_bf16(pair, pair.yx, high, false);
            asm("v_dot2c_f32_bf16 %0, %1, %1" : "+v"(sum) : "v"(pair));
            return sum;
        },
        always(6 + 24 + 40));
    each_lane(
        "shift to bytes",
        [=] __device__(Lane lane) {
            unsigned word = *bytes;
            asm("v_ashr_pk_i8_i32 %0, %1, %2, 2" : "+v"(word) : "v"(-4000), "v"(4 * lane));
            return word;
        },
        [](Lane lane) { return 0x48440080 | lane << 8; });
    each_lane(
        "random bits", [] __device__(Lane lane) { return __builtin_amdgcn_prng_b32(lane << 26); },
        [](Lane lane) { return lane << 27 ^ (lane < 32 ? 0 : 197); });
    auto* sums = filled<Vector<__bf16, 2>>(1, [](int) { return Vector<__bf16, 2>{1, 2}; });
    launch([=] __device__(Lane) {
        __builtin_amdgcn_global_atomic_fadd_v2bf16((__attribute__((address_space(1))) Vector<short, 2>*)sums,
                                                   Vector<short, 2>{0x3f80, 0x4000});
    });
    judge("atomic bf16", 2, [&](int index) { return (*sums)[index] == 65 * (index + 1); });
}

void swaps() {
    const auto expected = [](Lane apart) {
        return [=](Lane lane) { return lane & apart ? (100 + lane - apart) * 1000 + 100 + lane : lane * 1000 + lane + apart; };
    };
    each_lane(
        "swap 16",
        [] __device__(Lane lane) {
            const auto both = __builtin_amdgcn_permlane16_swap(lane, 100 + lane, false, true);
            return both[0] * 1000 + both[1];
        },
        expected(16));
    each_lane(
        "swap 32",
        [] __device__(Lane lane) {
            const auto both = __builtin_amdgcn_permlane32_swap(lane, 100 + lane, false, false);
            return both[0] * 1000 + both[1];
        },
        expected(32));
}

constexpr int lds_words = 160 * 256;
constexpr int far = lds_words - 1024;

void load_into_lds(int bytes, auto load) {
    unsigned* in = filled<unsigned>(256, [](int index) { return 1000 + index; });
    const int stride = bytes == 4 ? 1 : 4;
    each_lane(
        "load into LDS",
        [=] __device__(Lane lane) {
            __shared__ unsigned lds[lds_words];
            for (int word = 0; word < 4; ++word) lds[far + 4 * lane + word] = 0;
            __syncthreads();
            load(in, 4 * (63 - lane), lds + far);
            __builtin_amdgcn_s_waitcnt(0);
            __syncthreads();
            return lds[far + lane];
        },
        [=](Lane word) { return word % stride < bytes / 4 ? 1000 + 4 * (63 - word / stride) + word % stride : 0; });
}

// The builtins want their size as a literal.
#define LOADS_INTO_LDS(bytes)                                                                                                           \
    load_into_lds(bytes,                                                                                                                \
                  [] __device__(unsigned* in, Lane word, unsigned* lds) {                                                               \
                      __builtin_amdgcn_global_load_lds(IN_MEMORY(in + word), IN_LDS(void, lds), bytes, 0, 0);                           \
                  }),                                                                                                                   \
        load_into_lds(bytes, [] __device__(unsigned* in, Lane word, unsigned* lds) {                                                    \
            __builtin_amdgcn_raw_ptr_buffer_load_lds(__builtin_amdgcn_make_buffer_rsrc(in, 0, 1024, 0x20000), IN_LDS(void, lds), bytes, \
                                                     4 * word, 0, 0, 0);                                                                \
        })

// Each 16 lanes load a matrix of 16 columns, and get a column each.
template <class Item>
void transposing_load() {
    static constexpr int rows = 8 / sizeof(Item);
    each_lane(
        "transposing load",
        [] __device__(Lane lane) {
            __shared__ __attribute__((aligned(8))) Item lds[64 * rows];
            for (int index = lane; index < 64 * rows; index += 64) lds[index] = index + index / 256;
            __syncthreads();
            using Words = Vector<int, 2>;
            using Halves = Vector<short, 4>;
            if constexpr (rows == 8)
                return __builtin_bit_cast(uint64_t, __builtin_amdgcn_ds_read_tr8_b64_v2i32(IN_LDS(Words, lds + rows * lane)));
            else
                return __builtin_bit_cast(uint64_t, __builtin_amdgcn_ds_read_tr16_b64_v4i16(IN_LDS(Halves, lds + rows * lane)));
        },
        [](Lane lane) {
            Item column[rows];
            for (int row = 0, index = lane / 16 * 16 * rows + lane % 16; row < rows; ++row, index += 16) column[row] = index + index / 256;
            return __builtin_bit_cast(uint64_t, column);
        });
}

// Whether the sums that the lanes hold are those of `term` over k.
template <int side, class Sums>
void judge_product(const std::string& name, const Sums* sums, int depth, auto term) {
    judge(name, side * side, [&](int index) {
        const int lane = index % 64, item = index / 64;
        double sum = 1;
        for (int k = 0; k < depth; ++k) sum += term(item % 4 + 4 * (lane / side + 64 / side * (item / 4)), lane % side, k);
        return sums[lane][item] == sum;
    });
}

template <int side, class Item, class Sum>
void product(auto multiply) {
    constexpr int held = 16 / sizeof(Item), depth = held * 64 / side;
    using Sums = Vector<Sum, side * side / 64>;
    const Item* items = filled<Item>(2 * side * depth, [](int) { return int(dice() % 17) - 8; });
    Sums* sums = filled<Sums>(64, [](int) { return Sums(1); });
    launch([=] __device__(Lane lane) {
        const auto* own = reinterpret_cast<const Vector<Item, held>*>(items + lane % side * depth) + lane / side;
        sums[lane] = multiply(own[0], own[64], sums[lane]);
    });
    judge_product<side>("product", sums, depth, [&](int row, int column, int k) {
        return double(items[row * depth + k]) * double(items[(side + column) * depth + k]);
    });
}

#define PRODUCT(side, Item, Sum, Factor, name)                                                                         \
    product<side, Item, Sum>([] __device__(auto a, auto b, auto c) {                                                   \
        return __builtin_amdgcn_mfma_##name(__builtin_bit_cast(Factor, a), __builtin_bit_cast(Factor, b), c, 0, 0, 0); \
    })

// Of fp8, bf8, fp6, bf6 and fp4.
constexpr int exponent_bits[] = {4, 5, 2, 3, 2};
constexpr int fraction_bits[] = {3, 2, 3, 2, 1};

// Fills the lanes' registers as Composable Kernel's tests of these products do, and returns the numbers by row and k.
std::vector<double> scaled_factor(int side, int format, Vector<int, 8>* registers, const int* scales, int byte) {
    const int fraction = fraction_bits[format], bits = 1 + exponent_bits[format] + fraction, bias = (1 << (exponent_bits[format] - 1)) - 1;
    const int depth = 2048 / side;
    std::vector<double> numbers(2048);
    for (int lane = 0; lane < 64; ++lane) {
        for (int item = 0; item < 32; ++item) {
            // Exponents near 0 keep every sum exact.
            const int exponent = bias - 1 + dice() % 3, rest = dice() % (1 << fraction), sign = dice() % 2;
            const int code = sign << (bits - 1) | exponent << fraction | rest;
            for (int bit = 0, at = item * bits; bit < bits; ++bit, ++at) registers[lane][at / 32] |= (code >> bit & 1) << at % 32;
            const int row = lane % side, k = bits == 8 ? item / 16 * depth / 2 + lane / side * 16 + item % 16 : lane / side * 32 + item;
            const int scale = scales ? (scales[k / 32 * side + row] >> 8 * byte & 255) - 127 : 0;
            numbers[row * depth + k] =
                std::ldexp((sign ? -1 : 1) * (exponent ? rest + (1 << fraction) : 2 * rest), exponent - bias - fraction + scale);
        }
    }
    return numbers;
}

enum Scales { None, InRegisters, Constant };

template <int side, int format_a, int format_b, Scales kind = InRegisters, int byte_a = 0, int byte_b = 0>
void scaled_product() {
    using Sums = Vector<float, side * side / 64>;
    auto* factors = filled<Vector<int, 8>>(128, [](int) { return Vector<int, 8>(0); });
    const int* scales = filled<int>(128, [](int) { return kind == Constant ? 128 : 0x7e7e7e7e + (dice() & 0x01010101); });
    const auto a = scaled_factor(side, format_a, factors, kind == None ? nullptr : scales, byte_a);
    const auto b = scaled_factor(side, format_b, factors + 64, kind == None ? nullptr : scales + 64, byte_b);
    Sums* sums = filled<Sums>(64, [](int) { return Sums(1); });
    launch([=] __device__(Lane lane) {
        const auto scale = [&](Lane index) { return kind == InRegisters ? scales[index] : kind == Constant ? 128 : 0; };
#define OPERANDS factors[lane], factors[64 + lane], sums[lane], format_a, format_b, byte_a, scale(lane), byte_b, scale(64 + lane)
        if constexpr (side == 16)
            sums[lane] = __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(OPERANDS);
        else
            sums[lane] = __builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4(OPERANDS);
    });
    constexpr int depth = 2048 / side;
    judge_product<side>("scaled product", sums, depth,
                        [&](int row, int column, int k) { return a[row * depth + k] * b[column * depth + k]; });
}

void products() {
    using Halves = Vector<_Float16, 8>;
    using Bfloats = Vector<__bf16, 8>;
    using Words = Vector<int, 4>;
    PRODUCT(16, _Float16, float, Halves, f32_16x16x32_f16), PRODUCT(32, _Float16, float, Halves, f32_32x32x16_f16);
    PRODUCT(16, __bf16, float, Bfloats, f32_16x16x32_bf16), PRODUCT(32, __bf16, float, Bfloats, f32_32x32x16_bf16);
    PRODUCT(16, int8_t, int, Words, i32_16x16x64_i8), PRODUCT(32, int8_t, int, Words, i32_32x32x32_i8);
    scaled_product<16, 0, 4, None>(), scaled_product<32, 2, 1, None>(), scaled_product<16, 4, 4, Constant>();
    scaled_product<16, 0, 1>(), scaled_product<16, 3, 0, InRegisters, 1, 2>();
    scaled_product<32, 1, 4, InRegisters, 2, 3>(), scaled_product<32, 2, 3, InRegisters, 3, 3>();
}

// The second wave overwrites a word past 64 KiB, which the first has read.
template <bool barrier>
void far_in_lds() {
    each_lane(
        "far in LDS",
        [] __device__(Lane lane) {
            __shared__ volatile unsigned lds[lds_words];
            lds[far + lane] = lane;
            __syncthreads();
            const unsigned seen = lds[far + 127 - lane];
            if (barrier) __syncthreads();
            if (lane >= 64) lds[far + lane] = 999;
            return seen;
        },
        [](Lane lane) { return 127 - lane; }, 128);
}

void must_be_stopped(const std::string& name) {
    if (name == "race") far_in_lds<false>();
    if (name == "transpose") launch([] __device__(Lane) { asm volatile("ds_read_b64_tr_b4 v[0:1], v0"); });
    if (name == "swap") launch([] __device__(Lane) { asm volatile("v_permlane32_swap_b32 v0, v0"); }, 32);
    if (name == "saturate") launch([] __device__(Lane) { asm volatile("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1"); });
    if (name == "constant") launch([] __device__(Lane) { asm volatile("v_dot2_f32_bf16 v0, v0, 1.0, v0"); });
}

int main(int count, char** arguments) {
    if (count > 1) return must_be_stopped(arguments[1]), 0;
    conversions();
    parts_of_registers();
    swaps();
    LOADS_INTO_LDS(4), LOADS_INTO_LDS(12), LOADS_INTO_LDS(16);
    transposing_load<uint8_t>(), transposing_load<uint16_t>();
    products();
    far_in_lds<true>();
}
