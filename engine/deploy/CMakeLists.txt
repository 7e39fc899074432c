# Each template becomes a constant in a header, so that exporting needs no file beside the program.
set(constants "")
foreach(pair IN ITEMS threadPool=tw_thread_pool.h library=library.h.in kernel=kernel.h.in package=package.cmake.in
                      ownKernel=own_kernel.h.in ownKernelKnobs=own_kernel_knobs.h.in
                      ownKernelPackage=own_kernel.cmake.in
                      exampleProgram=example.c.in exampleProject=example.cmake.in
                      model=model.h.in modelProgram=model_example.c.in modelScript=model_example.py.in)
    string(REGEX MATCH "(.+)=(.+)" _ ${pair})
    set(name ${CMAKE_MATCH_1})
    set(file ${PROJECT_SOURCE_DIR}/resources/export/${CMAKE_MATCH_2})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    string(APPEND constants "inline constexpr const char* ${name} = R\"template(${text})template\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/export_templates.h @ONLY
     CONTENT "#pragma once\nnamespace tw::templates {\n@constants@}\n")

tunewright_library(deploy
    PUBLIC tw_task
    PRIVATE tw_kernels tw_network tw_platform tw_schedule tw_store tw_toolchains tw_verdict tw_workers
        nlohmann_json::nlohmann_json Qt6::Core)
target_include_directories(tw_deploy PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
