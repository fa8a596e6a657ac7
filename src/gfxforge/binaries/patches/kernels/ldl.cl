// Bunch and Kaufman's factorization of a symmetric matrix, with the results that LAPACK defines for SYTF2, SYTRF and LASYF.
// It takes the arguments of rocSOLVER's kernels of those names. One wave works on each matrix, so it needs no barrier.
//
// Macros: SYTF2, SYTRF or LASYF; UPPER; DOUBLE; COMPLEX; BATCHED, where the matrices come as a list of pointers.

#ifdef DOUBLE
typedef double Real;
#define ABS __builtin_fabs
#else
typedef float Real;
#define ABS __builtin_fabsf
#endif

#ifdef COMPLEX
typedef Real Number __attribute__((ext_vector_type(2), aligned(sizeof(Real))));

static Real size_of(Number x) { return ABS(x.x) + ABS(x.y); }

static Number times(Number a, Number b) { return (Number)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

static Number inverse(Number x) {
    // Scaled, so that no square overflows.
    const Real scale = 1 / size_of(x);
    const Number unit = x * scale;
    return (Number)(unit.x, -unit.y) * (scale / (unit.x * unit.x + unit.y * unit.y));
}

#define ONE ((Number)(1, 0))
#else
typedef Real Number;

static Real size_of(Number x) { return ABS(x); }
static Number times(Number a, Number b) { return a * b; }
static Number inverse(Number x) { return 1 / x; }

#define ONE 1
#endif

typedef struct {
    __global Number* data;
    long column_step;
    int n;
    int lane;
} Matrix;

// The upper triangle, read from its last element, is a lower one. All below speaks of that.
static int stored(Matrix a, int index) {
#ifdef UPPER
    return a.n - 1 - index;
#else
    return index;
#endif
}

static __global Number* at(Matrix a, int row, int column) { return a.data + stored(a, row) + stored(a, column) * a.column_step; }

static __global Number* at_either(Matrix a, int i, int j) { return at(a, i > j ? i : j, i > j ? j : i); }

// Orders the accesses of the wave's own lanes.
static void settle(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

typedef struct {
    Real size;
    int index;
} Largest;

// Of equal ones, LAPACK takes the one that is stored first.
static Largest larger(Matrix a, Largest x, Largest y) {
    return y.size > x.size || (y.size == x.size && stored(a, y.index) < stored(a, x.index)) ? y : x;
}

static Real real_of_lane(int lane, Real x) {
#ifdef DOUBLE
    typedef int Words __attribute__((ext_vector_type(2)));
    const Words words = __builtin_astype(x, Words);
    return __builtin_astype((Words)(__builtin_amdgcn_ds_bpermute(4 * lane, words.x), __builtin_amdgcn_ds_bpermute(4 * lane, words.y)),
                            Real);
#else
    return __builtin_astype(__builtin_amdgcn_ds_bpermute(4 * lane, __builtin_astype(x, int)), Real);
#endif
}

// Off the diagonal, in one column of the symmetric matrix that starts at `first`. Every lane gets the same answer.
static Largest largest(Matrix a, int first, int column) {
    Largest best = {0, column};
    for (int i = first + a.lane; i < a.n; i += WAVE)
        if (i != column) best = larger(a, best, (Largest){size_of(*at_either(a, i, column)), i});
#pragma nounroll
    for (int distance = 1; distance < WAVE; distance *= 2) {
        const int other = a.lane ^ distance;
        best = larger(a, best, (Largest){real_of_lane(other, best.size), __builtin_amdgcn_ds_bpermute(4 * other, best.index)});
    }
    return best;
}

// Rows and columns i and j change places, in the symmetric matrix that starts at `first`.
static void interchange(Matrix a, int first, int i, int j) {
    for (int other = first + a.lane; other < a.n; other += WAVE) {
        if (other == j) continue;
        __global Number *x = at_either(a, i, other), *y = at_either(a, j, other == i ? j : other);
        const Number kept = *x;
        *x = *y;
        *y = kept;
    }
    settle();
}

// Takes the pivot of `width` columns at k out of the rest of the matrix, and leaves the multipliers in those columns.
static void eliminate(Matrix a, int k, int width) {
    const int last = k + width - 1, rest = k + width;
    // A row (x, y) has the multipliers scale * (p * x - y) and scale * (q * y - x). One column has scale * x.
    Number scale = inverse(*at(a, last, k)), p = 0, q = 0;
    if (width == 2) {
        p = times(*at(a, last, last), scale);
        q = times(*at(a, k, k), scale);
        scale = times(scale, inverse(times(p, q) - ONE));
    }
    // From the bottom up, since a row needs the pivot's columns as they were in all rows above it.
    for (int end = a.n; end > rest; end -= WAVE) {
        const int i = end - 1 - a.lane;
        Number first = 0, second = 0;
        if (i >= rest) {
            const Number x = *at(a, i, k), y = *at(a, i, last);
            first = times(scale, width == 2 ? times(p, x) - y : x);
            if (width == 2) second = times(scale, times(q, y) - x);
            // Four loads are under way at a time, in the place of more waves.
            for (int start = rest; start <= i; start += 4) {
                Number updated[4];
#pragma unroll
                for (int each = 0; each < 4; ++each) {
                    const int j = start + each < i ? start + each : i;
                    updated[each] = *at(a, i, j) - times(first, *at(a, j, k)) - times(second, *at(a, j, last));
                }
#pragma unroll
                for (int each = 0; each < 4; ++each)
                    if (start + each <= i) *at(a, i, start + each) = updated[each];
            }
        }
        settle();
        if (i >= rest) {
            *at(a, i, k) = first;
            if (width == 2) *at(a, i, last) = second;
        }
    }
    settle();
}

// Starts no pivot at or after the column `limit`. Returns the number of columns that are done.
static int factor(Matrix a, int limit, __global int* pivots, __global int* info) {
    const Real alpha = (Real)0.6403882032022076;  // (1 + sqrt(17)) / 8 bounds the growth of the elements best
    int k = 0, singular = 0;
    while (k < limit) {
        const Real diagonal = size_of(*at(a, k, k));
        const Largest below = largest(a, k, k);
        int pivot = k, width = 1;
        if (diagonal < alpha * below.size) {
            const Real across = largest(a, k, below.index).size;
            if (diagonal < alpha * below.size * (below.size / across)) {
                pivot = below.index;
                if (size_of(*at(a, pivot, pivot)) < alpha * across) width = 2;
            }
        }
        settle();
        if (pivot != k + width - 1) interchange(a, k, k + width - 1, pivot);
        if (diagonal != 0 || below.size != 0)
            eliminate(a, k, width);
        else if (!singular)
            singular = stored(a, k) + 1;
        if (a.lane < width) pivots[stored(a, k + a.lane)] = (stored(a, pivot) + 1) * (width == 2 ? -1 : 1);
        k += width;
    }
    if (a.lane == 0) *info = singular;
    return k;
}

__kernel __attribute__((amdgpu_flat_work_group_size(1, 256))) void replacement(int n,
#ifdef LASYF
                                                                               int panel, __global int* done,
#endif
                                                                               __global Number* matrices, int shift, int lda, long stride,
                                                                               __global int* pivots, long pivot_stride,
                                                                               __global int* info) {
    const int lane = __builtin_amdgcn_workitem_id_x(), member = __builtin_amdgcn_workgroup_id_y();
    if (lane >= WAVE) return;
#ifdef BATCHED
    const Matrix a = {((__global Number * __global*)matrices)[member] + shift, lda, n, lane};
#else
    const Matrix a = {matrices + member * stride + shift, lda, n, lane};
#endif
#ifdef LASYF
    const int columns = factor(a, panel < n ? panel - 1 : n, pivots + member * pivot_stride, info + member);
    if (lane == 0) done[member] = columns;
#else
    factor(a, n, pivots + member * pivot_stride, info + member);
#endif
}
