"""When reductions are enabled, and how the report lists them."""

import json
import math

from tests.cli.harness import CliTest

# Unreduced, it has 3 ** N states.
WORKERS = """protocol Workers
const N = 3
const LATE = false
entity Worker[1..N] {
  state Start { tau -> Busy }
  state Busy { tau -> Done { assert not LATE or self < N } }
  final state Done
}
"""
WHEELS = """protocol Wheels
const N = 2
const K = 2
type Id = symmetric N
entity Wheel[Id] {
  var n: 0..K - 1
  final state Turn { may tau when n < K - 1 { n = n + 1 } }
}
"""
# Unreduced, it has 3 ** N states. Under the invariant, only a state whose queues are all empty is fully expanded.
PAIRS = """protocol Pairs
const N = 70
message m
channel A -> B: m with capacity 1
entity A[1..N] { state Start { !m to B[self] -> Done } final state Done }
entity B[1..N] { state Start { ?m from A[self] -> Done } final state Done }
invariant Delivered: queued() > 0 or not (A[1] is Done) or B[1] is Done
"""
# Each connection is a cycle of 3 * N states. Stubborn sets would run through one for each round of the other.
DUPLEX = """protocol Duplex
const N = 128
message data(n: 0..N - 1), ack(n: 0..N - 1)
channel S -> R: data with capacity 1
channel R -> S: ack with capacity 1
entity S[0..1] {
  var next: 0..N - 1
  final state Idle { !data(next) to R[self] -> Wait }
  state Wait { ?ack(n) from R[self] when n == next -> Idle { next = (next + 1) % N } }
}
entity R[0..1] { final state Wait { ?data(n) from S[self] { !ack(n) to S[self] } } }
"""
# The symmetric wheels start to turn only after 50,653 states that have no symmetry, beyond the first trial.
LATE_WHEELS = """protocol LateWheels
type Id = symmetric 4
message go
channel Counter -> Wheel: go with capacity 1
entity Counter {
  var n: array<0..2, 0..36>
  final state Count {
    for i in 0..2: may tau when n[i] < 36 { n[i] = n[i] + 1 }
    may !go to Wheel[*] when forall i in 0..2: n[i] == 36 -> Done
  }
  final state Done
}
entity Wheel[Id] {
  var n: 0..44
  final state Wait { ?go -> Turn }
  final state Turn { may tau when n < 44 { n = n + 1 } }
}
"""


class Reductions(CliTest):
    def test_small_search_is_unreduced_by_default(self) -> None:
        spec = self.write_file(WORKERS)
        report = self.run_json(0, "check", spec)
        self.assertEqual((report["states"], report["reductions"]), (27, []))
        report = self.run_json(0, "check", spec, "--reduce", "always")
        self.assertEqual((report["states"], report["reductions"]), (7, ["partial-order"]))

    def test_large_search_is_reduced_by_default(self) -> None:
        spec = self.write_file(WORKERS)
        report = self.run_json(0, "check", spec, "-D", "N=11")
        self.assertEqual((report["states"], report["reductions"]), (23, ["partial-order"]))
        self.assertRegex(self.run_cli(0, "check", spec, "-D", "N=11").stdout, "reductions +partial")
        report = self.run_json(0, "check", spec, "-D", "N=11", "--no-reduce")
        self.assertEqual((report["states"], report["reductions"]), (3**11, []))

    def test_symmetry_runs_where_it_saves_work(self) -> None:
        spec = self.write_file(WHEELS)
        report = self.run_json(0, "check", spec, "-D", "N=4", "-D", "K=20")
        self.assertEqual((report["states"], report["reductions"]), (math.comb(23, 4), ["symmetry"]))

    def test_stubborn_sets_scale_to_many_instances(self) -> None:
        report = self.run_json(0, "check", self.write_file(PAIRS), "--reduce", "always", "--skip", "invariant")
        self.assertEqual(report["states"], 2 * 70 + 1)

    def test_stubborn_sets_apply_while_a_message_pins_an_emptiness_test(self) -> None:
        report = self.run_json(0, "check", self.write_file(PAIRS), "--reduce", "always", "-D", "N=6")
        self.assertLess(report["states"], 3**6 / 4)

    def test_stubborn_sets_stay_off_where_they_unroll_cycles(self) -> None:
        report = self.run_json(0, "check", self.write_file(DUPLEX))
        self.assertEqual((report["states"], report["reductions"]), ((3 * 128) ** 2, []))

    def test_search_restarts_with_a_reduction_that_gains_later(self) -> None:
        spec = self.write_file(LATE_WHEELS)
        report = self.run_json(0, "check", spec)
        self.assertEqual(report["states"], 37**3 + math.comb(49, 4))
        self.assertEqual(report["reductions"], ["symmetry", "dead-data"])

    def test_reduced_trace_is_shortened_and_replays(self) -> None:
        options = (self.write_file(WORKERS), "-D", "N=8", "-D", "LATE=true")
        full = self.run_json(1, "check", *options, "--no-reduce")
        reduced = self.run_json(1, "check", *options, "--reduce", "always")
        self.assertEqual(reduced["violations"][0]["trace"], full["violations"][0]["trace"])
        saved = self.write_file(json.dumps(reduced), "saved.json")
        self.assert_contains(self.run_cli(1, "replay", *options, saved).stdout, "error[assertion]")
