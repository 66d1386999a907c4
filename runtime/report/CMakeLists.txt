file(READ page/page.css PAGE_STYLE)
file(READ page/page.js PAGE_SCRIPT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.css page/page.js)
configure_file(page/assets.cpp.in assets.cpp @ONLY)

protoreach_library(
  report
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp
          atomic_file.cpp
          chart/chart_layout.cpp
          chart/mermaid_chart.cpp
          chart/svg_chart.cpp
          chart/terminal_chart.cpp
          decode/condition_explanation.cpp
          decode/configurations.cpp
          decode/decoded_state.cpp
          decode/decoded_step.cpp
          decode/decoded_trace.cpp
          decode/initial_values.cpp
          explain/bounds_explanation.cpp
          explain/final_state_explainer.cpp
          explain/formula_explainer.cpp
          explain/lasso_explainer.cpp
          explain/primary_diagnostic.cpp
          explain/time_explanation.cpp
          explain/violation_explainer.cpp
          output.cpp
          page/html.cpp
          page/html_source.cpp
          properties.cpp
          report.cpp
          search_warnings.cpp
          summary.cpp
          text_utils.cpp
          writers/excerpt.cpp
          writers/json.cpp
          writers/json_writer.cpp
          writers/sarif.cpp
          writers/sarif_rules.cpp
          writers/text.cpp
  USES protoreach_verification nlohmann_json::nlohmann_json)
target_compile_definitions(protoreach_report PUBLIC PROTOREACH_VERSION="${PROJECT_VERSION}")
