"""Runs protoreach, SPIN and Rumur, and checks that each reports the expected state count and no violation."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .models import Workload
from .responses import RESPONSES

# The fastest flags of SPIN and Rumur that keep the search exhaustive.
SPIN_CC_FLAGS = ["-O2", "-DSAFETY", "-DNOBOUNDCHECK", "-DNOFAIR", "-DMURMUR"]
SPIN_LIVENESS_CC_FLAGS = ["-O2", "-DNOBOUNDCHECK", "-DNFAIR=2", "-DMURMUR", "-DNOREDUCE"]
RUMUR_FLAGS = ["--deadlock-detection", "stuck", "--counterexample-trace", "off", "--scalarset-schedules", "off"]
RUMUR_CC_FLAGS = ["-std=c11", "-O3", "-march=native", "-mcx16"]
# Removed before each run, so that none resumes another.
CHECKPOINT = "checkpoint"


class BenchmarkError(Exception):
    """A checker failed or reported a wrong result, so its timing is invalid."""


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str
    # User and system time of all threads and child processes.
    cpu_seconds: float


@dataclass(frozen=True)
class CompiledRun:
    # The time to generate and compile the verifier.
    build_seconds: float
    search: Run

    @property
    def seconds(self) -> float:
        return self.build_seconds + self.search.seconds


def run_timed(command: list[str], directory: Path, *statuses: int) -> Run:
    """Runs `command` in `directory`. Its exit status must be in `statuses`, which defaults to 0."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=directory, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode not in (statuses or (0,)):
            raise BenchmarkError(
                f"{' '.join(command)} exited with status {process.returncode}\n{output.read()}{errors.read()}"
            )
        return Run(seconds, usage.ru_maxrss * 1024, output.read(), usage.ru_utime + usage.ru_stime)


def parse_report(run: Run) -> Any:
    return json.loads(run.output)


def get_state_count(run: Run) -> int:
    return int(parse_report(run)["states"])


def require_output(run: Run, *patterns: str) -> None:
    for pattern in patterns:
        if not re.search(pattern, run.output):
            raise BenchmarkError(f"expected /{pattern}/ in:\n{run.output}")


