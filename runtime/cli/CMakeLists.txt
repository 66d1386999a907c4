protoreach_library(
  cli
  SOURCES check_command.cpp
          check_selection.cpp
          command.cpp
          report_writer.cpp
          search_settings.cpp
          supervision/partial_result.cpp
          supervision/process.cpp
          supervision/progress_display.cpp
          supervision/supervised_run.cpp
          supervision/supervisor.cpp
          value_parsers.cpp
  USES protoreach_disk protoreach_report CLI11::CLI11)
