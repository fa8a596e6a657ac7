# llama.cpp's programs, and of its many tests the one that judges a backend.
cmake_minimum_required(VERSION 3.21)
project(llama_upstream LANGUAGES C CXX)

cmake_path(REPLACE_FILENAME PROJECT_SOURCE_DIR llama-upstream OUTPUT_VARIABLE llama)
add_subdirectory(${llama} llama)

# Under a name of its own, as test-backend-ops is the check of Debian's llama.cpp.
find_package(Threads REQUIRED)
add_executable(llama-upstream-ops ${llama}/tests/test-backend-ops.cpp)
target_compile_features(llama-upstream-ops PRIVATE cxx_std_17)
target_link_libraries(llama-upstream-ops PRIVATE ggml Threads::Threads)
install(TARGETS llama-upstream-ops)
