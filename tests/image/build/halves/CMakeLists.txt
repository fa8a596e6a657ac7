cmake_minimum_required(VERSION 3.21)
project(halves HIP)
add_library(halves OBJECT ${SOURCE})
target_compile_options(halves PRIVATE --offload-device-only)
