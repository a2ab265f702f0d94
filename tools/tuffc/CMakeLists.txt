file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tuffc ${sources})
target_link_libraries(tuffc PRIVATE tuff_compiler_server tuff_cpu_codegen tuff_cpu_host tuff_runtime tuff_vulkan_codegen)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS "TUFF_VERSION=\"${PROJECT_VERSION}\"")

# The driver waits for tuffc to start, and most of that time would go to relocations and shared libraries.
target_link_options(tuffc PRIVATE -no-pie -static-libstdc++ -static-libgcc -Wl,--as-needed)

install(TARGETS tuffc)
