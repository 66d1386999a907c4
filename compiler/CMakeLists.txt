add_subdirectory(model)
add_subdirectory(diagnostics)
add_subdirectory(syntax)
