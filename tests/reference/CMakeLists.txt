protoreach_library(reference
  SOURCES bottom_sccs.cpp evaluator.cpp execution.cpp fair_runs.cpp formulas.cpp reference.cpp run_graph.cpp sccs.cpp
          services.cpp step_enumerator.cpp system.cpp tableau.cpp
  USES protoreach_typed_ast)
