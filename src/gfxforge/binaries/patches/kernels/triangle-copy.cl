// Copies matrices to or from a packed buffer, with the arguments of rocSOLVER's copy_mat.
// Where a triangle goes into the buffer with its diagonal, the rest of the buffer becomes zero.
//
// Macros: DOUBLE; COMPLEX; BATCHED, where the matrices come as a list of pointers.

#ifdef DOUBLE
typedef double Real;
#else
typedef float Real;
#endif

#ifdef COMPLEX
typedef Real Number __attribute__((ext_vector_type(2), aligned(sizeof(Real))));
#else
typedef Real Number;
#endif

typedef unsigned int uint;
typedef unsigned long ulong;

// The values of rocblas_fill and rocblas_diagonal.
enum { UPPER = 121, LOWER = 122, FULL = 123, NON_UNIT = 131 };

__kernel __attribute__((amdgpu_flat_work_group_size(1, 1024))) void replacement(int from_buffer, uint rows, uint columns,
                                                                                __global Number* matrices, int shift, int lda, long stride,
                                                                                __global Number* buffer, char no_mask, int fill,
                                                                                int diagonal) {
    // The dispatch packet has the workgroup's size in every version of code objects.
    const uint size = ((__constant uint*)__builtin_amdgcn_dispatch_ptr())[1];
    const uint i = __builtin_amdgcn_workgroup_id_x() * (size & 0xffff) + __builtin_amdgcn_workitem_id_x();
    const uint j = __builtin_amdgcn_workgroup_id_y() * (size >> 16) + __builtin_amdgcn_workitem_id_y();
    const ulong member = __builtin_amdgcn_workgroup_id_z();
    if (i >= rows || j >= columns) return;
#ifdef BATCHED
    __global Number* element = ((__global Number * __global*)matrices)[member];
#else
    __global Number* element = matrices + member * stride;
#endif
    element += shift + (long)j * lda + i;
    __global Number* packed = buffer + (member * columns + j) * rows + i;

    const bool copied = (fill == FULL) | (i == j ? diagonal == NON_UNIT : fill == (i < j ? UPPER : LOWER));
    Number value = 0;
    if (copied) value = *(from_buffer ? packed : element);
    if (copied | (!from_buffer & (diagonal == NON_UNIT))) *(from_buffer ? element : packed) = value;
}
