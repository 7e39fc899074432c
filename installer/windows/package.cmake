# An installer and a zip, each with every DLL that Windows itself lacks.
set(CPACK_GENERATOR NSIS ZIP)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "ARM64|aarch64")
    set(CPACK_GENERATOR ZIP) # MSYS2 has no NSIS there.
endif()
# CPack's own script asks for admin rights, so this folder has another.
set(CPACK_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
set(CPACK_TUNEWRIGHT_ICON ${PROJECT_SOURCE_DIR}/resources/icons/tunewright.ico)
if(CMAKE_CROSSCOMPILING)
    # Wine without its 32-bit half cannot run NSIS's default.
    set(CPACK_TUNEWRIGHT_TARGET "Target amd64-unicode")
endif()

if(NOT TARGET Qt6::QWindowsIntegrationPlugin)
    message(FATAL_ERROR "Qt lacks its plugin qwindows.dll, so no window could open. Install Qt's base again.")
endif()
set(plugins "")
# Qt 6.7 renamed the style.
foreach(plugin IN ITEMS QWindowsIntegrationPlugin QWindowsVistaStylePlugin QModernWindowsStylePlugin)
    if(TARGET Qt6::${plugin})
        get_target_property(file Qt6::${plugin} LOCATION)
        list(APPEND plugins ${file})
    endif()
endforeach()

cmake_path(SET prefix NORMALIZE ${Qt6_DIR}/../../..)
set(TUNEWRIGHT_DLL_FOLDERS "" CACHE STRING "Where DLLs lie that are not beside Qt's")
cmake_path(GET XGBOOST_LIBRARY PARENT_PATH xgboost_folder)
set(dll_folders ${prefix}/bin ${xgboost_folder}/../bin ${TUNEWRIGHT_DLL_FOLDERS})
configure_file(windows/copy_dlls.cmake.in copy_dlls.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/copy_dlls.cmake)
# The build's own programs get the same, so that they start from Explorer too.
add_custom_target(dlls_beside_programs ALL VERBATIM COMMAND ${CMAKE_COMMAND}
    -DCMAKE_INSTALL_PREFIX=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} -P ${CMAKE_CURRENT_BINARY_DIR}/copy_dlls.cmake)
add_dependencies(dlls_beside_programs ${programs})

# MSYS2 keeps every package's licence here, those of Qt's own dependencies too.
install(DIRECTORY ${prefix}/share/licenses/ DESTINATION licences)
if(EXISTS ${xgboost_folder}/../share/licenses)
    install(DIRECTORY ${xgboost_folder}/../share/licenses/ DESTINATION licences)
endif()
