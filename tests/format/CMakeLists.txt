protoreach_test(format SOURCES command_test.cpp format_test.cpp
  USES protoreach_format protoreach_generator protoreach_test_support)
target_compile_definitions(format_test
  PRIVATE PROTOREACH_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/protoreach" PROTOREACH_ROOT="${PROJECT_SOURCE_DIR}")
