protoreach_library(differential
  SOURCES cli_runner.cpp differential.cpp expectation.cpp extension_sample.cpp sample.cpp
  USES protoreach_frontend protoreach_generator protoreach_reference protoreach_test_support
       nlohmann_json::nlohmann_json)
target_compile_definitions(protoreach_differential
  PRIVATE PROTOREACH_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/protoreach" PROTOREACH_SOURCE="${PROJECT_SOURCE_DIR}")

protoreach_library(extension_comparison SOURCES extension_comparison.cpp trace_validation.cpp
  USES protoreach_differential protoreach_driver protoreach_simulation)

protoreach_test(differential SOURCES cases_test.cpp differential_test.cpp USES protoreach_differential)
add_dependencies(protoreach_differential protoreach)
protoreach_test(extension SOURCES extension_test.cpp USES protoreach_extension_comparison)

add_executable(differential_fuzzer main.cpp)
target_link_libraries(differential_fuzzer PRIVATE protoreach_differential)
add_executable(extension_fuzzer extension_main.cpp)
target_link_libraries(extension_fuzzer PRIVATE protoreach_extension_comparison)
set_target_properties(differential_fuzzer extension_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
