"""Loads the benchmark models that models.json lists."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from . import dialogues

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
EXAMPLES = BENCHMARK_DIRECTORY.parents[1] / "examples"
# The size `vast` is feasible only with reductions, and `symmetric` has 5 to 7 interchangeable nodes.
SIZES = ("small", "medium", "large", "huge", "billion", "vast", "symmetric", "example")


@dataclass(frozen=True, eq=False)
class Workload:
    """One model at one size."""

    name: str
    size: str
    defines: dict[str, int | str]
    # The state count without reductions; 0 if unknown.
    states: int = 0
    # Whether the specification is in tests/protocols, and so has no Promela or Murphi equivalent.
    protocol: bool = False
    # Whether it is in the directory `natural`: written as a user would, with no regard to speed.
    natural: bool = False
    # SPIN runs only if `pan_flags` is set, and Rumur only if `rumur_capacity` (its hash table size) is.
    pan_flags: list[str] = field(default_factory=list)
    rumur_capacity: int = 0
    # Flags for the Promela model that is written for SPIN's partial-order reduction.
    reduced_pan_flags: list[str] = field(default_factory=list)
    cc_flags: list[str] = field(default_factory=list)
    # The number of initialisation states that only the Promela model has.
    extra_spin_states: int = 0

    def __str__(self) -> str:
        return f"{self.name} {self.size}"

    def get_arguments(self, directory: Path) -> list[str]:
        """Returns the file and the `-D` options for `protoreach check`. Generated files go to `directory`."""
        if self.name == "dialogues":
            file = directory / "dialogues.proto"
            file.write_text("\n".join(dialogues.generate_specification(int(self.defines["NODES"]))))
            return [str(file)]
        if self.size == "example":
            return [str(EXAMPLES / f"{self.name}.proto")]
        model_directory = BENCHMARK_DIRECTORY.parent / "protocols" if self.protocol else BENCHMARK_DIRECTORY / "models"
        if self.natural:
            model_directory = BENCHMARK_DIRECTORY / "natural"
        options = [word for name, value in self.defines.items() for word in ("-D", f"{name}={value}")]
        return [str(model_directory / f"{self.name}.proto"), *options]

    def get_promela(self, reduced: bool = False) -> str:
        if self.name == "dialogues":
            return "\n".join(dialogues.generate_promela(int(self.defines["NODES"])))
        defines = "".join(f"#define {name} {value}\n" for name, value in self.defines.items())
        return defines + (BENCHMARK_DIRECTORY / "models" / f"{self.name}{'.por' if reduced else ''}.pml").read_text()

    def get_murphi(self) -> str:
        text = (BENCHMARK_DIRECTORY / "models" / f"{self.name}.m").read_text()
        for name, value in self.defines.items():
            text = re.sub(rf"(?m)^  {name}: \d+;", f"  {name}: {value};", text)
        return text


def load_workloads() -> list[Workload]:
    workloads = []
    for model in json.loads((BENCHMARK_DIRECTORY / "models.json").read_text()):
        for size, details in model.pop("sizes").items():
            workloads.append(Workload(size=size, **model, **details))
    return workloads + [Workload(file.stem, "example", {}) for file in sorted(EXAMPLES.glob("*.proto"))]
