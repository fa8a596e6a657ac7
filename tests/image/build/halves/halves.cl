// choose_by_flags of suite/kernels/halves.hpp, in OpenCL.
kernel void choose_by_flags(global const bool* __attribute__((align_value(8))) flags, global int* chosen, global int* crowded) {
    const uint thread = get_local_id(0);
    bool own[8];
    int count = 0;
    for (int i = 0; i < 8; ++i) count += own[i] = flags[thread * 8 + i];
    if (count > 4) crowded[thread] = count;
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int i = 0; i < 8; ++i) chosen[thread * 8 + i] = own[i] ? 100 + i : count;
}
