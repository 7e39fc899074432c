set(TUNEWRIGHT_TEST_COMPILER ${CMAKE_C_COMPILER} CACHE STRING "The C compiler that tests start, as a user would")
if(WIN32)
    # Off screen, Qt has no fonts there. Without a console, it would report to the debugger alone.
    # Under Wine, Qt's limit for one function ends a whole program.
    set(test_environment QT_FORCE_STDERR_LOGGING=1 QTEST_FUNCTION_TIMEOUT=900000)
else()
    set(test_environment QT_QPA_PLATFORM=offscreen)
endif()
# Whatever this machine has must not change a result. The tests of the comparison name their own.
list(APPEND test_environment TUNEWRIGHT_ONNXRUNTIME=off)

if(MINGW)
    add_library(test_ending STATIC ending_mingw.cpp)
    target_link_libraries(test_ending PRIVATE tw_base)
    target_link_options(test_ending INTERFACE LINKER:--wrap=main LINKER:-u,__wrap_main)
endif()

# Optimising a test costs more time than it saves.
set(unoptimised $<IF:$<CXX_COMPILER_ID:MSVC>,/Od,-O0>)

# Precompiled headers halve the time of the slow checks' builds. Elsewhere they would defeat ccache and clang-tidy.
if(TUNEWRIGHT_SANITIZERS OR CMAKE_CROSSCOMPILING)
    file(CONFIGURE OUTPUT common_headers.cpp CONTENT "")
    add_library(common_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/common_headers.cpp)
    target_link_libraries(common_headers PRIVATE Qt6::Core nlohmann_json::nlohmann_json)
    target_compile_options(common_headers PRIVATE ${unoptimised})
    foreach(header IN ITEMS filesystem random ranges thread QtCore/QtCore nlohmann/json.hpp)
        target_precompile_headers(common_headers PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
    endforeach()
endif()

# A Qt Test program. PROGRAMS names the targets that it starts.
function(tunewright_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;PROGRAMS")
    tunewright_program(test_${name} ${arg_SOURCES})
    set_target_properties(test_${name} PROPERTIES AUTOMOC ON)
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(test_${name} PRIVATE Qt6::Test ${arg_LIBRARIES})
    if(MINGW)
        target_link_libraries(test_${name} PRIVATE test_ending)
    endif()
    if(arg_PROGRAMS)
        add_dependencies(test_${name} ${arg_PROGRAMS})
    endif()
    target_compile_options(test_${name} PRIVATE ${unoptimised})
    if(TARGET common_headers)
        target_precompile_headers(test_${name} REUSE_FROM common_headers)
    endif()
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 900)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
# A project of its own, which peers.py builds.
list(FILTER lists EXCLUDE REGEX bench/peers/CMakeLists.txt$)
foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
