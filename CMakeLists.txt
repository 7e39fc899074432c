cmake_minimum_required(VERSION 3.25)
project(Tunewright VERSION 0.2.0 LANGUAGES C CXX)

option(TUNEWRIGHT_WERROR "Treat compiler warnings as errors" OFF)
option(TUNEWRIGHT_RUNNER_ONLY "Build the runner alone, which needs neither Qt nor LLVM" OFF)
option(CMAKE_UNITY_BUILD "Compile each library as one unit, which makes a first build several times faster" ON)
set(TUNEWRIGHT_SANITIZERS "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# With no limit, a new file never moves others from one unit to the next, where their names could clash.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(TUNEWRIGHT_VERSION="${PROJECT_VERSION}")

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
endif()

if(MSVC)
    add_compile_options(/W4 /bigobj /utf-8 /permissive- $<$<BOOL:${TUNEWRIGHT_WERROR}>:/WX>)
else()
    # -O3 builds slower and gains nothing here: the hot code is generated at run time.
    string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
    add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${TUNEWRIGHT_WERROR}>:-Werror>)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_UNITY_BUILD)
        # GCC takes the sources in a unit for headers, where a type from an unnamed namespace would be a mistake.
        add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
    endif()
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
        # GCC 12 reports these inside std::string and std::optional, where nothing is wrong.
        add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
    endif()
endif()
if(TUNEWRIGHT_SANITIZERS)
    # C++ alone: the C sources stand in for users' kernels and programs, and crash on purpose.
    add_compile_options(
        "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${TUNEWRIGHT_SANITIZERS};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
    add_link_options($<$<LINK_LANGUAGE:CXX>:-fsanitize=${TUNEWRIGHT_SANITIZERS}>)
endif()

# One static library for each folder, so that a dependency that was not declared fails to link.
# Without SOURCES, it takes all that the folder holds, but for subfolders that are targets of their own.
function(tunewright_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
    if(NOT arg_SOURCES)
        file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS *.cpp *.qrc)
        file(GLOB own_targets RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
        foreach(list IN LISTS own_targets)
            cmake_path(GET list PARENT_PATH folder)
            file(GLOB_RECURSE theirs ${folder}/*)
            list(REMOVE_ITEM arg_SOURCES ${theirs})
        endforeach()
    endif()
    add_library(tw_${name} STATIC ${arg_SOURCES})
    target_include_directories(tw_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(tw_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# On Windows a program needs a manifest to get long paths and UTF-8, and takes its icon from its own resources.
function(tunewright_program name)
    add_executable(${name} ${ARGN})
    if(WIN32)
        target_sources(${name} PRIVATE ${PROJECT_BINARY_DIR}/program.rc)
        target_link_options(${name} PRIVATE $<$<BOOL:${MSVC}>:/MANIFEST:NO>)
    endif()
    if(TUNEWRIGHT_SANITIZERS STREQUAL thread)
        target_link_libraries(${name} PRIVATE qt_for_tsan)
    endif()
endfunction()
if(WIN32)
    enable_language(RC)
    configure_file(installer/windows/program.rc.in program.rc @ONLY)
endif()

set(folders engine/base engine/trial engine/runner app/runner)
if(NOT TUNEWRIGHT_RUNNER_ONLY)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets PrintSupport Test)
    find_package(nlohmann_json 3.10 REQUIRED)
    enable_testing()
    file(GLOB engine_folders RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
        engine/*/CMakeLists.txt engine/*/*/CMakeLists.txt)
    list(TRANSFORM engine_folders REPLACE /CMakeLists.txt "")
    list(APPEND folders resources ${engine_folders} ui app/builder app/cli app/window installer tests)
    list(REMOVE_DUPLICATES folders)
else()
    list(APPEND folders tests/gpu)
endif()
foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
endforeach()

if(NOT TUNEWRIGHT_RUNNER_ONLY AND NOT MSVC)
    # These spend their time waiting for workers and files, and -O1 compiles them a third faster.
    foreach(target IN ITEMS tw_toolchains tw_workers tw_tuning tw_actions tunewright-cli)
        target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
    endforeach()
endif()
