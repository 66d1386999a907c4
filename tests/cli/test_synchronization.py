"""Rendezvous, initial values, constraints and nondeterministic services in every command and report form."""

import json

from tests.cli.harness import CASES, CliTest

INITIAL_CHOICE = CASES / "initial-choice-violation.proto"

RENDEZVOUS_SPEC = """protocol Handover
message offer(value: 0..1), note
event sent, taken
channel A -> B: offer with capacity 0
channel B -> A: note with capacity 1
entity A { state 1 { !offer(1) -> 2 { @sent } }  state 2 { ?note -> 3 { assert self is 3 } }  final state 3 }
entity B {
  final state Run {
    ?offer(_) { @taken }
    for n in 0..1: ?offer(v) when v == n { @taken  !note }
  }
}
"""

# 4,096 initial states, which is more than one batch.
WIDE_SPEC = """protocol Wide
const LIMIT = 99
entity Counter[0..3] {
  var count: 0..9 in 0..7
  final state Run { tau when count < 9 { count = count + 1 } }
}
invariant Below: Counter[0].count + Counter[1].count + Counter[2].count + Counter[3].count < LIMIT
"""


class InitialValues(CliTest):
    def test_every_report_form_names_the_initial_values(self) -> None:
        files = ["--html", "r.html", "--svg", "r.svg", "--mermaid", "r.mmd", "--sarif", "r.sarif"]
        text = self.run_cli(1, "check", INITIAL_CHOICE, *files, COLUMNS="200").stdout
        self.assert_contains(text, "starts with Source[1].number = 2, Sink.limit = 1", "from 4 initial states")
        for name in files[1::2]:
            self.assert_contains((self.directory / name).read_text(), "starts with Source", ".number = 2, Sink.limit")

    def test_replay_starts_from_the_saved_values(self) -> None:
        report = self.run_json(1, "check", INITIAL_CHOICE)
        violation = report["violations"][0]
        self.assertEqual(violation["initial"], {"Source[1].number": "2", "Sink.limit": "1"})
        for limit, status in (("1", 1), ("3", 0), ("2", 2)):
            violation["initial"]["Sink.limit"] = limit
            self.run_cli(status, "replay", INITIAL_CHOICE, self.write_file(json.dumps(report), "trace.json"))

    def test_replay_finds_an_initial_state_for_a_trace_without_values(self) -> None:
        trace = self.write_file('{"trace": [{"actor": "Source[1]", "action": "!value(2)"}]}', "trace.json")
        self.assert_contains(self.run_cli(0, "replay", INITIAL_CHOICE, trace).stdout, "number = 2")

    def test_the_simulator_chooses_and_saves_values(self) -> None:
        commands = "initial Sink.limit = 2\ni limit = 3\ni Sink.limit = 3\ni Source[1].number=2\nsave t.json\n"
        self.assert_contains(
            self.run_cli(0, "simulate", INITIAL_CHOICE, stdin=commands).stdout,
            "There are 4 initial states",
            "no initial state has `Sink.limit = 2`",
            "`limit` is no variable with several initial values",
        )
        saved = json.loads((self.directory / "t.json").read_text())
        self.assertEqual(saved["initial"], {"Source[1].number": "2", "Sink.limit": "3"})

    def test_random_walks_start_from_every_initial_state(self) -> None:
        report = self.run_json(1, "simulate", INITIAL_CHOICE, "--random")
        self.assertEqual(report["violations"][0]["initial"], {"Source[1].number": "2", "Sink.limit": "1"})

    def test_the_graph_marks_every_initial_state(self) -> None:
        def export_graph(file_format):
            return self.run_cli(0, "graph", INITIAL_CHOICE, "--format", file_format).stdout

        self.assertEqual(json.loads(export_graph("json"))["initial_states"], [0, 1, 2, 3])
        self.assertEqual(export_graph("dot").count("penwidth"), 4)
        lines = export_graph("aut").splitlines()
        self.assertEqual(lines[0], "des (0, 11, 12)")
        self.assertEqual(len(lines), 12)
        self.assertEqual(sum(line.startswith('(0, "initial Source[1].number = ') for line in lines), 4)

    def test_a_checkpoint_resumes_a_search_with_many_initial_states(self) -> None:
        arguments = ["check", self.write_file(WIDE_SPEC), "--no-reduce", "--checkpoint", "saved"]
        first, second = (self.run_json(1, *arguments, "-D", "LIMIT=36") for _ in range(2))
        self.assertEqual((first["states"], second["resumed_states"]), (10_000, 10_000))
        self.assertEqual(first["violations"], second["violations"])

    def test_a_shortest_trace_starts_from_the_nearest_initial_state(self) -> None:
        violation = self.run_json(1, "check", self.write_file(WIDE_SPEC), "-D", "LIMIT=29")["violations"][0]
        self.assertEqual((set(violation["initial"].values()), len(violation["trace"])), ({"7"}, 1))

    def test_errors(self) -> None:
        for code, declarations in (
            ("too-many-initial-states", "entity A[1..7] { var x: 0..9 in 0..9  final state 1 }"),
            ("no-initial-state", "entity A { var x: 0..9 in 0..4  final state 1 }  constraint Large: A.x > 4"),
        ):
            report = self.run_json(2, "check", self.write_file("protocol P " + declarations))
            self.assertIn(code, [diagnostic["code"] for diagnostic in report["diagnostics"]])


