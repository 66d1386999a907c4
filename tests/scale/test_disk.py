"""At the memory limit, the search continues on disk and gives the same result."""

import signal

from tests.scale.harness import FULL_SEARCH, MIB, MODELS, WHEELS, ScaleTest, get_deterministic_fields

NARROW_SPEC = """protocol Thin
entity Walker {
  var n: 0..600000
  var a: 0..4000000000000000
  var b: 0..4000000000000000
  final state Run { tau when n < 600000 { n = n + 1  a = 1000 * n  b = 3000 * n } }
}
invariant Short: Walker.n < 600000 or Walker.a > Walker.b
"""
WIDE_SPEC = """protocol Wide
type Id = symmetric 4
message raise
channel Grid -> Flag: raise
entity Grid {
  var n: 0..349
  var k: 0..349
  var a: array<0..19, 0..4000000000000000>
  action fill() { for i in 0..19 { a[i] = n * 1000 + k + i } }
  state Run {
    tau when n < 349 { n = n + 1  fill() }
    tau when k < 349 { k = k + 1  fill() }
    !raise to Flag[*] when n + k == 698 -> Done
  }
  final state Done
}
entity Flag[Id] { state Down { ?raise -> Up }  final state Up }
invariant Small: forall i in 0..19: Grid.a[i] < 3000000
"""


class Disk(ScaleTest):
    def assert_matches_in_memory(self, status: int, mebibytes: int, *command: object) -> None:
        (self.directory / "disk").mkdir(exist_ok=True)
        result = self.run_search(status, *command, "--memory", f"{mebibytes}M", "--disk", "disk")
        self.assertGreater(result.report["disk_passes"], 1)
        self.assertLess(result.peak_bytes, 1.1 * mebibytes * MIB)
        self.assertEqual(
            get_deterministic_fields(result.report), get_deterministic_fields(self.run_search(status, *command).report)
        )
        self.assertEqual(list((self.directory / "disk").iterdir()), [])

    def test_counts_traces_and_liveness(self) -> None:
        verifier = self.build_verifier(self.write_file(WHEELS), "-D", "N=36")
        self.assert_matches_in_memory(1, 32, verifier, *FULL_SEARCH, "--threads", "3")
        self.assert_matches_in_memory(1, 32, verifier, "--no-reduce", "--threads", "1")

    def test_protocols(self) -> None:
        for name, *definitions in (("coherence", "N=5", "V=4"), ("commit", "N=6")):
            with self.subTest(name):
                options = [word for item in definitions for word in ("-D", item)]
                self.assert_matches_in_memory(
                    0, 24, self.build_verifier(MODELS / f"{name}.proto", *options), "--no-reduce", "--threads", "2"
                )

    def test_narrow_graph_loses_no_bfs_level_at_any_memory_limit(self) -> None:
        verifier = self.build_verifier(self.write_file(NARROW_SPEC))
        for mebibytes in (24, 32, 48):
            with self.subTest(mebibytes):
                options = ("--threads", "1", "--memory", f"{mebibytes}M", "--disk", ".")
                report = self.run_search(1, verifier, *options).report
                self.assertEqual((report["states"], report["counts"]), (600_001, {"invariant": 1}))
                self.assertGreater(report["disk_passes"], 0)

    def test_unreduced_attempt_that_exceeds_memory_is_followed_by_a_reduced_search(self) -> None:
        report = self.run_search(
            0, self.build_verifier(self.write_file(WIDE_SPEC)), "--memory", "40M", "--disk", "."
        ).report
        self.assertIn("dead-data", report["reductions"])

    def test_with_a_checkpoint(self) -> None:
        verifier = self.build_verifier(self.write_file(WHEELS), "-D", "N=36")
        command: list[object] = [verifier, *FULL_SEARCH, "--threads", "2", "--checkpoint", "saved"]
        on_disk: list[object] = ["--memory", "32M", "--disk", ".", "--checkpoint-every", "0.05"]
        for mebibytes, signal_number in ((3, signal.SIGKILL), (4, signal.SIGTERM)):
            run = self.start_search(*command, *on_disk)
            self.wait_for_checkpoint(run, "saved", mebibytes * MIB)
            run.send_signal(signal_number)
            run.wait()
        saved = (self.directory / "saved").read_bytes()
        expected = get_deterministic_fields(self.run_search(1, *command[:-2]).report)
        for resume_command in (command + on_disk, command):
            (self.directory / "saved").write_bytes(saved)
            resumed = self.run_search(1, *resume_command).report
            self.assertGreater(resumed["resumed_states"], 0)
            self.assertEqual(get_deterministic_fields(resumed), expected)
