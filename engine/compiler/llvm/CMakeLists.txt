# LLVM's package accepts only its own major version, so the version is checked here. Debian keeps each in its own folder.
file(GLOB llvm_roots /usr/lib/llvm-19 /usr/lib/llvm-[2-9][0-9])
find_package(LLVM CONFIG REQUIRED HINTS ${llvm_roots})
if(LLVM_VERSION_MAJOR LESS 19)
    message(FATAL_ERROR "LLVM ${LLVM_VERSION} is too old. Install 19 or later, or set LLVM_DIR to it.")
endif()
# Not beside LLVM_DIR, which may be a link. Homebrew keeps lld apart, and the quick start names it.
find_package(LLD CONFIG REQUIRED PATHS ${LLVM_LIBRARY_DIR}/cmake/lld NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)

if(TARGET LLVM)
    set(llvm_libraries LLVM)
else()
    llvm_map_components_to_libnames(llvm_libraries X86 AArch64 Analysis Symbolize)
endif()

tunewright_library(llvm PUBLIC tw_compiler tw_toolchains ${llvm_libraries} PRIVATE lldELF lldCOFF lldMachO lldCommon)
target_include_directories(tw_llvm SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} PRIVATE ${LLD_INCLUDE_DIRS})
# Their headers are slow.
set_source_files_properties(binary_file.cpp examiner.cpp tools.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(tw_llvm PROPERTIES
    LLVM_MAJOR ${LLVM_VERSION_MAJOR} LLVM_VERSION ${LLVM_PACKAGE_VERSION} LLVM_TOOLS ${LLVM_TOOLS_BINARY_DIR})
