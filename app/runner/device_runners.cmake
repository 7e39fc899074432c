# The runners that are copied to devices. They lie beside the programs as tunewright-runner-PLATFORM, and the target
# device_runners makes all that this machine can: its own by linking once more, the others with a cross compiler.
include(CheckLinkerFlag)
include(ExternalProject)

option(TUNEWRIGHT_CROSS_RUNNERS "Build runners for other Linux CPUs where a cross compiler is installed" ON)
set(TUNEWRIGHT_RUNNER_FOLDER ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} CACHE PATH "Where the runners for devices go")
add_custom_target(device_runners ALL)

function(link_device_runner platform)
    set(name tunewright-runner-${platform})
    add_executable(${name})
    target_link_libraries(${name} PRIVATE runner_main)
    # Small, since it may travel at each connection.
    target_link_options(${name} PRIVATE -s LINKER:--gc-sections ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TUNEWRIGHT_RUNNER_FOLDER})
    add_dependencies(device_runners ${name})
endfunction()

function(cross_build_device_runner cpu)
    find_program(TUNEWRIGHT_${cpu}_CC ${cpu}-linux-gnu-gcc)
    find_program(TUNEWRIGHT_${cpu}_CXX ${cpu}-linux-gnu-g++)
    if(NOT TUNEWRIGHT_${cpu}_CC OR NOT TUNEWRIGHT_${cpu}_CXX)
        message(STATUS "No ${cpu}-linux-gnu-g++, so no runner for ${cpu} Linux devices")
        return()
    endif()
    ExternalProject_Add(cross_runner_${cpu}
        SOURCE_DIR ${PROJECT_SOURCE_DIR}
        PREFIX ${PROJECT_BINARY_DIR}/cross/${cpu}
        CMAKE_ARGS --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Linux
            -DCMAKE_SYSTEM_PROCESSOR=${cpu} -DCMAKE_C_COMPILER=${TUNEWRIGHT_${cpu}_CC}
            -DCMAKE_CXX_COMPILER=${TUNEWRIGHT_${cpu}_CXX} -DCMAKE_CXX_FLAGS=-Wno-psabi -DTUNEWRIGHT_RUNNER_ONLY=ON
            -DTUNEWRIGHT_WERROR=${TUNEWRIGHT_WERROR} -DTUNEWRIGHT_RUNNER_FOLDER=${TUNEWRIGHT_RUNNER_FOLDER}
        # It takes one of the outer build's seats, so it runs one compiler at a time.
        BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR> --target device_runners --parallel 1
        BUILD_ALWAYS ON
        INSTALL_COMMAND "")
    add_dependencies(device_runners cross_runner_${cpu})
endfunction()

set(linux_cpus x86_64 aarch64)
if(ANDROID)
    link_device_runner(android-${CMAKE_SYSTEM_PROCESSOR})
elseif(LINUX AND CMAKE_SYSTEM_PROCESSOR IN_LIST linux_cpus AND NOT TUNEWRIGHT_SANITIZERS)
    list(REMOVE_ITEM linux_cpus ${CMAKE_SYSTEM_PROCESSOR})
    # Some distributions keep their static libraries in packages of their own.
    check_linker_flag(CXX -static TUNEWRIGHT_LINKS_STATICALLY)
    if(TUNEWRIGHT_LINKS_STATICALLY)
        link_device_runner(linux-${CMAKE_SYSTEM_PROCESSOR} -static)
        link_device_runner(linux-${CMAKE_SYSTEM_PROCESSOR}-glibc -static-libstdc++ -static-libgcc)
    endif()
endif()
if(TUNEWRIGHT_CROSS_RUNNERS AND NOT TUNEWRIGHT_RUNNER_ONLY)
    foreach(cpu IN LISTS linux_cpus)
        if(NOT (LINUX AND cpu STREQUAL CMAKE_SYSTEM_PROCESSOR))
            cross_build_device_runner(${cpu})
        endif()
    endforeach()
endif()
