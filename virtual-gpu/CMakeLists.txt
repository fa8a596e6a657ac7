# libgfxforge-gpu.so: the driver, the command processor, the observer and the emulator. docs/virtual-gpu.md describes them.
cmake_minimum_required(VERSION 3.18)
project(virtual-gpu LANGUAGES CXX)

set(GFXEMU_TESTS OFF CACHE BOOL "")
add_subdirectory(../emulator emulator)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(gfxforge-gpu SHARED ${sources})
compile_as_one(gfxforge-gpu common findings driver processor observer)
target_include_directories(gfxforge-gpu PRIVATE src ../suite)
target_compile_options(gfxforge-gpu PRIVATE -O1 -U_FORTIFY_SOURCE)
target_link_libraries(gfxforge-gpu PRIVATE emulator)
# It is preloaded into every program of an image, so it brings its own C++ library and shows none of it.
target_link_options(gfxforge-gpu PRIVATE -static-libstdc++ -static-libgcc -Wl,--version-script=${PROJECT_SOURCE_DIR}/exports.map)
install(TARGETS gfxforge-gpu LIBRARY DESTINATION .)
