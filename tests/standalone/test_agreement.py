"""A standalone verifier prints the same report as `check`."""

import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.cli.harness import METACHARACTER_SPEC, CASES, COLLISION, PROGRAM, PROTOCOLS, ROOT
from tests.standalone.harness import LATE_BURST, StandaloneTest, run_process

DURATION_PATTERN = re.compile(r'"seconds": *[-+.e\d]+|\b[\d.,]+ (ms|s)\b')
# Values of PROTOREACH_CODE. The empty one selects the code variant automatically.
CODE_VARIANTS = ["", "scalar", "scalar-circuit"]
if " avx2 " in Path("/proc/cpuinfo").read_text():
    CODE_VARIANTS += ["avx2", "avx2-circuit"]

# Many equally short traces lead to its violations, and its state size depends on the allocated queue capacity.
WIDE = """protocol Wide
message m(v: 0..255)
channel Node -> Node: m
entity Node[0..1] {
  var sent: 0..5
  var sum: 0..255
  final state Run {
    for v in 1..2: tau when sent < 5 - 2 * self { sent = sent + 1 !m(v) to Node[1 - self] }
    ?m(v) { sum = sum + v assert sum < 2 }
  }
}
"""


def run_normalized(*command: object, directory: Path, code: str = "") -> tuple[int, str, str]:
    result = run_process(*command, cwd=directory, PROTOREACH_CODE=code)
    progress = re.compile(r"^\d+ s: .*\n", re.MULTILINE)
    return result.returncode, DURATION_PATTERN.sub("TIME", result.stdout), progress.sub("", result.stderr)


def split_check_selection(options: list[str]) -> tuple[list[str], list[str]]:
    """Returns the options for `build`, and the `--only` and `--skip` options, which the verifier takes."""
    build_options: list[str] = []
    selection: list[str] = []
    for previous, option in zip(["", *options], options):
        (selection if {previous, option} & {"--only", "--skip"} else build_options).append(option)
    return build_options, selection


class Equivalence(StandaloneTest):
    maxDiff = None

    def assert_matches_check(
        self, spec: Path, build_options: list[str], *option_sets: list[str], code: str = ""
    ) -> None:
        build_options, selection = split_check_selection(build_options)
        with tempfile.TemporaryDirectory() as name:
            directory = Path(name)
            built = run_normalized(PROGRAM, "build", spec, *build_options, "-o", "verifier", directory=directory)
            if built[0] != 0:
                self.assertEqual(built, run_normalized(PROGRAM, "check", spec, *build_options, directory=directory))
                self.assertEqual((built[0], os.listdir(directory)), (2, []))
                return
            for options in ([*selection, *option_set] for option_set in option_sets):
                actual = run_normalized("./verifier", *options, directory=directory, code=code)
                expected = run_normalized(PROGRAM, "check", spec, *build_options, *options, directory=directory)
                for actual_part, expected_part in zip(actual, expected):
                    self.assertEqual(actual_part, expected_part, options)

    def test_cases_and_protocols(self) -> None:
        cases = [
            (spec, json.loads(line).get("args", []))
            for spec in sorted([*CASES.glob("*.proto"), *PROTOCOLS.glob("*.proto")])
            for line in re.findall(r"^// expect:(.*)", spec.read_text(encoding="utf-8"), re.MULTILINE)
        ]
        self.assertGreater(len(cases), 100)
        cases = cases[:: int(os.environ.get("CASE_STRIDE", 3))]
        fewer_checks = [["--json", "--skip", "deadlock,progress"], ["--json", "--only", "safety"]]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = [
                pool.submit(
                    self.assert_matches_check,
                    spec,
                    build_options,
                    [],
                    ["--json", "--all", "--no-reduce"],
                    fewer_checks[index % 2],
                    code=CODE_VARIANTS[index % len(CODE_VARIANTS)],
                )
                for index, (spec, build_options) in enumerate(cases)
            ]
            for (spec, build_options), run in zip(cases, runs):
                with self.subTest(spec=spec.name, build_options=build_options):
                    run.result()

    def test_every_report_format(self) -> None:
        formats = [[output_format, "-"] for output_format in ("--html", "--svg", "--mermaid", "--sarif")]
        for spec in (COLLISION, self.write_file(METACHARACTER_SPEC)):
            self.assert_matches_check(
                spec, [], *formats, ["--steps", "1", "--threads", "3", "--memory", "1G", "--time", "500"]
            )

    def test_queues_that_exceed_the_sampled_length(self) -> None:
        spec = self.write_file(LATE_BURST)
        self.assertEqual(self.run_json(1, "check", spec, "--all")["channels"][0]["peak"], 7)
        self.assert_matches_check(spec, ["--bound", "20"], ["--json", "--all"])
        self.assert_matches_check(spec, ["--bound", "6"], ["--json", "--all", "--only", "invariant"])

    def test_proofs_unboundedness_and_higher_bounds(self) -> None:
        for name in ("upload", "polling_worker", "burst"):
            self.assert_matches_check(
                ROOT / f"tests/bounds/systems/{name}.proto",
                [],
                [],
                ["--json"],
                ["--require-bounded"],
                ["--json", "--bound", "8"],
                ["--json", "--reduce", "always"],
                ["--json", "--effort", "0"],
            )
        self.assert_matches_check(ROOT / "tests/bounds/systems/polling_worker.proto", ["--bound", "1"], ["--json"])
        lossy = (ROOT / "examples/go-back-n.proto").read_text().replace("LossyLink(1)", "lossy")
        self.assert_matches_check(self.write_file(lossy), [], ["--json", "--only", "safety"])

    def test_traces_do_not_depend_on_allocated_queue_capacity(self) -> None:
        # `check` stops before a queue holds five entries, but `build` samples more states and allocates more slots.
        spec = self.write_file(WIDE)
        self.run_json(1, "check", spec)
        self.assert_matches_check(spec, [], ["--json"], ["--json", "--all"])
