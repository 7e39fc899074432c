# Tunewright.app in a disk image. The build's own folder stays flat; the bundle is put together here.
set(CPACK_GENERATOR DragNDrop)
set(CPACK_DMG_VOLUME_NAME Tunewright)
set(CPACK_DMG_SLA_USE_RESOURCE_FILE_LICENSE OFF)
set(TUNEWRIGHT_SIGNING_IDENTITY - CACHE STRING "The identity for codesign; - signs ad hoc, for this Mac alone")

# Homebrew's libraries are built for the macOS that they are installed on.
execute_process(COMMAND sw_vers -productVersion OUTPUT_VARIABLE oldest_macos COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "^[0-9]+" oldest_macos "${oldest_macos}")
configure_file(macos/Info.plist.in Info.plist @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/Info.plist DESTINATION Tunewright.app/Contents)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/tunewright.icns DESTINATION ${resource_folder})

# macdeployqt finds a library that is named through @rpath by these.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(CODE "
    execute_process(COMMAND \"${CMAKE_CURRENT_LIST_DIR}/finish-bundle.sh\"
        \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/Tunewright.app\" \"${TUNEWRIGHT_SIGNING_IDENTITY}\"
        COMMAND_ERROR_IS_FATAL ANY)")
