cmake_minimum_required(VERSION 3.25)
project(Tunewright VERSION 0.1.0 LANGUAGES C CXX)

option(TUNEWRIGHT_WERROR "Treat compiler warnings as errors" OFF)
option(TUNEWRIGHT_RUNNER_ONLY "Build the runner alone, which needs neither Qt nor LLVM" OFF)
set(TUNEWRIGHT_SANITIZERS "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
endif()

if(MSVC)
    add_compile_options(/W4 /utf-8 /permissive- $<$<BOOL:${TUNEWRIGHT_WERROR}>:/WX>)
else()
    # -O3 builds slower and gains nothing here: the hot code is generated at run time.
    string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
    add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${TUNEWRIGHT_WERROR}>:-Werror>)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
        # GCC 12 reports these inside std::string and std::optional, where nothing is wrong.
        add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
    endif()
endif()
if(TUNEWRIGHT_SANITIZERS)
    add_compile_options(-fsanitize=${TUNEWRIGHT_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${TUNEWRIGHT_SANITIZERS})
endif()

# One static library for each folder, so that a dependency that was not declared fails to link.
function(tunewright_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
    add_library(tw_${name} STATIC ${arg_SOURCES})
    target_include_directories(tw_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(tw_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

set(folders engine/task engine/platform engine/protocol engine/measure app/runner)
if(NOT TUNEWRIGHT_RUNNER_ONLY)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets PrintSupport Test)
    find_package(nlohmann_json 3.10 REQUIRED)
    enable_testing()
    list(APPEND folders
        resources engine/graph engine/schedule engine/codegen engine/workers engine/search engine/store
        engine/formats engine/deploy engine/tuning ui app/builder app/cli app/window tests)
endif()
foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
endforeach()
