"""The layers of the product, lowest first.

Each layer is a first-level directory with its subdirectories. A file may include headers only from its own layer and
from earlier ones, so the include graph of the layers is acyclic.
"""

LAYERS = (
    "runtime/support",
    "runtime/source",
    "runtime/types",
    "runtime/program",
    "runtime/cluster",
    "runtime/storage",
    "runtime/disk",
    "runtime/engine",
    "runtime/graph",
    "runtime/liveness",
    "runtime/bfs",
    "runtime/reduction",
    "runtime/time",
    "runtime/unbounded",
    "runtime/verification",
    "runtime/report",
    "runtime/simulation",
    "runtime/graph_export",
    "runtime/cli",
    "runtime/standalone",
    "compiler/diagnostics",
    "compiler/syntax",
    "compiler/format",
    "compiler/import",
    "compiler/typed_ast",
    "compiler/sema",
    "compiler/frontend",
    "compiler/ir",
    "compiler/lowering",
    "compiler/analysis",
    "compiler/transform",
    "compiler/backend",
    "compiler/driver",
    "compiler/standalone",
    "compiler/lsp",
    "compiler/cli",
)
