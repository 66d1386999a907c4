"""Compares scaled searches with exact ones, on random periodic systems, whose traps often lie off the grid.

The environment variable SEEDS, as in `SEEDS=0..999`, selects more seeds.
"""

import json
import os
import random
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from tests.cli.harness import PROGRAM, CliTest


def generate_specification(seed: int) -> str:
    """Timers and a delayed message drive a variable through random tables, so the order of the steps matters."""
    generator = random.Random(seed)
    unit = generator.choice([2, 2, 3])
    period = generator.choice([1, 1, 2]) * unit

    def generate_duration(range_probability: float) -> str:
        return f"{period}..{period + unit}" if generator.random() < range_probability else str(period)

    def generate_update() -> str:
        return f"x = {[generator.randrange(4) for _ in range(4)]}[x]"

    timers = ["a", "b", "c"][: generator.choice([2, 2, 3])]
    clauses = [f"timeout {name} {{ {generate_update()}  start {name}({generate_duration(0.1)}) }}" for name in timers]
    if generator.random() < 0.5:
        clauses[0] = clauses[0].replace("{", "{ !m", 1)
    if generator.random() < 0.3:
        clauses.append(f"may tau when x == {generator.randrange(4)} {{ {generate_update()} }}")
    if generator.random() < 0.3:
        exit_statement = generator.choice(["cut", "goto Halted", "stop a"])
        clauses.append(f"tau when x == 3 and running(a) {{ {exit_statement} }}")
    delay = generator.choice([f"{unit}", f"{unit}", f"0..{unit}"])
    return f"""protocol Periodic
message m
channel A -> A: m with capacity 2, dropping, delay {delay}
entity A {{
  timer {", ".join(f"{name} = {generate_duration(0.6)}" for name in timers)}
  var x: 0..3
  final state Run when x != {generator.randrange(8)} {{ {"  ".join(clauses)}  ?m {{ {generate_update()} }} }}
  state Halted {{ ignore m }}
}}
progress First: A.x == 1
progress Second: A.x == 2
progress Ordered: A.x < 2
"""


def run_check(spec: Path, *options: str) -> Any:
    command = [PROGRAM, "check", str(spec), "--all", "--json", *options]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def get_findings(report: dict[str, Any]) -> object:
    results = [item["result"] for item in report["properties"]]
    return report["verdict"], sorted(report["counts"]), report["undecided"], results


class TimeScaling(CliTest):
    def test_scaled_searches_find_what_exact_ones_find(self) -> None:
        first_seed, last_seed = map(int, os.environ.get("SEEDS", "0..29").split(".."))
        reduction_counts: Counter[str] = Counter()
        for seed in range(first_seed, last_seed + 1):
            spec = self.write_file(generate_specification(seed))
            with self.subTest(seed=seed):
                exact = run_check(spec, "--no-reduce")
                reduced = run_check(spec)
                self.assertEqual(get_findings(reduced), get_findings(exact), spec.read_text(encoding="utf-8"))
                reduction_counts[reduced["reductions"][-1]] += 1
        self.assertEqual(reduction_counts.keys(), {"tick-skipping", "time-scaling"})
