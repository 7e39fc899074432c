set(TUNEWRIGHT_TEST_COMPILER ${CMAKE_C_COMPILER} CACHE STRING "The C compiler that tests start, as a user would")

# A Qt Test program. PROGRAMS names the targets that it starts.
function(tunewright_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;PROGRAMS")
    tunewright_program(test_${name} ${arg_SOURCES})
    set_target_properties(test_${name} PROPERTIES AUTOMOC ON)
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(test_${name} PRIVATE Qt6::Test ${arg_LIBRARIES})
    if(arg_PROGRAMS)
        add_dependencies(test_${name} ${arg_PROGRAMS})
    endif()
    # Optimising a test costs more time than it saves.
    target_compile_options(test_${name} PRIVATE $<IF:$<CXX_COMPILER_ID:MSVC>,/Od,-O0>)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 900)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
