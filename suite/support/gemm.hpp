// A matrix product as a problem, and the judging of any library's answer to it.
#pragma once

#include "harness/buffer.hpp"

namespace gfx {

struct Precision {
    Type input;
    Type output;
    Type compute;
};

// C = alpha op(A) op(B) + beta C, column-major. Alpha and beta are small integers.
struct Gemm {
    Precision types;
    const char* transposes;  // of A and B: N, T or C (conjugate) each
    int m, n, k;
    int batch = 1;
    int pad = 0;  // poisoned elements after each column, and columns after each matrix
    int alpha = 1;
    int beta = 0;
    bool may_refuse = false;  // a library that says it has no kernel for this does not fail
    int lda = 0, ldb = 0, ldc = 0;  // 0: the rows, and the padding

    struct Matrix {
        int rows, columns, leading;
        long stride;
    };
    // As stored.
    Matrix a() const;
    Matrix b() const;
    Matrix c() const;
    // "f16>f32 TN 1x32x2", as steps are labelled and as the catalog's patterns match them.
    std::string label() const;
};

// Every combination of types that rocBLAS offers in all releases from 4.2 on.
const std::vector<Precision>& gemm_precisions();
// The four real transposes, or the nine complex ones.
std::vector<const char*> transposes_of(Type type);

using GemmCall = std::function<void(const Gemm&, const Buffer& a, const Buffer& b, Buffer& c)>;

// What C must hold afterwards. With `integers`, sums that the types hold exactly get no tolerance, or on
// RDNA 3 too little to reach the next integer.
Expected gemm_reference(const Gemm& gemm, const Values& a, const Values& b, const Values& c, bool integers);

// Makes the call `runs` times, on small integers and on random data in turn, and compares every element each
// time. The data is fresh in each run while the host can afford the reference. Once only in a rehearsal.
void verify_gemm(const Gemm& gemm, const GemmCall& call, int runs = 2);

}  // namespace gfx
