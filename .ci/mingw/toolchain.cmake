# Clang with MinGW's libraries: it compiles faster than MinGW's GCC, and its precompiled headers help more.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(triple x86_64-w64-mingw32)
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_RC_COMPILER ${triple}-windres)
foreach(language C CXX ASM)
    set(CMAKE_${language}_COMPILER_TARGET ${triple})
endforeach()
# Clang 19 and MinGW 10 both define this function.
set(CMAKE_C_FLAGS_INIT -D__INTRINSIC_DEFINED___cpuidex)
# MinGW's libstdc++ keeps its thread-local variables this way.
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -femulated-tls")
foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld -pthread")
endforeach()

list(APPEND CMAKE_FIND_ROOT_PATH /usr/${triple})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
