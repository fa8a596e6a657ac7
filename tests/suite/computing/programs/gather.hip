// gather ROW: looks that row up with the suite's kernel, in a table of two rows.
#include <cstdio>
#include <cstdlib>

#include <hip/hip_runtime.h>

#include "kernels/bert.hpp"

int main(int, char** words) {
    _Float16* table;
    std::int64_t* row;
    if (hipMallocManaged(&table, 3 * sizeof *table) != hipSuccess || hipMallocManaged(&row, sizeof *row) != hipSuccess) return 1;
    table[0] = 10, table[1] = 11, *row = std::atoi(words[1]);
    gather_rows<<<1, 64>>>(table, 2, 1, row, table + 2);
    (void)hipDeviceSynchronize();
    std::printf("result: %g\n", static_cast<double>(table[2]));
}
