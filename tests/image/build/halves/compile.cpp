// Compiles standard input for gfx1100 at run time, to standard output: as HIP with hiprtc, or as OpenCL with comgr.
#include <amd_comgr/amd_comgr.h>
#include <hip/hiprtc.h>

#include <cstdlib>
#include <iostream>
#include <iterator>
#include <string>

#define OK(call) \
    if ((call) != 0) std::abort()

std::string by_hiprtc(const std::string& source) {
    const char* option = "--offload-arch=gfx1100";
    hiprtcProgram program;
    std::size_t size;
    OK(hiprtcCreateProgram(&program, source.c_str(), "halves.hip", 0, nullptr, nullptr));
    OK(hiprtcCompileProgram(program, 1, &option));
    OK(hiprtcGetCodeSize(program, &size));
    std::string code(size, 0);
    OK(hiprtcGetCode(program, code.data()));
    return code;
}

// The steps of ROCm's OpenCL runtime.
std::string by_comgr(const std::string& source) {
    const char* option = "-O3";
    amd_comgr_data_t data;
    amd_comgr_data_set_t input, output;
    amd_comgr_action_info_t info;
    OK(amd_comgr_create_data(AMD_COMGR_DATA_KIND_SOURCE, &data));
    OK(amd_comgr_set_data(data, source.size(), source.data()));
    OK(amd_comgr_set_data_name(data, "halves.cl"));
    OK(amd_comgr_create_data_set(&input));
    OK(amd_comgr_data_set_add(input, data));
    OK(amd_comgr_create_action_info(&info));
    OK(amd_comgr_action_info_set_language(info, AMD_COMGR_LANGUAGE_OPENCL_1_2));
    OK(amd_comgr_action_info_set_isa_name(info, "amdgcn-amd-amdhsa--gfx1100"));
    OK(amd_comgr_action_info_set_option_list(info, &option, 1));
    for (auto action : {AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS, AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC,
                        AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE, AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE}) {
        OK(amd_comgr_create_data_set(&output));
        OK(amd_comgr_do_action(action, info, input, output));
        input = output;
    }
    std::size_t size;
    OK(amd_comgr_action_data_get_data(output, AMD_COMGR_DATA_KIND_EXECUTABLE, 0, &data));
    OK(amd_comgr_get_data(data, &size, nullptr));
    std::string code(size, 0);
    OK(amd_comgr_get_data(data, &size, code.data()));
    return code;
}

int main(int, char** arguments) {
    const std::string source(std::istreambuf_iterator<char>(std::cin), {});
    std::cout << (arguments[1] == std::string("opencl") ? by_comgr(source) : by_hiprtc(source));
}
