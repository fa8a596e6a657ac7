// Solves a complex triangular block for many columns, with the arguments of rocBLAS's trsm_block_*_substitution.
// A wave takes a column, and each lane one row in every WAVE. So lanes share values through registers alone.
//
// Macros: DOUBLE; BATCHED, where the matrices come as lists of pointers; FORWARD; TRANSA and TRANSB, as the template has them;
// and for the forms of several releases, OPERATION, WIDE_SIZES, WIDE_LEADING and COUNTED. With no OPERATION, A is conjugated.

typedef unsigned int uint;
#ifdef DOUBLE
typedef double Real;
#else
typedef float Real;
#endif
typedef Real Number __attribute__((ext_vector_type(2), aligned(sizeof(Real))));
#ifdef WIDE_SIZES
typedef long Size;
#else
typedef int Size;
#endif
#ifdef WIDE_LEADING
typedef long Leading;
#else
typedef int Leading;
#endif
#ifndef FORWARD
#define FORWARD 0
#endif

// The value of rocblas_operation.
enum { CONJUGATE_TRANSPOSE = 113 };

static Number times(Number a, Number b) { return (Number){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

// The larger part scales the other, so that no square overflows.
static Number inverse(Number a) {
    const bool is_flat = __builtin_elementwise_abs(a.x) >= __builtin_elementwise_abs(a.y);
    const Real large = is_flat ? a.x : a.y, small = is_flat ? a.y : a.x;
    const Real ratio = small / large, scale = 1 / (large + small * ratio);
    return is_flat ? (Number){scale, -ratio * scale} : (Number){ratio * scale, -scale};
}

static Number of_lane(Number value, int lane) {
    union {
        Number number;
        int words[sizeof(Number) / 4];
    } bits = {value};
#pragma unroll
    for (int word = 0; word < sizeof(Number) / 4; ++word) bits.words[word] = __builtin_amdgcn_readlane(bits.words[word], lane);
    return bits.number;
}

static __global Number* member_of(__global Number* matrices, long member, long stride) {
#ifdef BATCHED
    return ((__global Number * __global*)matrices)[member];
#else
    return matrices + member * stride;
#endif
}

// Going backward is going forward from the last row, with negative steps.
static void solve(__global const Number* a, long down, long across, Real sign, __global Number* x, long step, int m, Number alpha,
                  int lane) {
#pragma nounroll
    for (int first = 0; first < m; first += WAVE) {
        const int row = first + lane < m ? first + lane : m - 1;
        const Number scale = inverse(a[row * (down + across)] * (Number){1, sign});
        Number rest = times(alpha, x[row * step]), solved = 0;
#pragma nounroll
        for (int column = 0; column < m && column < first + WAVE; ++column) {
            if (column >= first)
                solved = times(rest, scale);
            else if (column % WAVE == 0)
                solved = x[(column + lane) * step];
            const Number known = of_lane(solved, column % WAVE);
            if (column < row) rest -= times(a[row * down + column * across] * (Number){1, sign}, known);
        }
        if (first + lane < m) x[row * step] = solved;
    }
}

__kernel __attribute__((amdgpu_flat_work_group_size(1, 1024))) void replacement(
#ifdef OPERATION
    int operation,
#endif
    Size m, Size n, Real alpha_real, Real alpha_imaginary, __global Number* all_a, long offset_a, Leading lda, long stride_a,
    __global Number* all_b, long offset_b, Leading ldb, long stride_b
#ifdef COUNTED
    , int count
#endif
) {
#ifndef OPERATION
    const int operation = CONJUGATE_TRANSPOSE;
#endif
    // The dispatch packet has the sizes of the workgroup and the grid in every version of code objects.
    __constant uint* const packet = (__constant uint*)__builtin_amdgcn_dispatch_ptr();
    const uint width = packet[1] & 0xffff, height = packet[1] >> 16, members = packet[5];
#ifndef COUNTED
    const int count = members;
#endif
    const uint thread = __builtin_amdgcn_workitem_id_y() * width + __builtin_amdgcn_workitem_id_x();
    // A last wave that is not full rests.
    const uint wave = __builtin_amdgcn_readfirstlane(thread / WAVE), waves = width * height / WAVE;
    if (wave >= waves) return;
    const long down = TRANSA != FORWARD ? 1 : lda, across = TRANSA != FORWARD ? lda : 1;
    const long step = TRANSB != FORWARD ? 1 : ldb, apart = TRANSB != FORWARD ? ldb : 1;
    const long start = FORWARD ? 0 : m - 1, way = FORWARD ? 1 : -1, first = (long)__builtin_amdgcn_workgroup_id_y() * height;
#pragma nounroll
    for (uint member = __builtin_amdgcn_workgroup_id_z(); member < count; member += members)
#pragma nounroll
        for (long column = first + wave; column < first + height && column < n; column += waves)
            solve(member_of(all_a, member, stride_a) + offset_a + start * (down + across), way * down, way * across,
                  operation == CONJUGATE_TRANSPOSE ? -1 : 1, member_of(all_b, member, stride_b) + offset_b + column * apart + start * step,
                  way * step, m, (Number){alpha_real, alpha_imaginary}, thread % WAVE);
}
