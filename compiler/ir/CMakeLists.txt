protoreach_library(
  ir
  SOURCES access_sets.cpp
          evaluation.cpp
          expression/arithmetic.cpp
          expression/bitwise.cpp
          expression/expression_pool.cpp
          expression/logic.cpp
          expression/loop.cpp
          expression/rebuild.cpp
          kernel.cpp
          printer.cpp
          verifier.cpp
  USES protoreach_program)
