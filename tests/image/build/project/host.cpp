#include <hip/hip_runtime_api.h>

#include <cmath>
#include <cstdlib>

int main() {
    int version = 0;
    return hipRuntimeGetVersion(&version);
}
