"""Times every command on machines of three sizes, and the rejection of inputs that exceed a limit."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .models import BENCHMARK_DIRECTORY
from .runner import BenchmarkError, run_timed

SIZES = (20, 200, 10_000)
MESSAGE_COUNT = 8

# Pairs of command line and expected exit status. `trace.json` is the output of `check --json`.
COMMANDS = (
    ("lint spec.proto", 0),
    ("fmt --check spec.proto", 1),
    ("check spec.proto", 1),
    ("check spec.proto --html page.html --sarif log.sarif", 1),
    ("replay spec.proto trace.json", 1),
    ("simulate spec.proto --random --walks 100 --depth 30000", 1),
    ("graph spec.proto --format dot", 0),
    ("graph spec.proto --machines", 0),
    ("export spec.proto", 0),
    ("import machines.fsa", 0),
    ("build spec.proto -o verifier", 0),
)


def generate_oversized_inputs() -> Iterator[tuple[str, str]]:
    doubling = "".join(f"fun f{n + 1}(x: int): int = f{n}(x) + f{n}(x)\n" for n in range(60))
    counter = "entity A {{ var x: 0..{}  final state 1 {{ {} }} }}"
    yield "100,000 nested parentheses", "const N = " + "(" * 100_000 + "1" + ")" * 100_000
    yield "A sum of 200,000 terms", "const N = " + " + ".join("1" * 200_000)
    yield "16,000,000 tokens", "const N = [" + "1," * 8_000_000 + "1]"
    yield "A billion instances", "entity A[1..1000000000] { state 1 }"
    yield "An array of 10^10 elements", "entity A { var a: array<1..10000000000, bool>  state 1 }"
    yield "Sixty functions that each call the last twice", f"fun f0(x: int): int = x\n{doubling}const N = f60(1)"
    yield "A file that imports itself", 'import "spec.proto"'
    yield "A constant of 10^10 steps", "assert forall a in 0..100000, b in 0..100000: a + b >= 0"
    for bits in (24, 32):
        yield f"`{{x, 3}}`, with {bits} bits in `x`", counter.format(2**bits - 1, "tau { x = size({x, 3}) }")
    yield "A full mesh of 1,000", "message m  channel A -> A: m  entity A[1..1000] { state 1 { !m to A[*] {} } }"
    yield "A state of 30,000,000 bits", "entity A { var a: array<1..999999, 0..999999999> state 1 { tau {a[1] = 2} } }"


def generate_specification(state_count: int) -> str:
    """Returns two entities of `state_count` states each, which deadlock after `2 * state_count` steps."""
    turns = [(turn, turn % MESSAGE_COUNT) for turn in range(state_count // 2)]
    client = (
        f"state Ask{t} {{ !ask{m}(x) -> Wait{t} }}\n"
        f"state Wait{t} {{ ?tell{m} -> Ask{t + 1} {{ x = (x + {t % 3}) % 4 }} }}"
        for t, m in turns
    )
    server = (
        f"state Idle{t} {{ ?ask{m}(_) -> Busy{t} }}\nstate Busy{t} {{ !tell{m} -> Idle{t + 1} }}" for t, m in turns
    )
    return "\n".join(
        [
            "protocol Dialogue",
            "message " + ", ".join(f"ask{m}(v: 0..3), tell{m}" for m in range(MESSAGE_COUNT)),
            "channel Client -> Server: " + ", ".join(f"ask{m}" for m in range(MESSAGE_COUNT)),
            "channel Server -> Client: " + ", ".join(f"tell{m}" for m in range(MESSAGE_COUNT)),
            "entity Client {\nvar x: 0..3",
            *client,
            f"state Ask{len(turns)} }}",
            "entity Server {",
            *server,
            f"state Idle{len(turns)} }}",
        ]
    )


def generate_fsa(state_count: int) -> str:
    def generate_machine(peer: int, directions: str) -> str:
        steps = "".join(f"q{n} {peer} {directions[n % 2]} m{n % MESSAGE_COUNT} q{n + 1}\n" for n in range(state_count))
        return f".outputs\n.state graph\n{steps}.marking q0\n.end\n"

    return generate_machine(1, "!?") + generate_machine(0, "?!")


def measure_command(command: list[str], directory: Path, status: int) -> str:
    # A child process inherits the peak RSS of its parent, so reset it.
    Path("/proc/self/clear_refs").write_text("5")
    run = run_timed(command, directory, status)
    return f"{run.cpu_seconds:.2f} s, {run.peak_bytes / 2**20:.0f} MiB"


def measure_commands(program: str, directory: Path) -> Iterator[str]:
    cells: dict[str, list[str]] = {command: [] for command, _ in COMMANDS}
    for size in SIZES:
        (directory / "spec.proto").write_text(generate_specification(size))
        (directory / "machines.fsa").write_text(generate_fsa(size))
        (directory / "trace.json").write_text(
            run_timed([program, "check", "spec.proto", "--json"], directory, 1).output
        )
        for command, status in COMMANDS:
            cells[command].append(measure_command([program, *command.split()], directory, status))
    yield "| Command | " + " | ".join(f"{size:,} states" for size in SIZES) + " |"
    yield "| --- |" + " ---: |" * len(SIZES)
    for command, row in cells.items():
        yield f"| `{' '.join(word for word in command.split() if '.' not in word)}` | {' | '.join(row)} |"


def measure_rejections(program: str, directory: Path) -> Iterator[str]:
    yield "| Input | Refused after |\n| --- | ---: |"
    for name, text in generate_oversized_inputs():
        (directory / "spec.proto").write_text("protocol P\n" + text)
        yield f"| {name} | {measure_command([program, 'check', 'spec.proto'], directory, 2)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tests.benchmark.commands", description=__doc__)
    parser.add_argument("--program", type=Path, default=BENCHMARK_DIRECTORY.parents[1] / "build/bin/protoreach")
    program = str(parser.parse_args().program.resolve())
    with tempfile.TemporaryDirectory() as directory:
        for table in (measure_commands, measure_rejections):
            print(*table(program, Path(directory)), "", sep="\n", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmark: {error}")
