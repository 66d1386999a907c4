protoreach_test(
  frontend
  SOURCES accept_test.cpp
          contextual_keywords_test.cpp
          diagnostics_test.cpp
          files_test.cpp
          harness.cpp
          index_test.cpp
          limits_test.cpp
          model_test.cpp
          render_test.cpp
          syntax_test.cpp
          templates_test.cpp
  USES protoreach_frontend)
target_compile_definitions(frontend_test PRIVATE PROTOREACH_ROOT="${PROJECT_SOURCE_DIR}")
