protoreach_library(spin SOURCES spin.cpp spin_temporal.cpp USES protoreach_differential)
target_compile_definitions(protoreach_spin PUBLIC PROTOREACH_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/protoreach"
                                                  PROTOREACH_ROOT="${PROJECT_SOURCE_DIR}")

protoreach_test(convert SOURCES export_test.cpp import_test.cpp USES protoreach_spin)

add_executable(against_spin main.cpp)
target_link_libraries(against_spin PRIVATE protoreach_spin)
set_target_properties(against_spin PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
