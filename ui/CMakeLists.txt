include(qcustomplot.cmake)

tunewright_library(ui PUBLIC Qt6::Widgets tw_actions qcustomplot)
# The target's Qt may lack zstd, though the one that holds rcc has it.
set_target_properties(tw_ui PROPERTIES AUTOMOC ON AUTORCC ON AUTORCC_OPTIONS --no-zstd)

# The manual lies within the program, so that it is found however that is installed.
file(GLOB_RECURSE manual RELATIVE ${PROJECT_SOURCE_DIR}/docs CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png)
file(RELATIVE_PATH docs ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/docs)
string(REPLACE "&" "&amp;" docs "${docs}")
list(TRANSFORM manual REPLACE "(.+)" "<file alias=\"\\1\">${docs}/\\1</file>")
list(JOIN manual "\n" manual)
file(CONFIGURE OUTPUT manual.qrc CONTENT "<RCC><qresource prefix=\"/manual\">\n@manual@\n</qresource></RCC>\n" @ONLY)
target_sources(tw_ui PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/manual.qrc)

# Most of a unit's time goes to Qt's headers, so there are few; a single one would leave other cores idle.
set_target_properties(tw_ui PROPERTIES UNITY_BUILD_MODE GROUP)
function(unit name)
    file(GLOB_RECURSE sources ${ARGN})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
endfunction()
unit(shell *.cpp)
unit(charts analysis/*.cpp evaluation/*.cpp plots/*.cpp precision/*.cpp)
unit(forms devices/*.cpp dialogs/*.cpp failures/*.cpp importing/*.cpp inspector/*.cpp kernel_form/*.cpp steering/*.cpp)
