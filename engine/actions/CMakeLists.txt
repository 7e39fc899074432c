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

# The driver becomes a constant in a header, so that saving a reproduction needs no file beside the program.
set(driver_file ${PROJECT_SOURCE_DIR}/resources/reproduction/driver.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${driver_file})
file(READ ${driver_file} driver)
file(CONFIGURE OUTPUT generated/reproduction_driver.h @ONLY
     CONTENT "#pragma once\ninline constexpr const char* reproductionDriver = R\"driver(@driver@)driver\";\n")

tunewright_library(actions PUBLIC tw_tuning)
target_include_directories(tw_actions PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
