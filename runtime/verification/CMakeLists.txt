protoreach_library(
  verification
  SOURCES verdict.cpp
          verification_driver.cpp
  USES protoreach_bfs protoreach_reduction protoreach_temporal protoreach_time protoreach_unbounded)
