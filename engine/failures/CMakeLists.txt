# The driver becomes a constant in a header, so that saving a reproduction needs no file beside the program.
set(driver_file ${PROJECT_SOURCE_DIR}/resources/reproduction/driver.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${driver_file})
file(READ ${driver_file} driver)
file(CONFIGURE OUTPUT generated/reproduction_driver.h @ONLY
     CONTENT "#pragma once\ninline constexpr const char* reproductionDriver = R\"driver(@driver@)driver\";\n")

tunewright_library(failures
    PUBLIC tw_store tw_toolchains
    PRIVATE tw_protocol)
target_include_directories(tw_failures PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
