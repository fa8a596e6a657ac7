// Inverts a matrix of ORDER rows in place, with the arguments of rocSOLVER's getri_kernel_small, or with TRIANGLE of trti2_kernel_small.
// One wave works on each matrix, and a lane has two rows. It reads a whole column before it writes any of it, so it needs no barrier.
//
// Macros: ORDER, up to twice WAVE; DOUBLE; COMPLEX; and BATCHED, where the matrices come as lists of pointers.

#ifdef DOUBLE
typedef double Real;
#else
typedef float Real;
#endif

#ifdef COMPLEX
typedef Real Number __attribute__((ext_vector_type(2), aligned(sizeof(Real))));
#define ONE ((Number){1, 0})
static Number times(Number a, Number b) { return a.x * b + a.y * (Number){-b.y, b.x}; }
static bool is_zero(Number a) { return a.x == 0 && a.y == 0; }
// Scaled, so that no square overflows.
static Number reciprocal(Number a) {
    const Real size = __builtin_elementwise_max(__builtin_elementwise_abs(a.x), __builtin_elementwise_abs(a.y));
    const Number scaled = a / size;
    return (Number){scaled.x, -scaled.y} / (scaled.x * scaled.x + scaled.y * scaled.y) / size;
}
#else
typedef Real Number;
#define ONE ((Number)1)
static Number times(Number a, Number b) { return a * b; }
static bool is_zero(Number a) { return a == 0; }
static Number reciprocal(Number a) { return 1 / a; }
#endif

// The values of rocblas_fill and rocblas_diagonal.
enum { UPPER = 121, UNIT = 132 };

#define AT(row, column) a[(row) * down + (column) * across]
#define FOR_OWN_ROWS _Pragma("unroll") for (int own = 0, row = lane; own < 2; ++own, row += WAVE)

static void invert_upper(__global Number* a, long down, long across, bool is_unit, int lane) {
#pragma nounroll
    for (int column = 0; column < ORDER; ++column) {
        const Number scale = is_unit ? ONE : reciprocal(AT(column, column));
        Number sums[2] = {0, 0};
#pragma nounroll
        for (int term = 0; term < column; ++term) {
            const Number shared = AT(term, column);
            FOR_OWN_ROWS if (row <= term) sums[own] += is_unit && row == term ? shared : times(AT(row, term), shared);
        }
        __builtin_amdgcn_wave_barrier();
        FOR_OWN_ROWS if (row < column || (row == column && !is_unit)) AT(row, column) = row < column ? -times(sums[own], scale) : scale;
    }
}

// The upper triangle is inverted already. This multiplies it by the inverse of the lower.
static void divide_by_lower(__global Number* a, long across, int lane) {
    const long down = 1;
#pragma nounroll
    for (int column = ORDER - 2; column >= 0; --column) {
        Number rests[2] = {0, 0};
        FOR_OWN_ROWS if (row <= column) rests[own] = AT(row, column);
#pragma nounroll
        for (int term = column + 1; term < ORDER; ++term) {
            const Number shared = AT(term, column);
            FOR_OWN_ROWS if (row < ORDER) rests[own] -= times(AT(row, term), shared);
        }
        __builtin_amdgcn_wave_barrier();
        FOR_OWN_ROWS if (row < ORDER) AT(row, column) = rests[own];
    }
}

__kernel __attribute__((amdgpu_flat_work_group_size(1, 1024))) void replacement(
#ifdef TRIANGLE
    int fill, int diagonal,
#endif
    __global Number* all, int shift, int lda, long stride
#ifndef TRIANGLE
    , __global const int* all_pivots, int pivots_shift, long pivots_stride, __global int* infos, char is_whole, char has_pivots
#endif
) {
    const int lane = __builtin_amdgcn_workitem_id_x();
    const long member = __builtin_amdgcn_workgroup_id_x(), down = 1, across = lda;
    if (lane >= WAVE) return;
#ifdef BATCHED
    __global Number* const a = ((__global Number * __global*)all)[member] + shift;
#else
    __global Number* const a = all + member * stride + shift;
#endif
#ifdef TRIANGLE
    // From its last element, a lower triangle is an upper one.
    const long way = fill == UPPER ? 1 : -1, start = fill == UPPER ? 0 : ORDER - 1;
    invert_upper(&AT(start, start), way, way * across, diagonal == UNIT, lane);
#else
    int info = is_whole ? 0 : infos[member];
    if (is_whole) {
#pragma nounroll
        for (int row = ORDER; row > 0; --row) info = is_zero(AT(row - 1, row - 1)) ? row : info;
        if (lane == 0) infos[member] = info;
    }
    if (info != 0) return;
    if (is_whole) invert_upper(a, down, across, false, lane);
    divide_by_lower(a, across, lane);
#pragma nounroll
    for (int column = has_pivots ? ORDER - 2 : -1; column >= 0; --column) {
        const int other = all_pivots[member * pivots_stride + pivots_shift + column] - 1;
        FOR_OWN_ROWS if (row < ORDER) {
            const Number kept = AT(row, column);
            AT(row, column) = AT(row, other);
            AT(row, other) = kept;
        }
    }
#endif
}