class Constraints(CliTest):
    def test_only_a_global_constraint_restricts_reductions(self) -> None:
        for condition, is_global in (
            ("forall i in 0..3: Counter[i].count < 3", False),
            ("Counter[0].count + Counter[1].count < 3", True),
        ):
            spec = self.write_file(WIDE_SPEC + "constraint Small: " + condition)
            report = self.run_json(0, "check", spec, "--reduce", "always")
            self.assertEqual("partial-order" in report["reductions"], not is_global)
            self.assertEqual(len(report["restrictions"]), int(is_global))

    def test_the_report_points_at_the_constraint(self) -> None:
        text = self.run_cli(3, "check", CASES / "constraint-undecided.proto", COLUMNS="200").stdout
        self.assert_contains(text, "step 3 breaks this constraint", "runs beyond this constraint")


class Rendezvous(CliTest):
    def test_a_trace_names_and_replays_the_receiver(self) -> None:
        spec = self.write_file(RENDEZVOUS_SPEC)
        report = self.run_json(1, "check", spec, "--only", "assertion")
        trace = report["violations"][0]["trace"]
        self.assertEqual(trace[0]["receiver"], {"actor": "B", "line": 10, "column": 20, "for": "n = 1"})
        replayed = self.run_json(1, "replay", spec, self.write_file(json.dumps(report), "trace.json"))
        self.assertEqual(replayed["violations"][0]["trace"], trace)

    def test_each_event_belongs_to_its_instance(self) -> None:
        spec = self.write_file(RENDEZVOUS_SPEC)
        self.run_cli(1, "check", spec, "--only", "assertion", "--mermaid", "r.mmd")
        self.assert_contains(
            (self.directory / "r.mmd").read_text(),
            "p0->>p1: 1. ?offer(1)",
            "Note over p0: 1. @sent",
            "Note over p1: 1. @taken",
            "p1->>p0: 2. ?note",
        )
        self.assert_contains(
            self.run_cli(0, "simulate", spec).stdout,
            "A: !offer(1) to B, @sent → 2 (B for n = 1); B: ?offer(1) from A, @taken, !note to A",
        )

    def test_a_waiting_send_is_explained(self) -> None:
        for name, phrase in (
            ("both-send", "`B` does not accept `hello` in state `1`"),
            ("not-with-itself", "an instance cannot meet itself"),
            ("block-waits", "no room for `note`: the queue B -> C is full"),
            ("optional-receiver", "nothing may count on a `may` step"),
        ):
            self.assert_contains(self.run_cli(1, "check", CASES / f"rendezvous-{name}.proto").stdout, phrase)

    def test_the_transitions_of_the_receiver_count_as_taken(self) -> None:
        self.assertEqual(self.run_json(0, "check", CASES / "rendezvous-each-acceptor.proto")["diagnostics"], [])


class NondeterministicServices(CliTest):
    def test_a_refusal_lists_the_configurations(self) -> None:
        report = self.run_json(1, "check", CASES / "service-may-deliver.proto", "-D", "DUPLICATE=true")
        self.assertEqual(
            [reason["message"] for reason in report["violations"][0]["reasons"]],
            [
                "no configuration that the service `Unreliable` can be in allows `@get(0)`",
                "`Unreliable` could be in state Empty with held = 0",
            ],
        )

    def test_a_state_shows_every_configuration(self) -> None:
        spec = CASES / "service-may-deliver.proto"
        self.assert_contains(
            self.run_cli(0, "simulate", spec, stdin="2\n").stdout,
            "Unreliable → Empty or Full (2 configurations)",
            "in state Empty with held = 0",
            "or in state Full with held = 1",
        )
        self.assert_contains(self.run_cli(0, "graph", spec, "--format", "json").stdout, "{Empty(0), Full(1)}")

    def test_coverage_is_that_of_the_search(self) -> None:
        spec = self.write_file("""protocol P
event put(item: 0..1)
entity A { state 1 { @put(0) -> 2 }  final state 2 }
nondeterministic service S {
  final state Start { tau -> Ready }
  state Ready { @put(0) -> Zero  @put(1) -> One }
  final state Zero
  final state One
}""")
        diagnostics = self.run_json(0, "check", spec)["diagnostics"]
        self.assertEqual(sorted(diagnostic["line"] for diagnostic in diagnostics), [6, 8])

    def test_a_symmetric_type_that_it_reads_is_not_permuted(self) -> None:
        report = self.run_json(0, "check", CASES / "nondeterministic-symmetric.proto", "--reduce", "always")
        self.assertNotIn("symmetry", report["reductions"])
        self.assert_contains(report["restrictions"][0], "`Id`", "`Visitors`")

    def test_errors(self) -> None:
        for code, members in (
            ("too-large-service", "final state 1 { @put(v) when v > 0 {} }"),
            ("too-large-service", "var n: 0..999999  final state 1 { @put(_) { n = (n + 1) % 1000000 } }"),
            ("service-fails", "var n: 0..3  final state 1 { @put(_) {}  tau { n = n + 1 } }"),
        ):
            spec = self.write_file(f"""protocol P
event put(item: 0..65535)
entity A {{ final state 1 {{ may @put(1) {{}} }} }}
nondeterministic service S {{ {members} }}""")
            self.assertIn(code, [diagnostic["code"] for diagnostic in self.run_json(2, "check", spec)["diagnostics"]])
