"""The C that the tests are written in, and how Clang is to compile it."""

TYPES = """
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;
typedef signed char i8; typedef short i16; typedef int i32; typedef long i64;
typedef _Float16 f16; typedef float f32; typedef double f64;
"""
GPU = """
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define LDS static __attribute__((address_space(3), loader_uninitialized))
#define X __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define BARRIER() (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \\
                   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
"""
FLAGS = ("-O2", "-w", "-fwrapv", "-ffp-contract=off", "-fno-math-errno")
# Version 4 needs no hidden arguments. Clang would flush gfx803's denormals.
GPU_FLAGS = (
    "--target=amdgcn-amd-amdhsa",
    "-nogpulib",
    "-mcode-object-version=4",
    "-Xclang",
    "-fdenormal-fp-math-f32=ieee",
)
