tuff_library(tuff_icd USES tuff_runtime tuff_builtin_headers tuff_cpu_device tuff_vulkan_device)
target_compile_definitions(tuff_icd PRIVATE CL_ENABLE_BETA_EXTENSIONS)
set_source_files_properties(device_info.cpp platform.cpp PROPERTIES COMPILE_DEFINITIONS "TUFF_VERSION=\"${PROJECT_VERSION}\"")

# The driver's threads outlive a dlclose, so its code must too (nodelete).
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_library(tuff SHARED $<TARGET_OBJECTS:tuff_icd>)
set_target_properties(tuff PROPERTIES LINKER_LANGUAGE CXX LINK_DEPENDS "${exports}")
target_link_libraries(tuff PRIVATE tuff_icd)
target_link_options(tuff PRIVATE "LINKER:--version-script=${exports},-Bsymbolic,--as-needed,-z,nodelete")
# A sanitizer's library is in the program, and must see the driver's calls to the C++ library.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(tuff PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
endif()

file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/vendors/tuff.icd" CONTENT "$<TARGET_FILE:tuff>\n")

set(TUFF_VENDORS_FOLDER "${CMAKE_INSTALL_SYSCONFDIR}/OpenCL/vendors" CACHE STRING
  "Where tuff.icd is installed, below the prefix unless absolute. The ICD loader reads /etc/OpenCL/vendors.")
install(TARGETS tuff LIBRARY DESTINATION lib)
# The file names the driver by its full path, and the prefix may be chosen as late as the installation.
install(CODE "file(REAL_PATH \"\${CMAKE_INSTALL_PREFIX}\" prefix)
  file(WRITE \"${CMAKE_CURRENT_BINARY_DIR}/tuff.icd\" \"\${prefix}/lib/$<TARGET_FILE_NAME:tuff>\\n\")")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/tuff.icd" DESTINATION "${TUFF_VENDORS_FOLDER}")
