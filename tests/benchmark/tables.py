"""One table for each measurement. Times are of whole processes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from statistics import geometric_mean

from .models import Workload
from .responses import RESPONSES
from .runner import CHECKPOINT, Run, Runner, get_state_count, parse_report


@dataclass(frozen=True)
class Row:
    workload: Workload
    # One value for each column. The summary aggregates the last one.
    values: list[float]


Measurement = Callable[[Runner, list[Workload]], Iterator[Row]]


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    target: str
    measure: Measurement


def run_safety_checks(runner: Runner, workload: Workload, threads: int = 1) -> Run:
    return runner.run_protoreach(workload, "--no-reduce", "--only", "safety", "--threads", str(threads))


def run_all_checks(runner: Runner, workload: Workload) -> Run:
    return runner.run_protoreach(workload, "--no-reduce", "--threads", "1")


def select_with_spin_model(workloads: list[Workload], *sizes: str) -> list[Workload]:
    return [workload for workload in workloads if workload.size in sizes and workload.pan_flags]


def measure_spin_speedup(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in select_with_spin_model(workloads, "medium", "large"):
        protoreach, spin = run_safety_checks(runner, workload), runner.run_spin(workload).search
        bytes_per_state = [protoreach.peak_bytes / workload.states, spin.peak_bytes / workload.states]
        yield Row(workload, [*bytes_per_state, protoreach.seconds, spin.seconds, spin.seconds / protoreach.seconds])


def measure_response_speedup(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in workloads:
        if workload.size == "medium" and workload.name in RESPONSES:
            response, spin = runner.run_response(workload), runner.run_spin_response(workload).search.seconds
            overhead = response.seconds / run_safety_checks(runner, workload).seconds
            bytes_per_state = response.peak_bytes / workload.states
            yield Row(workload, [bytes_per_state, overhead, response.seconds, spin, spin / response.seconds])


def measure_rumur_speedup(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in workloads:
        if workload.rumur_capacity:
            protoreach, rumur = run_safety_checks(runner, workload), runner.run_rumur(workload).search
            bytes_per_state = [protoreach.peak_bytes / workload.states, rumur.peak_bytes / workload.states]
            yield Row(
                workload, [*bytes_per_state, protoreach.seconds, rumur.seconds, rumur.seconds / protoreach.seconds]
            )


def measure_thread_speedup(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in select_with_spin_model(workloads, "large"):
        single, dual = (
            run_safety_checks(runner, workload).seconds,
            run_safety_checks(runner, workload, threads=2).seconds,
        )
        yield Row(workload, [single, dual, single / dual])


def measure_liveness_overhead(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in select_with_spin_model(workloads, "medium", "large"):
        safety, all_checks = run_safety_checks(runner, workload).seconds, run_all_checks(runner, workload).seconds
        yield Row(workload, [safety, all_checks, all_checks / safety])


def measure_memory(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in select_with_spin_model(workloads, "large"):
        peak = run_all_checks(runner, workload).peak_bytes
        yield Row(workload, [peak / 2**20, peak / workload.states])


def measure_startup(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in select_with_spin_model(workloads, "small"):
        protoreach, spin = runner.run_protoreach(workload).seconds, runner.run_spin(workload).seconds
        yield Row(workload, [protoreach * 1000, spin * 1000, spin / protoreach])


def measure_scaling(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    mediums = {workload.name: workload for workload in workloads if workload.size == "medium"}
    for workload in workloads:
        if workload.size in ("large", "huge") and workload.name in mediums:
            before, after = (
                run_safety_checks(runner, w).seconds * 1e9 / w.states for w in (mediums[workload.name], workload)
            )
            yield Row(
                workload,
                [run_safety_checks(runner, workload).peak_bytes / workload.states, before, after, after / before],
            )


def measure_protocols(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in workloads:
        if workload.protocol:
            safety, all_checks = run_safety_checks(runner, workload), run_all_checks(runner, workload)
            rate = workload.states / all_checks.seconds / 1e6
            yield Row(workload, [all_checks.peak_bytes / workload.states, safety.seconds, all_checks.seconds, rate])


def measure_verifiers(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in select_with_spin_model(workloads, "medium", "large"):
        check, (built, size) = run_all_checks(runner, workload).seconds, runner.run_verifier(workload)
        seconds = built.search.seconds
        yield Row(workload, [built.build_seconds, size / 1e6, check, seconds, seconds / check])


def measure_reduced_checkers(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in workloads:
        if workload.reduced_pan_flags:
            protoreach, spin = runner.run_protoreach(workload).seconds, runner.run_reduced_spin(workload).seconds
            rumur = runner.run_reduced_rumur(workload).seconds if workload.rumur_capacity else math.inf
            yield Row(workload, [protoreach, spin, rumur, min(spin, rumur) / protoreach])


def measure_reduction_speedup(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in workloads:
        if workload.size == "medium":
            full, reduced = runner.run_protoreach(workload, "--no-reduce"), runner.run_protoreach(workload)
            yield Row(
                workload, [get_state_count(reduced), full.seconds, reduced.seconds, full.seconds / reduced.seconds]
            )


def measure_natural_speedup(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    return measure_reduction_speedup(runner, [workload for workload in workloads if workload.natural])


def measure_symmetry_rate(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in workloads:
        if workload.size == "symmetric":
            run = runner.run_protoreach(workload, "--threads", "1")
            state_count = get_state_count(run)
            yield Row(replace(workload, states=state_count), [run.seconds, state_count / run.seconds / 1e6])


def measure_reduced_only(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in workloads:
        if workload.size == "vast":
            run = runner.run_protoreach(workload)
            yield Row(replace(workload, states=get_state_count(run)), [run.seconds])


def measure_examples(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in workloads:
        if workload.size == "example":
            full = get_state_count(runner.run_protoreach(workload, "--all", "--no-reduce"))
            reduced = get_state_count(runner.run_protoreach(workload, "--all", "--reduce", "always"))
            yield Row(replace(workload, states=full), [reduced, full / reduced])


def measure_billion_states(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in workloads:
        if workload.size == "billion":
            run = runner.run_protoreach(workload, "--no-reduce", "--only", "safety")
            yield Row(workload, [run.peak_bytes / 2**30, run.peak_bytes / workload.states, run.seconds])


def measure_checkpoints(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in workloads:
        if workload.size == "huge" or select_with_spin_model([workload], "large"):
            values = []
            for count in "1", "2":
                options = ("--no-reduce", "--threads", count)
                baseline, checkpointed = runner.run_interleaved(
                    workload, options, (*options, "--checkpoint", CHECKPOINT)
                )
                values += [baseline.seconds, checkpointed.seconds / baseline.seconds]
            yield Row(workload, [parse_report(checkpointed).get("disk_bytes", 0) / workload.states, *values])


def measure_disk(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in select_with_spin_model(workloads, "large"):
        limit = run_all_checks(runner, workload).peak_bytes // 4 >> 20
        options = ("--no-reduce", "--threads", "1")
        baseline, run = runner.run_interleaved(workload, options, (*options, "--memory", f"{limit}M", "--disk", "."))
        passes = parse_report(run).get("disk_passes", 0)
        yield Row(workload, [limit, run.peak_bytes >> 20, passes, run.seconds, run.seconds / baseline.seconds])


def measure_rank_speedup(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in select_with_spin_model(workloads, "large"):
        single, dual = runner.run_on_ranks(workload, 1, 2)
        report = parse_report(dual)
        share, sent = 100 * max(report["states_of_ranks"]) / workload.states, report["bytes_sent"] / workload.states
        yield Row(workload, [share, sent, single.seconds, dual.seconds, single.seconds / dual.seconds])


def measure_optimizations(runner: Runner, workloads: list[Workload]) -> Iterator[Row]:
    for workload in select_with_spin_model(workloads, "medium"):
        baseline, no_sleep_sets, one_group, kernels, circuit = (
            run.seconds
            for run in runner.run_with_environments(
                workload,
                "PROTOREACH_DISABLE=",
                "PROTOREACH_DISABLE=sleep-sets",
                "PROTOREACH_DISABLE=multiple-groups",
                "PROTOREACH_CODE=avx2",
                "PROTOREACH_CODE=avx2-circuit",
            )
        )
        yield Row(workload, [baseline, kernels / circuit, one_group / baseline, no_sleep_sets / baseline])


TABLES = {
    "speed": Table(
        "One thread, safety checks, against SPIN's search alone",
        ["Bytes a state", "SPIN's", "Seconds", "SPIN's", "Times faster"],
        "at least 10, and none under 5",
        measure_spin_speedup,
    ),
    "temporal": Table(
        "One thread, safety checks and a response property, against SPIN's `-a -f` search alone",
        ["Bytes a state", "Times the safety search", "Seconds", "SPIN's", "Times faster"],
        "at least 20, in at most 4 times the safety search and 48 bytes a state",
        measure_response_speedup,
    ),
    "rumur": Table(
        "One thread, safety checks, against Rumur's search alone",
        ["Bytes a state", "Rumur's", "Seconds", "Rumur's", "Times faster"],
        "",
        measure_rumur_speedup,
    ),
    "optimizations": Table(
        "Time without each optimisation over time with it, one thread, safety checks",
        ["Seconds", "Guard circuit", "Four groups", "Sleep sets"],
        "",
        measure_optimizations,
    ),
    "threads": Table(
        "Two threads against one, safety checks",
        ["Seconds on one", "On two", "Times faster"],
        "at least 1.7",
        measure_thread_speedup,
    ),
    "checks": Table(
        "All checks against safety checks, one thread",
        ["Seconds for safety", "For all", "Ratio"],
        "at most 1.3",
        measure_liveness_overhead,
    ),
    "memory": Table(
        "Peak resident memory, all checks, one thread",
        ["MiB", "Bytes a state"],
        "at most 16, and none over 24",
        measure_memory,
    ),
    "startup": Table(
        "Default options against SPIN's generating, compiling and searching",
        ["Milliseconds", "SPIN's", "Times sooner"],
        "at least 10",
        measure_startup,
    ),
    "scaling": Table(
        "Time for each state against the medium size, one thread, safety checks",
        ["Bytes a state", "Nanoseconds at medium", "At this size", "Ratio"],
        "at most 2",
        measure_scaling,
    ),
    "protocols": Table(
        "Protocols at larger constants, one thread",
        ["Bytes a state", "Seconds for safety", "For all checks", "Million states a second"],
        "",
        measure_protocols,
    ),
    "verifiers": Table(
        "Portable verifiers against `check`, all checks, one thread",
        ["Seconds to build", "MB", "Seconds for `check`", "For the verifier", "Ratio"],
        "at most 1.15",
        measure_verifiers,
    ),
    "peers": Table(
        "Default options against generating, compiling and searching with SPIN's and Rumur's reductions",
        ["Seconds", "SPIN's", "Rumur's", "Times sooner than the best"],
        "at least 5, and none under 2",
        measure_reduced_checkers,
    ),
    "gains": Table(
        "Default options against `--no-reduce`",
        ["Reduced", "Seconds unreduced", "By default", "Times sooner"],
        "none under 0.85",
        measure_reduction_speedup,
    ),
    "natural": Table(
        "Default options against `--no-reduce`, on natural models",
        ["Reduced", "Seconds unreduced", "By default", "Times sooner"],
        "at least 5",
        measure_natural_speedup,
    ),
    "symmetry": Table(
        "Default options with 5 to 7 symmetric nodes, one thread",
        ["Seconds", "Million states a second"],
        "at least 1",
        measure_symmetry_rate,
    ),
    "vast": Table(
        "Default options where only a reduced search ends", ["Seconds"], "none over 10", measure_reduced_only
    ),
    "examples": Table("The examples under `--reduce always`", ["Reduced", "Times fewer"], "", measure_examples),
    "billion": Table("Safety checks on every core", ["GiB", "Bytes a state", "Seconds"], "", measure_billion_states),
    "checkpoints": Table(
        "With a checkpoint at the default interval, all checks",
        ["Bytes a state on disk", "Seconds without, one thread", "Times that", "Two threads", "Times that"],
        "",
        measure_checkpoints,
    ),
    "disk": Table(
        "On disk with a quarter of the memory, all checks, one thread",
        ["`--memory` in MiB", "Peak", "Passes", "Seconds", "Times the usual"],
        "at most 4",
        measure_disk,
    ),
    "ranks": Table(
        "Two ranks against one, all checks, a thread each",
        ["Larger share in %", "Bytes sent a state", "Seconds on one", "On two", "Times faster"],
        "",
        measure_rank_speedup,
    ),
}


def format_value(value: float) -> str:
    if value == math.inf:
        return "no model"
    return f"{value:,.{0 if value >= 100 or isinstance(value, int) else 1 if value >= 10 else 2}f}"


def format_markdown(table: Table, rows: list[Row]) -> str:
    lines = [["Model", "States", *table.columns], ["---", *["---:"] * (len(table.columns) + 1)]]
    lines += [[str(row.workload), f"{row.workload.states:,}", *map(format_value, row.values)] for row in rows]
    results = [row.values[-1] for row in rows]
    summary = f"Geometric mean **{format_value(geometric_mean(results))}**, "
    summary += f"from {format_value(min(results))} to {format_value(max(results))}."
    if table.target:
        summary += f" Target: {table.target}."
    body = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return f"### {table.title}\n\n{body}\n\n{summary}\n"
