find_package(Threads REQUIRED)

set(sources clock.cpp cores.cpp elf_symbols.cpp full_speed.cpp host.cpp links.cpp machine_lock.cpp storage.cpp
    sysfs.cpp work_folder.cpp)
set(paired child_process environment faults files memory process remote terminal)
if(WIN32)
    list(TRANSFORM paired APPEND _windows.cpp)
    list(APPEND sources power_windows.cpp system_windows.cpp)
elseif(APPLE)
    list(TRANSFORM paired APPEND _posix.cpp)
    list(APPEND sources power_macos.cpp system_macos.cpp)
else()
    list(TRANSFORM paired APPEND _posix.cpp)
    list(APPEND sources power_linux.cpp system_linux.cpp)
endif()

# Each of the two is empty on the other's CPU, so that a universal macOS build works too.
list(APPEND sources ${paired} cpu_arm.cpp cpu_x86.cpp)
list(TRANSFORM sources PREPEND platform/)
tunewright_library(base SOURCES message.cpp text.cpp ${sources} PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
if(WIN32)
    target_compile_definitions(tw_base PRIVATE NOMINMAX=1 WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
    target_link_libraries(tw_base PRIVATE advapi32)
endif()
if(NOT MSVC)
    set_source_files_properties(platform/full_speed.cpp PROPERTIES
        COMPILE_OPTIONS "-O2;-ffp-contract=fast;-fno-sanitize=all" SKIP_PRECOMPILE_HEADERS ON)
endif()
