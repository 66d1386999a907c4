add_executable(
  protoreach
  commands/build.cpp
  commands/check.cpp
  commands/export.cpp
  commands/fmt.cpp
  commands/graph.cpp
  commands/import.cpp
  commands/lint.cpp
  commands/lsp.cpp
  commands/replay.cpp
  commands/simulate.cpp
  commands/test.cpp
  help/completions.cpp
  help/manual.cpp
  machine_diagram.cpp
  main.cpp
  specification_arguments.cpp)
target_link_libraries(protoreach PRIVATE protoreach_cli protoreach_import protoreach_driver protoreach_format
                                         protoreach_frontend protoreach_graph_export protoreach_lsp
                                         protoreach_simulation protoreach_standalone)
# LLVM names libraries that nothing here calls, such as Z3, and loading them would slow every start.
target_link_options(protoreach PRIVATE LINKER:--as-needed)
add_dependencies(protoreach protoreach_runtime)

# The manual page and the completions come from the definitions of the commands.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/help)
add_custom_command(
  TARGET protoreach POST_BUILD
  COMMAND protoreach manual > protoreach.1
  COMMAND protoreach completions bash > bash
  COMMAND protoreach completions fish > fish
  COMMAND protoreach completions zsh > zsh
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/help
  VERBATIM)
