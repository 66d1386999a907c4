protoreach_library(
  temporal
  SOURCES antecedents.cpp
          concrete_lasso.cpp
          graph/ample_selector.cpp
          graph/batch_expander.cpp
          graph/graph_explorer.cpp
          graph/orbit_selector.cpp
          graph/state_graph.cpp
          graph/state_index.cpp
          group_search.cpp
          lasso.cpp
          product/fair_scc_finder.cpp
          product/fairness_table.cpp
          product/lasso_builder.cpp
          product/product_graph.cpp
          product/reachable_set.cpp
          run_finder.cpp
          search_groups.cpp
          step_inspector.cpp
          temporal_engine.cpp
          temporal_search.cpp
  USES protoreach_bfs protoreach_reduction protoreach_storage)
