find_program(ANTLR4_TOOL antlr4 REQUIRED DOC "The ANTLR parser generator")
find_path(ANTLR4_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
# The archive comes first: loading the shared library takes longer than parsing a small specification.
find_library(ANTLR4_LIBRARY NAMES libantlr4-runtime.a antlr4-runtime REQUIRED)
find_library(UUID_LIBRARY NAMES libuuid.a uuid REQUIRED)

set(generated ProtocolLexer.cpp ProtocolLexer.h ProtocolParser.cpp ProtocolParser.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${ANTLR4_TOOL} -Dlanguage=Cpp -Werror -no-listener -package grammar -o ${CMAKE_CURRENT_BINARY_DIR} Protocol.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS Protocol.g4
  VERBATIM)

add_library(protoreach_grammar STATIC ${generated})
target_include_directories(protoreach_grammar SYSTEM PUBLIC ${ANTLR4_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
# ANTLR 4.7 stores u8"" literals in std::string.
target_compile_options(protoreach_grammar PRIVATE -fno-char8_t -w)
target_link_libraries(protoreach_grammar PUBLIC ${ANTLR4_LIBRARY} ${UUID_LIBRARY} Threads::Threads)
