# An installer and a zip, each with every DLL that Windows itself lacks.
set(CPACK_GENERATOR NSIS ZIP)
# CPack's own script asks for admin rights, so this folder has another.
set(CPACK_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
set(CPACK_TUNEWRIGHT_ICON ${PROJECT_SOURCE_DIR}/resources/icons/tunewright.ico)
if(CMAKE_CROSSCOMPILING)
    # Wine without its 32-bit half cannot run NSIS's default.
    set(CPACK_TUNEWRIGHT_TARGET "Target amd64-unicode")
endif()

# Qt 6.7 renamed the style.
foreach(plugin IN ITEMS QWindowsIntegrationPlugin QWindowsVistaStylePlugin QModernWindowsStylePlugin)
    if(TARGET Qt6::${plugin})
        get_target_property(kind Qt6::${plugin} QT_PLUGIN_TYPE)
        install(FILES $<TARGET_FILE:Qt6::${plugin}> DESTINATION ${kind})
    endif()
endforeach()
# Without it, Qt would also look for plugins where it was built.
file(CONFIGURE OUTPUT qt.conf CONTENT "[Paths]\nPlugins = .\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/qt.conf DESTINATION .)

cmake_path(SET prefix NORMALIZE ${Qt6_DIR}/../../..)
set(TUNEWRIGHT_DLL_FOLDERS "" CACHE STRING "Where DLLs lie that are not beside Qt's")
cmake_path(GET XGBOOST_LIBRARY PARENT_PATH xgboost_folder)
set(dll_folders ${prefix}/bin ${xgboost_folder}/../bin ${TUNEWRIGHT_DLL_FOLDERS})
configure_file(windows/copy_dlls.cmake.in copy_dlls.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/copy_dlls.cmake)

# MSYS2 keeps every package's licence here, those of Qt's own dependencies too.
install(DIRECTORY ${prefix}/share/licenses/ DESTINATION licences)
if(EXISTS ${xgboost_folder}/../share/licenses)
    install(DIRECTORY ${xgboost_folder}/../share/licenses/ DESTINATION licences)
endif()
