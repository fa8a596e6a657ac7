cmake_minimum_required(VERSION 3.16)
project(saxpy CXX)
add_executable(saxpy main.cpp kernel.cpp)
install(TARGETS saxpy)
