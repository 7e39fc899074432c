# Each template becomes a constant, named as its file is, so that exporting needs no file beside the program.
file(GLOB templates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/export/* ${PROJECT_SOURCE_DIR}/resources/reproduction/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
set(constants "")
foreach(file IN LISTS templates)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${file} text)
    string(APPEND constants "inline constexpr const char* ${name} = R\"template(${text})template\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/templates.h @ONLY CONTENT "#pragma once\nnamespace tw::templates {\n@constants@}\n")

tunewright_library(workloads PUBLIC tw_interchange tw_runner tw_workers)
target_include_directories(tw_workloads PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
