protoreach_library(
  liveness
  SOURCES bottom_scc_finder.cpp
          lasso.cpp
          liveness_checker.cpp
          off_grid/off_grid_candidate_filter.cpp
          off_grid/off_grid_traps.cpp
          scc_candidate_filter.cpp
          state_order.cpp
  USES protoreach_graph)
