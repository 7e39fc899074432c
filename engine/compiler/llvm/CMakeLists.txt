# LLVM's package accepts only its own major version, so the version is checked here. Debian keeps each in its own folder.
file(GLOB llvm_roots /usr/lib/llvm-19 /usr/lib/llvm-[2-9][0-9])
find_package(LLVM CONFIG REQUIRED HINTS ${llvm_roots})
if(LLVM_VERSION_MAJOR LESS 19)
    message(FATAL_ERROR "LLVM ${LLVM_VERSION} is too old. Install 19 or later, or set LLVM_DIR to it.")
endif()
find_package(LLD CONFIG QUIET PATHS ${LLVM_DIR}/../lld NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
option(TUNEWRIGHT_BUILT_IN_LLD "Link modules inside the builder instead of starting lld for each" ${LLD_FOUND})

if(TARGET LLVM)
    set(llvm_libraries LLVM)
else()
    llvm_map_components_to_libnames(llvm_libraries X86 AArch64 Analysis Symbolize)
endif()

tunewright_library(llvm PUBLIC tw_compiler tw_toolchains ${llvm_libraries})
target_include_directories(tw_llvm SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
set_source_files_properties(binary_file.cpp examiner.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # Their headers are slow.
# Homebrew keeps lld apart from the rest of LLVM.
find_file(TUNEWRIGHT_LLD_PROGRAM lld${CMAKE_EXECUTABLE_SUFFIX} HINTS ${LLVM_TOOLS_BINARY_DIR} PATH_SUFFIXES bin
    NO_CMAKE_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(archiver ${LLVM_TOOLS_BINARY_DIR}/llvm-ar${CMAKE_EXECUTABLE_SUFFIX})
set_target_properties(tw_llvm PROPERTIES
    LLVM_MAJOR ${LLVM_VERSION_MAJOR} LLVM_TOOLS ${LLVM_TOOLS_BINARY_DIR}
    LLD_PROGRAM ${TUNEWRIGHT_LLD_PROGRAM} AR_PROGRAM ${archiver})
set_source_files_properties(tools.cpp PROPERTIES
    COMPILE_DEFINITIONS "TUNEWRIGHT_LLD_PROGRAM=\"${TUNEWRIGHT_LLD_PROGRAM}\";TUNEWRIGHT_AR_PROGRAM=\"${archiver}\"")
if(TUNEWRIGHT_BUILT_IN_LLD)
    set_source_files_properties(built_in_lld.cpp PROPERTIES COMPILE_DEFINITIONS TUNEWRIGHT_BUILT_IN_LLD)
    target_include_directories(tw_llvm SYSTEM PRIVATE ${LLD_INCLUDE_DIRS})
    target_link_libraries(tw_llvm PRIVATE lldELF lldCOFF lldMachO lldCommon)
endif()
