# Only tunewright-analyser links this, so that nothing else needs libclang to start.
get_target_property(llvm_tools tw_llvm LLVM_TOOLS)
get_target_property(llvm_major tw_llvm LLVM_MAJOR)
# By hand, since Clang's own package insists on every one of its tools.
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_tools}/../include REQUIRED)
find_library(LIBCLANG_LIBRARY NAMES clang libclang HINTS ${llvm_tools}/../lib REQUIRED)
find_path(LIBCLANG_BUILT_IN_HEADERS stddef.h NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED
    HINTS ${llvm_tools}/../lib/clang/${llvm_major}/include ${LIBCLANG_INCLUDE_DIR}/../lib/clang/${llvm_major}/include)

tunewright_library(proposal PUBLIC tw_base_qt tw_trial ${LIBCLANG_LIBRARY})
target_include_directories(tw_proposal SYSTEM PUBLIC ${LIBCLANG_INCLUDE_DIR})
cmake_path(SET headers NORMALIZE ${LIBCLANG_BUILT_IN_HEADERS})
target_compile_definitions(tw_proposal PRIVATE TUNEWRIGHT_CLANG_HEADERS="${headers}")
