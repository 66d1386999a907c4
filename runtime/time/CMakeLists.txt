protoreach_library(
  time
  SOURCES off_grid_traps.cpp
          time_reducing_engine.cpp
  USES protoreach_reduction)
