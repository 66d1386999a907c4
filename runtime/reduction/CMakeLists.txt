protoreach_library(
  reduction
  SOURCES canonical/canonicalizer.cpp
          canonical/dead_data_clearer.cpp
          canonical/symmetry_canonicalizer.cpp
          cycle_proviso.cpp
          deferred_loss.cpp
          reduced_model.cpp
          reducing_engine.cpp
          reduction_tuner.cpp
          stubborn_sets.cpp
          traces/concrete_scc_checker.cpp
          traces/trace_concretizer.cpp
          traces/trace_minimizer.cpp
  USES protoreach_liveness)
