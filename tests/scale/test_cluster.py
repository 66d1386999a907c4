"""A verifier that runs under `mpiexec` reports the same result as `check`."""

import os
import shutil
import signal
from pathlib import Path

from tests.cli.harness import CASES, COLLISION, HUGE_SPEC, PROGRAM, PROTOCOLS
from tests.scale.harness import FULL_SEARCH, MIB, MODELS, STORED, WHEELS, ScaleTest, get_deterministic_fields
from tests.standalone.harness import LATE_BURST

CHECKPOINT_OPTIONS = ["--checkpoint", "saved", "--checkpoint-every", "0.01"]

# Its 900 initial states have owners on every rank.
HANDOVER_SPEC = """protocol Handover
import std.services
type Item = 0..1
message data(item: Item)
event put(item: Item), get(item: Item)
channel Source -> Sink: data with capacity 0
entity Source {
  var count: 0..40 in 0..29
  final state Run { !data(count % 2) when count < 40 { @put(count % 2)  count = count + 1 } }
}
entity Sink {
  var count: 0..80 in 0..29
  final state Run { ?data(item) { @get(if count == 45 then 0 else item)  count = count + 1 } }
}
constraint Close: Sink.count <= Source.count + 29
use LossyInOrder(put, get, Item, 2)
"""


def with_mpiexec(ranks: int, *command: object) -> list[object]:
    return ["mpiexec", "-n", ranks, *command]


