add_subdirectory(source)
add_subdirectory(types)
add_subdirectory(model)
