# cmake -DTOOLS=LLVM_BIN -DFILES=BITCODE... -DOUTPUT=SOURCE -P embed.cmake
#
# Writes the definition of embedded_library.hpp.

function(output_lines result)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE lines COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" lines "${lines}")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

set(source "#include \"builtins/embedded_library.hpp\"\n\nnamespace tuff {\n")
set(functions)
foreach(file IN LISTS FILES)
  list(FIND FILES "${file}" number)
  set(label "module${number}")
  string(APPEND source
    "asm(R\"(.pushsection .rodata\n.balign 8\n${label}Begin: .incbin \"${file}\"\n${label}End:\n.popsection)\");\n"
    "extern \"C\" const char ${label}Begin[], ${label}End[];\n"
    "constexpr EmbeddedModule ${label}{${label}Begin, ${label}End};\n")

  output_lines(symbols "${TOOLS}/llvm-nm" --defined-only --extern-only --just-symbol-name --quiet "${file}")
  list(FILTER symbols INCLUDE REGEX "^_ZN(U3AS4)?3ocl")
  if(NOT symbols)
    continue()
  endif()
  # The demangler cannot read the address space that Clang gives to members.
  string(REPLACE "_ZNU3AS4" "_ZN" plainSymbols "${symbols}")
  output_lines(declarations "${TOOLS}/llvm-cxxfilt" ${plainSymbols})
  foreach(symbol declaration IN ZIP_LISTS symbols declarations)
    if(declaration MATCHES "::([A-Za-z0-9_]+)(<[^:]*>)?\\(")
      list(APPEND functions "{\"${CMAKE_MATCH_1}\"sv, \"${symbol}\"sv, &${label}},\n")
    endif()
  endforeach()
endforeach()

list(SORT functions)
list(JOIN functions "" functions)
file(WRITE "${OUTPUT}" "${source}\nusing namespace std::string_view_literals;\n"
  "constexpr EmbeddedFunction functions[] = {\n${functions}};\n"
  "std::span<const EmbeddedFunction> embeddedFunctions() { return functions; }\n}\n")
