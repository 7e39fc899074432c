# A .deb. Shared libraries are the distribution's, and so are dependencies of the package.
set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_PACKAGE_NAME tunewright)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER ${CPACK_PACKAGE_VENDOR})
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Tunes ONNX models, operators and your own C kernels, and exports the best as C libraries.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(CONFIGURE OUTPUT cpack_options.cmake CONTENT "set(SHLIBDEPS_EXECUTABLE [[${CMAKE_CURRENT_LIST_DIR}/shlibdeps.sh]])\n")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_BINARY_DIR}/cpack_options.cmake)
get_target_property(llvm_major tw_llvm LLVM_MAJOR)
# The last holds the headers that libclang reads sources with.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core, libclang-common-${llvm_major}-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gcc | clang, openssh-client")

foreach(name IN ITEMS tunewright tunewright-cli)
    file(CREATE_LINK ../${program_folder}/${name} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION bin)
endforeach()
install(FILES linux/tunewright.desktop DESTINATION share/applications)
install(FILES linux/tunewright.xml DESTINATION share/mime/packages)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/tunewright.png DESTINATION share/icons/hicolor/256x256/apps)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${document_folder} RENAME copyright)

# Of what is compiled or copied in. The runners for devices hold the C and C++ libraries.
foreach(package IN ITEMS lld-${llvm_major} libcli11-dev libtomlplusplus-dev nlohmann-json3-dev libc6 libstdc++6)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${document_folder}/licences/${package})
endforeach()
