# A project of its own: cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 4.4)
project(describe LANGUAGES CXX)

find_package(stillwatch 0.1 REQUIRED)

add_executable(describe describe.cpp)
target_link_libraries(describe PRIVATE stillwatch::pipeline)
