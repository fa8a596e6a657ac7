// MIOpen 5.5 to 7.2: an fp32 LSTM of two layers and 32 steps or more adds the upper layer's biases on one stream, and computes that
// layer on another which does not wait. A card may win that race; `gfxforge emulate` names it on every run.
//
//   hipcc lstm_streams.cpp -lMIOpen && MIOPEN_RNNFWD_EXP=1 ./a.out
#include <hip/hip_runtime.h>
#include <miopen/miopen.h>

#include <cstdlib>
#include <vector>

namespace {

void check(int status) {
    if (status != 0) std::exit(2);
}

miopenTensorDescriptor_t tensor(std::vector<int> lengths) {
    miopenTensorDescriptor_t made = nullptr;
    check(miopenCreateTensorDescriptor(&made));
    check(miopenSetTensorDescriptor(made, miopenFloat, static_cast<int>(lengths.size()), lengths.data(), nullptr));
    return made;
}

// Each float is 0.0115. A store that changes nothing would not race.
void* filled(std::size_t bytes = 1 << 16) {
    void* memory = nullptr;
    check(hipMalloc(&memory, bytes));
    check(hipMemset(memory, 0x3c, bytes));
    check(hipDeviceSynchronize());
    return memory;
}

}  // namespace

int main() {
    const int steps = 33, batch = 3, width = 7, layers = 2;
    miopenHandle_t handle = nullptr;
    miopenRNNDescriptor_t lstm = nullptr;
    check(miopenCreate(&handle));
    check(miopenCreateRNNDescriptor(&lstm));
    check(miopenSetRNNDescriptor(lstm, width, layers, miopenRNNlinear, miopenRNNunidirection, miopenLSTM, miopenRNNwithBias,
                                 miopenRNNdefault, miopenFloat));
    const std::vector<miopenTensorDescriptor_t> rows(steps, tensor({batch, width}));
    miopenTensorDescriptor_t states = tensor({layers, batch, width}), weights = tensor({1});
    std::size_t workspace = 0, reserve = 0;
    check(miopenGetRNNParamsDescriptor(handle, lstm, rows[0], weights, miopenFloat));
    check(miopenGetRNNWorkspaceSize(handle, lstm, steps, rows.data(), &workspace));
    check(miopenGetRNNTrainingReserveSize(handle, lstm, steps, rows.data(), &reserve));
    check(miopenRNNForwardTraining(handle, lstm, steps, rows.data(), filled(), states, filled(), states, filled(), weights, filled(),
                                   rows.data(), filled(), states, filled(), states, filled(), filled(workspace), workspace, filled(reserve),
                                   reserve));
    check(hipDeviceSynchronize());
}
