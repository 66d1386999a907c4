protoreach_library(
  simulation
  SOURCES initial_state_selector.cpp
          lasso_replay.cpp
          random_walk_engine.cpp
          saved_trace.cpp
          simulator.cpp
          tick_steps.cpp
          trace_checker.cpp
          trace_replayer.cpp
  USES protoreach_report)
