import json
import re
from typing import Any

from tests.cli.harness import CASES, ROOT, CliTest

# The reply takes at least 2 * 300 ticks, so the timer fires first.
LATE_REPLY_SPEC = """protocol LateReply
const UNIT = 100
const TIMEOUT = 5
message ping, pong
channel A <-> B: ping, pong with capacity 1, delay 3 * UNIT..4 * UNIT
entity A {
  timer reply, spare = 9 * UNIT
  state Start { !ping -> Wait { start reply(TIMEOUT * UNIT)  stop spare } }
  state Wait { ?pong -> Done { stop reply }  timeout reply -> Late }
  final state Done
  final state Late { ignore pong }
}
entity B { final state Serve { ?ping { !pong } } }
invariant InTime: not A is Late
"""

# After the crash, the receiver never restarts while the heartbeats go on.
HEARTBEAT_SPEC = """protocol Heartbeat
const UNIT = 1
message beat
fault crash limit 1
channel Sender -> Receiver: beat with capacity 2, delay 0..UNIT
entity Sender { timer period = 3 * UNIT  final state Run { timeout period { !beat  start period(3 * UNIT) } } }
entity Receiver {
  timer restart
  final state Run { ignore beat  fault crash -> Down }
  state Down { ignore beat  timeout restart -> Run }
}
"""


def get_ticks(violation: dict[str, Any]) -> list[tuple[int, int]]:
    return [(step["ticks"], step["time"]) for step in violation["trace"] if step["action"] == "tick"]


class TimeReports(CliTest):
    def test_consecutive_ticks_are_one_step_with_or_without_reduction(self) -> None:
        spec = self.write_file(LATE_REPLY_SPEC)
        for options in ([], ["--no-reduce"]):
            with self.subTest(options=options):
                violation = self.run_json(1, "check", spec, *options)["violations"][0]
                self.assertEqual(sum(count for count, _ in get_ticks(violation)), 500)
                self.assertEqual(get_ticks(violation)[-1][1], 500)
                self.assertEqual([step["action"] for step in violation["trace"]].count("tick"), 2)
                self.assertEqual(violation["trace"][-1]["action"], "timeout reply")

    def test_every_chart_shows_ticks_and_timers(self) -> None:
        outputs = ["--svg", "a.svg", "--mermaid", "a.mmd", "--html", "a.html", "--sarif", "a.sarif"]
        text = self.run_cli(1, "check", self.write_file(LATE_REPLY_SPEC), *outputs).stdout
        self.assert_contains(text, "╌╌╌")
        self.assertRegex(text, r"B -> A: pong \(age \d00\)")
        for chart in [text, *((self.directory / name).read_text(encoding="utf-8") for name in outputs[1::2])]:
            self.assert_contains(chart, "start reply(500)", "stop spare", "00 ticks pass (time 500)", "timeout reply")
        self.assert_contains((self.directory / "a.html").read_text(encoding="utf-8"), '"due in 900 ticks"')

    def test_report_lists_the_timing_assumptions(self) -> None:
        report = self.run_json(0, "check", self.write_file(LATE_REPLY_SPEC), "-D", "TIMEOUT=9")
        assumptions = {item["kind"]: item["message"] for item in report["assumptions"]}
        self.assertLessEqual({"urgency", "common-clock"}, assumptions.keys())
        self.assertEqual(assumptions["delay"], "a message takes 300..400 ticks on A -> B and B -> A")

    def test_explanations_name_the_timer(self) -> None:
        self.assert_contains(
            self.run_cli(1, "check", CASES / "time-stopped-timer-deadlock.proto").stdout, "the timer `t` is stopped"
        )
        self.assert_contains(
            self.run_cli(1, "check", CASES / "timelock.proto").stdout,
            "urgent for `Poller`",
            "waiting for time to pass: the timer `t` of `Watchdog`",
            "t due in 2 ticks",
        )


