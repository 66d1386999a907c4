find_package(GTest REQUIRED)
include(GoogleTest)

# protoreach_test(NAME SOURCES file... [USES target...]) defines the GoogleTest program NAME_test.
function(protoreach_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES")
  add_executable(${name}_test ${ARG_SOURCES})
  target_link_libraries(${name}_test PRIVATE protoreach_options GTest::gmock_main ${ARG_USES})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST)
endfunction()

add_subdirectory(cli)
add_subdirectory(format)
add_subdirectory(frontend)
add_subdirectory(generator)
add_subdirectory(judge)
add_subdirectory(reference)
add_subdirectory(support)
