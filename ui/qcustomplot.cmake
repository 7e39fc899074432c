# The target qcustomplot. Debian packages the library; MSYS2 and Homebrew do not, so there it is built from its release.
# FETCHCONTENT_SOURCE_DIR_QCUSTOMPLOT names a folder with qcustomplot.cpp and qcustomplot.h to use instead.
if(NOT FETCHCONTENT_SOURCE_DIR_QCUSTOMPLOT)
    find_package(QCustomPlotQt6 QUIET)
endif()
if(QCustomPlotQt6_FOUND)
    add_library(qcustomplot INTERFACE)
    target_link_libraries(qcustomplot INTERFACE QCustomPlotQt6::QCustomPlotQt6)
    target_compile_definitions(qcustomplot INTERFACE QCUSTOMPLOT_USE_LIBRARY)
    return()
endif()

include(FetchContent)
# Debian's copy has a CMake project of its own, which is not wanted.
FetchContent_Declare(qcustomplot SOURCE_SUBDIR none
    URL https://www.qcustomplot.com/release/2.1.1/QCustomPlot.tar.gz
    URL_HASH SHA512=2e49a9b3f7ab03bcd580e5f3c3ae0d5e8c57d3ccce0ceed9862cde7ea23e2f3672a963af988be60e504cb5aa50bc462e4b28acf577eae41cc6fea2802642dc19)
FetchContent_MakeAvailable(qcustomplot)
add_library(qcustomplot STATIC ${qcustomplot_SOURCE_DIR}/qcustomplot.cpp ${qcustomplot_SOURCE_DIR}/qcustomplot.h)
set_target_properties(qcustomplot PROPERTIES AUTOMOC ON CXX_STANDARD 17 COMPILE_OPTIONS $<IF:$<CXX_COMPILER_ID:MSVC>,/bigobj,-w>)
target_include_directories(qcustomplot SYSTEM PUBLIC ${qcustomplot_SOURCE_DIR})
target_link_libraries(qcustomplot PUBLIC Qt6::Widgets Qt6::PrintSupport)
