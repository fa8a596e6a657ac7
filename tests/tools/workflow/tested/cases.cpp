// All of these pass, and three overrun a buffer.
#include <gtest/gtest.h>
#include <hip/hip_runtime.h>

template <int test>
__global__ void set(int* values, int place) {
    values[place] = test;
}

template <int test>
void launch(int place) {
    int* values;
    ASSERT_EQ(hipMalloc(&values, sizeof(int)), hipSuccess);
    set<test><<<1, 1>>>(values, place);
}

// Its kernel runs only during the next test.
TEST(Bounds, Late) { launch<1>(1); }

TEST(Bounds, Sound) {
    launch<2>(0);
    ASSERT_EQ(hipDeviceSynchronize(), hipSuccess);
}

TEST(Quiet, Overrun) { launch<3>(1); }
TEST(Python, Overrun) { launch<4>(1); }
TEST(Host, LaunchesNothing) { EXPECT_EQ(hipSetDevice(0), hipSuccess); }
TEST(Host, ExpectsAnError) { EXPECT_NE(hipMemset(nullptr, 0, 4), hipSuccess); }
