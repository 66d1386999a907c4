"""Wide types, large queues and unbounded retransmission, whose cost must follow the states and not the declarations."""

import json

from tests.cli.harness import CASES, ROOT, CliTest

# The queue holds 20 entries at most, and then the assertion fails.
BURST_SPEC = """protocol Burst
const LIMIT = 20
message item(n: 0..20)
channel A -> B: item
entity A {
  var sent: 0..20
  final state Run { !item(sent) when sent < 20 { sent = sent + 1  assert sent <= LIMIT } }
}
entity B { final state Idle { final defer item } }
"""
HUGE_BOUND = ("--bound", "2000000000")


class Loops(CliTest):
    def test_trace_shows_each_send_of_a_loop(self) -> None:
        spec = self.write_file(
            """protocol Resend
            message data(n: 0..4294967295)
            channel A -> B: data with capacity 2, dropping
            entity A {
              var base: 0..4294967295 = 4000000000
              var next: 0..4294967295
              state Start { tau -> Run { next = base + 3  base = base + 1 } }
              state Run { timeout -> Stuck { for i in base..next { !data(i) } } }
              state Stuck
            }
            entity B { final state Idle { final defer data } }"""
        )
        text = self.run_cli(1, "check", spec).stdout
        positions = [text.index(f"!data({4000000000 + offset})") for offset in (1, 2, 3)]
        self.assertEqual(positions, sorted(positions))
        self.assertEqual(text.count("dropped: the queue is full"), 1)

    def test_explanation_names_the_pair_that_breaks_an_invariant(self) -> None:
        for name in ("EachPair", "Exclusive"):
            text = self.run_cli(1, "check", CASES / "quantifier-over-pairs.proto", "--only", name).stdout
            self.assert_contains(text, "with i = 98, j = 99", "with Node[98].holds = true")

    def test_step_has_the_value_of_a_computed_choice_and_replays_by_value_or_offset(self) -> None:
        spec = self.write_file(
            """protocol Pick
            entity A {
              var base: 0..4294967295
              var last: 0..4294967295
              state Start { tau -> Run { base = 4000000000  last = base + 40 } }
              final state Run { for i in base..last: may tau { assert i != 4000000030 } }
            }"""
        )
        report = self.run_json(1, "check", spec)
        step = report["violations"][0]["trace"][1]
        self.assertEqual(step["for"], "i = 4000000030")
        for choice, status in (("i = 4000000030", 1), ("i = its lowest + 30", 1), ("i = 4000000041", 2)):
            step["for"] = choice
            self.run_cli(status, "replay", spec, self.write_file(json.dumps(report), "trace.json"))

    def test_export_unrolls_a_wide_loop_only_as_far_as_it_runs(self) -> None:
        self.assertIn("proctype", self.run_cli(0, "export", CASES / "loop-over-wide-range.proto").stdout)


class SmallQueues(CliTest):
    def test_graph_equals_that_with_full_queues(self) -> None:
        spec = self.write_file(BURST_SPEC)
        graph = self.run_cli(0, "graph", spec, "--format", "aut", *HUGE_BOUND).stdout
        self.assertTrue(graph.startswith("des (0, 20, 21)"), graph)

    def test_replay_and_random_walks_reach_a_long_queue(self) -> None:
        arguments = (self.write_file(BURST_SPEC), "-D", "LIMIT=19", *HUGE_BOUND)
        report = self.run_json(1, "simulate", *arguments, "--random")
        self.assertEqual(len(report["violations"][0]["trace"]), 20)
        trace = self.write_file(json.dumps(report), "trace.json")
        self.assertEqual(self.run_json(1, "replay", arguments[0], trace)["counts"], {"assertion": 1})

    def test_interactive_session_survives_recompilation(self) -> None:
        spec = self.write_file(BURST_SPEC)
        text = self.run_cli(0, "simulate", spec, *HUGE_BOUND, stdin="1\nrandom 9\nundo 2\nrandom 99\n").stdout
        numbers = [int(line.split()[1].rstrip(":")) for line in text.splitlines() if line.startswith("step ")]
        self.assertEqual(numbers, [*range(1, 11), *range(9, 21)])
        self.assertEqual(text.count("Simulating"), 1)

    def test_export_allocates_the_slots_that_suffice(self) -> None:
        self.assertIn("length : 6;", self.run_cli(0, "export", self.write_file(BURST_SPEC), *HUGE_BOUND).stdout)


class Retransmission(CliTest):
    def test_default_check_proves_safety_and_lowers_the_bound_for_liveness(self) -> None:
        report = self.run_json(3, "check", ROOT / "tests/bounds/systems/selective_repeat_unbounded.proto")
        proofs = {item["check"]: item for item in report["proofs"]}
        self.assertTrue(proofs["service"]["every_bound"])
        self.assertIn(report["bound"], range(1, 5))
        self.assertEqual(proofs["livelock"]["up_to"], report["bound"])
