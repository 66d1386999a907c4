protoreach_library(frontend SOURCES configurations.cpp frontend.cpp loader.cpp paths.cpp USES protoreach_sema)

# `import std.…` looks in ../share/protoreach/stdlib from the running program's directory.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/protoreach)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/stdlib ${PROJECT_BINARY_DIR}/share/protoreach/stdlib SYMBOLIC)