def list_descendants(process: int) -> list[int]:
    children = [
        int(child)
        for task in Path(f"/proc/{process}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]
    return children + [descendant for child in children for descendant in list_descendants(child)]


class Cluster(ScaleTest):
    # For MPICH and then Open MPI: stay on loopback and in shared memory, also as root and with more ranks than cores.
    environment = {
        "HYDRA_IFACE": "lo",
        "UCX_TLS": "self,sm",
        "OMPI_MCA_oob_tcp_if_include": "lo",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    }

    def assert_matches_check(self, spec: Path, build_options: list[str], *runs: tuple[int, list[str]]) -> None:
        verifier = self.build_verifier(spec, *build_options, "--mpi")
        for ranks, options in runs:
            with self.subTest(spec=spec.name, ranks=ranks, options=options):
                expected = self.start_search(PROGRAM, "check", spec, *build_options, *options).wait()
                report = self.run_search(expected.status, *with_mpiexec(ranks, verifier, *options)).report
                self.assertEqual(get_deterministic_fields(report), get_deterministic_fields(expected.report))
                self.assertEqual(len(report.get("states_of_ranks", [0])), ranks)

    def find_rank_pids(self, launcher: int, verifier: Path) -> list[int]:
        return [pid for pid in list_descendants(launcher) if Path(f"/proc/{pid}/exe").resolve() == verifier.resolve()]

    def test_every_rank_checks_temporal_properties(self) -> None:
        verifier = self.build_verifier(CASES / "lock-weak.proto", "--mpi")
        report = self.run_search(1, *with_mpiexec(2, verifier, "--all")).report
        self.assertEqual(report["counts"], {"temporal": 2})
        self.assertIn("is not distributed", " ".join(report["temporal"]["notes"]))

    def test_one_to_five_ranks(self) -> None:
        self.assert_matches_check(
            self.write_file(WHEELS),
            ["-D", "N=18"],
            *((ranks, FULL_SEARCH) for ranks in range(1, 6)),
            (2, ["--no-reduce", "--threads", "3"]),
            (3, ["--all", "--reduce", "always"]),
            (2, ["--all"]),
        )

    def test_protocols(self) -> None:
        self.assert_matches_check(COLLISION, [], (5, FULL_SEARCH))
        self.assert_matches_check(self.write_file(LATE_BURST), ["--bound", "20"], (2, FULL_SEARCH))
        self.assert_matches_check(PROTOCOLS / "tcp.proto", [], (3, FULL_SEARCH), (2, ["--reduce", "always"]))
        self.assert_matches_check(MODELS / "commit.proto", ["-D", "N=6"], (2, FULL_SEARCH), (4, []))

    def test_initial_states_rendezvous_and_a_nondeterministic_service(self) -> None:
        self.assert_matches_check(self.write_file(HANDOVER_SPEC), [], (1, FULL_SEARCH), (3, FULL_SEARCH))

    def test_trace_through_freed_levels_and_balanced_partition(self) -> None:
        verifier = self.build_verifier(self.write_file(WHEELS), "-D", "N=55", "--mpi")
        options = ["--no-reduce", "--only", "invariant"]
        report = self.run_search(1, *with_mpiexec(2, verifier, *options)).report
        self.assertEqual(len(report["violations"][0]["trace"]), 4 * 55 - 6)
        self.assertEqual(sum(report["states_of_ranks"]), report["states"])
        self.assertLess(max(report["states_of_ranks"]), 0.51 * report["states"])

    def test_on_disk(self) -> None:
        spec = self.write_file(WHEELS)
        report = self.run_search(
            1,
            *with_mpiexec(
                2, self.build_verifier(spec, "-D", "N=44", "--mpi"), *FULL_SEARCH, "--memory", "50M", "--disk", "."
            ),
        ).report
        self.assertGreater(report["disk_passes"], 0)
        self.assertEqual(
            get_deterministic_fields(report),
            get_deterministic_fields(self.run_search(1, PROGRAM, "check", spec, "-D", "N=44", *FULL_SEARCH).report),
        )

    def test_losing_a_rank_is_an_error_and_the_job_resumes(self) -> None:
        spec = self.write_file(WHEELS)
        verifier = self.build_verifier(spec, "--mpi")
        for signal_number, min_bytes in ((signal.SIGKILL, MIB // 4), (signal.SIGTERM, MIB)):
            run = self.start_search(*with_mpiexec(3, verifier, *FULL_SEARCH, *CHECKPOINT_OPTIONS))
            self.wait_for_checkpoint(run, "saved.2", min_bytes)
            os.kill(self.find_rank_pids(run.process.pid, verifier)[1], signal_number)
            result = run.wait()
            if signal_number == signal.SIGKILL:
                self.assertNotIn(result.status, (0, 1, 3))
                self.assertNotIn("verdict", result.stdout)
            else:
                self.assertIn("signal", result.report["limits"][0])
        self.assertIn(
            "(ranks: 3 there, 2 here)",
            self.run_search(2, *with_mpiexec(2, verifier, *FULL_SEARCH, *CHECKPOINT_OPTIONS)).stderr,
        )
        resumed = self.run_search(1, *with_mpiexec(3, verifier, *FULL_SEARCH, *CHECKPOINT_OPTIONS)).report
        self.assertGreater(resumed["resumed_states"], 0)
        self.assertEqual(
            get_deterministic_fields(resumed),
            get_deterministic_fields(self.run_search(1, PROGRAM, "check", spec, *FULL_SEARCH).report),
        )

    def test_format_3_resumes_with_all_states(self) -> None:
        spec = STORED / "dials.proto"
        for file in STORED.glob("dials.v3*"):
            shutil.copy(file, self.directory)
        resumed = self.run_search(
            0, *with_mpiexec(2, self.build_verifier(spec, "--mpi"), *FULL_SEARCH, "--checkpoint", "dials.v3")
        ).report
        self.assertEqual(resumed["resumed_states"], 4778)
        self.assertEqual(
            get_deterministic_fields(resumed),
            get_deterministic_fields(self.run_search(0, PROGRAM, "check", spec, *FULL_SEARCH).report),
        )

    def test_rank_files_leave_other_files_unchanged(self) -> None:
        command = with_mpiexec(2, self.build_verifier(COLLISION, "--mpi"), *FULL_SEARCH, "--checkpoint", "notes")
        for name in ("notes.1", "notes.1.draft"):
            self.write_file("text", name)
        self.assertIn("`notes.1` is corrupt or no checkpoint", self.run_search(2, *command).stderr)
        self.assertEqual((self.directory / "notes.1").read_text(), "text")
        (self.directory / "notes.1").unlink()
        self.run_search(1, *command)
        self.assertEqual((self.directory / "notes.1.draft").read_text(), "text")

    def test_limits_and_usage_errors_are_reported_once(self) -> None:
        verifier = self.build_verifier(self.write_file(HUGE_SPEC), "--mpi")
        for limit, value in (("time", "0.2"), ("memory", "60M")):
            result = self.run_search(3, *with_mpiexec(2, verifier, "--no-reduce", f"--{limit}", value))
            self.assertIn(limit, result.report["limits"][0])
        self.assertEqual(self.run_search(2, *with_mpiexec(3, verifier, "--fast")).stderr.count("unknown option"), 1)
        self.assertIn(
            "cannot", self.run_search(2, *with_mpiexec(2, verifier, "--no-reduce", "--html", "no/such")).stderr
        )

    def test_build_without_mpi_names_the_package_to_install(self) -> None:
        result = self.run_command(2, PROGRAM, "build", COLLISION, "--mpi", "-o", "verifier", PATH=str(self.directory))
        self.assert_contains(result.stderr, "cannot find `mpicxx`", "apt install mpich")

    def test_job_that_is_stopped_through_its_launcher_never_exits_with_0(self) -> None:
        verifier = self.build_verifier(self.write_file(HUGE_SPEC), "--mpi")
        # MPICH's launcher loses the exit status of a rank in about half of the runs.
        for run_index in range(8):
            name = f"saved{run_index}"
            run = self.start_search(
                *with_mpiexec(1 + run_index % 2, verifier, "--no-reduce", "--checkpoint", name, *CHECKPOINT_OPTIONS[2:])
            )
            self.wait_for_checkpoint(run, name, 1000)
            run.send_signal(signal.SIGTERM)
            result = run.wait()
            self.assertNotEqual(result.status, 0)
            # Open MPI's launcher may discard the output, and then exits with 1.
            if result.status != 1:
                self.assertEqual((result.status, result.report["verdict"]), (3, "incomplete"))

    def test_rank_pinned_by_open_mpi_uses_its_share_of_the_cores(self) -> None:
        self.require_programs("taskset")
        verifier = self.build_verifier(COLLISION, "--mpi")
        expected = self.run_search(1, verifier, "--no-reduce").report["threads"]
        pinned = ["taskset", "--cpu-list", min(os.sched_getaffinity(0)), verifier, "--no-reduce"]
        self.assertEqual(self.run_search(1, *pinned).report["threads"], 1)
        self.assertEqual(self.run_search(1, "env", "OMPI_COMM_WORLD_SIZE=1", *pinned).report["threads"], expected)