class TimeReductions(CliTest):
    def test_scaling_all_durations_keeps_the_graph(self) -> None:
        spec = self.write_file(HEARTBEAT_SPEC)
        for status, options in ((0, ["--only", "safety"]), (1, [])):
            with self.subTest(options=options):
                coarse = self.run_json(status, "check", spec, *options)
                fine = self.run_json(status, "check", spec, "-D", "UNIT=1000000", *options)
                self.assertEqual(coarse["reductions"], ["tick-skipping"])
                self.assertEqual(fine["reductions"], ["tick-skipping", "time-scaling"])
                self.assertEqual((fine["states"], fine["counts"]), (coarse["states"], coarse["counts"]))
        self.assertEqual(list(fine["counts"]), ["livelock"])
        trace = self.write_file(json.dumps(fine), "trace.json")
        self.assertEqual(list(self.run_json(1, "replay", spec, trace)["counts"]), ["livelock"])

    def test_examples_are_verified_with_their_real_durations(self) -> None:
        coarse = self.run_json(0, "check", ROOT / "examples/bgp.proto")
        fine = self.run_json(0, "check", ROOT / "examples/bgp.proto", "-D", "SECOND=1000")
        self.assertEqual(fine["states"], coarse["states"])
        self.run_json(0, "check", ROOT / "examples/lease.proto")
        self.assertIn("invariant", self.run_json(1, "check", ROOT / "examples/lease.proto", "-D", "MARGIN=0")["counts"])

    def test_scaling_follows_durations_through_variables(self) -> None:
        report = self.run_json(0, "check", CASES / "timer-backoff.proto")
        self.assertIn("time-scaling", report["reductions"])

    def test_a_trap_off_the_grid_is_found_without_scaling(self) -> None:
        report = self.run_json(1, "check", CASES / "time-off-grid-trap.proto", "-D", "PERIOD=10")
        self.assertEqual((list(report["counts"]), report["reductions"]), (["progress"], ["tick-skipping"]))

    def test_a_checkpoint_holds_both_searches(self) -> None:
        arguments = ["check", CASES / "time-off-grid-trap.proto", "-D", "PERIOD=10", "--reduce", "always"]
        first = self.run_json(1, *arguments, "--checkpoint", "search.checkpoint")
        second = self.run_cli(1, *arguments, "--checkpoint", "search.checkpoint", "--json")
        self.assertEqual(second.stderr, "")
        self.assertEqual(json.loads(second.stdout)["violations"], first["violations"])
        self.assertEqual(json.loads(second.stdout)["resumed_states"], first["states"])


class TimeCommands(CliTest):
    def test_replay_takes_the_saved_ticks_unless_a_step_is_urgent(self) -> None:
        spec = self.write_file(LATE_REPLY_SPEC)
        report = self.run_json(1, "check", spec)
        trace = self.write_file(json.dumps(report), "trace.json")
        replayed = self.run_json(1, "replay", spec, trace)
        self.assertEqual(replayed["violations"][0]["trace"], report["violations"][0]["trace"])
        for constant, error in (("TIMEOUT=9", "cannot do `timeout reply`"), ("TIMEOUT=1", "urgent after 100 of its")):
            self.assert_contains(self.run_cli(2, "replay", spec, trace, "-D", constant).stderr, error)

    def test_simulator_takes_many_ticks_at_once(self) -> None:
        spec = self.write_file(LATE_REPLY_SPEC)
        text = self.run_cli(0, "simulate", spec, stdin="tick\n1\ntick\ntick 1000\nsave run.json\n").stdout
        self.assertEqual(re.findall(r"step \d+: (\d+) ticks pass", text), ["300", "100"])
        self.assert_contains(text, "no tick is possible here", "reply due in 100 ticks", "ping (age 400)")
        saved = json.loads((self.directory / "run.json").read_text(encoding="utf-8"))
        self.assertEqual(get_ticks(saved), [(400, 400)])

    def test_random_walks_reach_distant_timeouts(self) -> None:
        report = self.run_json(1, "simulate", self.write_file(LATE_REPLY_SPEC), "--random", "-D", "UNIT=1000000")
        self.assertEqual(get_ticks(report["violations"][0])[-1][1], 5_000_000)

    def test_graph_has_every_tick(self) -> None:
        spec = CASES / "time-stopped-timer-deadlock.proto"
        graph = json.loads(self.run_cli(0, "graph", spec, "--format", "json").stdout)
        self.assertEqual(graph["legend"], "[A(t)]")
        self.assertEqual([state["label"] for state in graph["states"]], ["[1(2)]", "[1(1)]", "[1(0)]", "[2(-)]"])
        self.assertEqual([step["action"] for step in graph["steps"]], ["tick", "tick", "timeout t"])