class Runner:
    """Runs the checkers, and caches measurements that several tables use."""

    def __init__(self, program: Path, directory: Path, repeat: int) -> None:
        self._program = program
        self._directory = directory
        self._repeat = repeat
        self._runs: dict[tuple[Workload, tuple[str, ...]], Run] = {}
        self._spin_runs: dict[Workload, CompiledRun] = {}

    def run_protoreach(self, workload: Workload, *options: str) -> Run:
        key = (workload, options)
        if key not in self._runs:
            [self._runs[key]] = self.run_interleaved(workload, options)
        return self._runs[key]

    def run_interleaved(self, workload: Workload, *variants: tuple[str, ...]) -> list[Run]:
        """Runs `check` with each of `variants`, interleaving the repetitions so that CPU drift biases none."""
        check = [str(self._program), "check", *workload.get_arguments(self._directory), "--json"]
        # Some examples have a violation.
        statuses = (0, 1) if workload.size == "example" else (0,)
        runs = self._measure_fastest(
            {f"{workload}: protoreach {' '.join(options)}": [*check, *options] for options in variants}, *statuses
        )
        for options, run in zip(variants, runs):
            if "--no-reduce" in options and workload.states not in (0, get_state_count(run)):
                raise BenchmarkError(
                    f"{workload}: protoreach found {get_state_count(run)} states, expected {workload.states}"
                )
        return runs

    def run_with_environments(self, workload: Workload, *assignments: str) -> list[Run]:
        """Runs the safety checks on one thread, once with each `NAME=VALUE` of `assignments` in the environment."""
        check = [
            str(self._program),
            "check",
            *workload.get_arguments(self._directory),
            "--json",
            "--no-reduce",
            "--only",
            "safety",
            "--threads",
            "1",
        ]
        runs = self._measure_fastest(
            {f"{workload}: {assignment}": ["env", assignment, *check] for assignment in assignments}
        )
        for run in runs:
            require_output(run, rf'"states": *{workload.states},')
        return runs

    def run_verifier(self, workload: Workload) -> tuple[CompiledRun, int]:
        """Builds a portable verifier and runs it on one thread. Also returns its size in bytes."""
        specification = workload.get_arguments(self._directory)
        run = self._compile_and_run(
            f"{workload}: verifier",
            [[str(self._program), "build", *specification, "-o", "verifier"]],
            ["./verifier", "--json", "--no-reduce", "--threads", "1"],
        )
        require_output(run.search, rf'"states": *{workload.states},')
        return run, (self._directory / "verifier").stat().st_size

    def run_on_ranks(self, workload: Workload, *counts: int) -> list[Run]:
        specification = workload.get_arguments(self._directory)
        run_timed([str(self._program), "build", *specification, "--mpi", "-o", "verifier"], self._directory)
        search = ["./verifier", "--json", "--no-reduce", "--threads", "1"]
        runs = self._measure_fastest(
            {f"{workload}: {count} ranks": ["mpiexec", "-n", str(count), *search] for count in counts}
        )
        for run in runs:
            require_output(run, rf'"states": *{workload.states},')
        return runs

    def run_spin(self, workload: Workload) -> CompiledRun:
        if workload not in self._spin_runs:
            (self._directory / "model.pml").write_text(workload.get_promela())
            cc_flags = [*SPIN_CC_FLAGS, "-DNOREDUCE", "-DNOCOMP", *workload.cc_flags]
            run = self._run_spin(workload, cc_flags, workload.pan_flags)
            require_output(run.search, rf"\s{workload.states + workload.extra_spin_states} states, stored")
            self._spin_runs[workload] = run
        return self._spin_runs[workload]

    def run_reduced_spin(self, workload: Workload) -> CompiledRun:
        (self._directory / "model.pml").write_text(workload.get_promela(reduced=True))
        return self._run_spin(workload, SPIN_CC_FLAGS, ["-q", *workload.reduced_pan_flags])

    def run_response(self, workload: Workload) -> Run:
        """Runs the safety checks and the workload's response property, unreduced."""
        file, *defines = workload.get_arguments(self._directory)
        (self._directory / "response.proto").write_text(
            Path(file).read_text() + RESPONSES[workload.name].get_declaration()
        )
        options = ["--json", "--no-reduce", "--only", "safety,temporal", "--threads", "1"]
        [run] = self._measure_fastest(
            {f"{workload}: protoreach, response": [str(self._program), "check", "response.proto", *defines, *options]}
        )
        require_output(run, rf'"states": *{workload.states},')
        return run

    def run_spin_response(self, workload: Workload) -> CompiledRun:
        response = RESPONSES[workload.name]
        promela = "#define PROCESSES\n" + workload.get_promela() + response.get_claim()
        (self._directory / "model.pml").write_text(promela)
        return self._run_spin(workload, SPIN_LIVENESS_CC_FLAGS, ["-a", "-f", *response.pan_flags])

    def run_rumur(self, workload: Workload) -> CompiledRun:
        run = self._run_rumur(workload, "off", "--threads", "1", "--set-capacity", str(workload.rumur_capacity))
        require_output(run.search, rf"\s{workload.states} states, ")
        return run

    def run_reduced_rumur(self, workload: Workload) -> CompiledRun:
        return self._run_rumur(workload, "heuristic")

    def _run_spin(self, workload: Workload, cc_flags: list[str], pan_flags: list[str]) -> CompiledRun:
        run = self._compile_and_run(
            f"{workload}: SPIN",
            [["spin", "-a", "model.pml"], ["gcc", *cc_flags, "-o", "pan", "pan.c"]],
            ["./pan", "-n", *pan_flags],
        )
        require_output(run.search, "errors: 0", r"\A(?![\s\S]*(depth too small|Search not completed))")
        return run

    def _run_rumur(self, workload: Workload, symmetry: str, *flags: str) -> CompiledRun:
        (self._directory / "model.m").write_text(workload.get_murphi())
        run = self._compile_and_run(
            f"{workload}: Rumur",
            [
                ["rumur", *RUMUR_FLAGS, "--symmetry-reduction", symmetry, *flags, "-o", "model.c", "model.m"],
                ["gcc", *RUMUR_CC_FLAGS, "-o", "model", "model.c", "-lpthread"],
            ],
            ["./model"],
        )
        require_output(run.search, "No error found")
        return run

    def _compile_and_run(self, label: str, build: list[list[str]], search: list[str]) -> CompiledRun:
        build_seconds = sum(run_timed(command, self._directory).seconds for command in build)
        return CompiledRun(build_seconds, *self._measure_fastest({label: search}))

    def _measure_fastest(self, commands: dict[str, list[str]], *statuses: int) -> list[Run]:
        """Returns the fastest run of each of `commands`, whose keys are labels for the progress output."""
        runs: dict[str, list[Run]] = {label: [] for label in commands}
        for _ in range(self._repeat):
            for label, command in commands.items():
                (self._directory / CHECKPOINT).unlink(missing_ok=True)
                runs[label].append(run_timed(command, self._directory, *statuses))
        fastest = [min(samples, key=lambda run: run.seconds) for samples in runs.values()]
        for label, best in zip(runs, fastest):
            print(f"{label}: {best.seconds:.3f} s, {best.peak_bytes / 2**20:.0f} MiB", file=sys.stderr)
        return fastest
