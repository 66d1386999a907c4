"""The reports and the replay of temporal properties."""

import json

from tests.cli.harness import ROOT, CliTest

LOCK = """protocol Lock
type Id = symmetric 2
message request, grant, release
channel Client -> Server: request, release with capacity 2
channel Server -> Client: grant with capacity 1
entity Client[Id] {
  final state Idle { may !request -> Waiting }
  state Waiting { ?grant -> Holding }
  state Holding { !release -> Idle }
}
entity Server {
  final state Free { ?request from Client[c] -> Taken { !grant to Client[c] } }
  state Taken { ?release -> Free  defer request }
}
temporal Served for c in Id: Client[c] is Waiting leadsto Client[c] is Holding
"""

ONCE = """protocol Once
event ping
entity A { state 1 { @ping -> 2 }  final state 2 { may tau -> 3 }  final state 3 }
"""

LOSSY = """protocol Lossy
message data
channel A -> B: data with capacity 1, lossy
entity A { final state Sending { !data {} } }
entity B { final state Waiting { ?data -> Done }  final state Done { ignore data } }
temporal Arrives: eventually B is Done
"""


class LassoTest(CliTest):
    def get_violation(self, text):
        (violation,) = self.run_json(1, "check", self.write_file(text), "--only", "temporal")["violations"]
        return violation

    def get_formula_labels(self, formula):
        text = f"{ONCE}temporal T: {formula}\n"
        reason = self.get_violation(text)["reasons"][0]
        line = text.splitlines()[-1]
        labels = [reason | {"message": reason["label"]}, *reason.get("related", [])]
        return [(line[label["column"] - 1:label["end_column"] - 1], label["message"]) for label in labels]

    def test_starvation_points_at_the_transition_and_its_advice_works(self):
        violation = self.get_violation(LOCK)
        self.assertEqual(violation["line"], 15)
        self.assertEqual(violation["reasons"][0]["related"][0]["message"], "never true from then on")
        starvation = violation["reasons"][1]
        self.assertEqual(starvation["line"], 12)
        self.assertRegex(starvation["message"], r"`Server` never takes `\?request` from `Client\[Id#\d\]`")
        advice = starvation["help"][0].split("`")[1]
        self.assertEqual(advice, "fairness strong for Server")
        report = self.run_json(0, "check", self.write_file(LOCK + advice))
        fairness = [item["message"].split(":")[0] for item in report["assumptions"] if item["kind"] == "fairness"]
        self.assertEqual(fairness, ["weak fairness for `Client`", "strong fairness for `Server`"])
        self.assertEqual(report["properties"][0]["result"], "holds")

    def test_unfair_medium_is_explained(self):
        self.assertIn("fair media", self.run_cli(0, "check", self.write_file(LOSSY)).stdout)
        reasons = self.get_violation(LOSSY + "fairness none for B")["reasons"]
        self.assertIn("`fairness weak for B`", reasons[1]["help"][0])

    def test_failing_subformulas(self):
        expected_labels = {
            "always eventually @ping": [("@ping", "false after step 1, and for ever after")],
            "eventually A is 3": [("A is 3", "never true")],
            "always not @ping": [("@ping", "true in step 1")],
            "A is 1 until A is 3": [("A is 1", "false after step 1"), ("A is 3", "not yet true by then")],
            "@ping leadsto A is 3": [("@ping", "true in step 1"), ("A is 3", "never true from then on")],
            "eventually A is 2 and eventually A is 3": [("A is 3", "never true")],
        }
        for formula, expected in expected_labels.items():
            with self.subTest(formula):
                self.assertEqual(self.get_formula_labels(formula), expected)

    def test_run_that_stays_has_an_empty_cycle(self):
        violation = self.get_violation(ONCE + "temporal T: eventually A is 3")
        self.assertEqual((len(violation["trace"]), violation["cycle"]), (1, []))
        self.assertIn("`may`", violation["reasons"][-1]["message"])

    def test_every_report_form_has_the_cycle(self):
        specification = self.write_file(LOCK)
        for option in ("--svg", "--mermaid", "--html"):
            self.assertIn("can repeat for ever", self.run_cli(1, "check", specification, option, "-").stdout)
        sarif = json.loads(self.run_cli(1, "check", specification, "--sarif", "-").stdout)
        self.assertIn("fairness strong for Server", json.dumps(sarif["runs"][0]["results"][0]))

    def test_replay_checks_the_formula_the_fairness_and_the_cycle(self):
        specification = self.write_file(LOCK)
        report = self.run_json(1, "check", specification)
        trace = self.write_file(json.dumps(report), "trace.json")
        replayed = self.run_json(1, "replay", specification, trace)
        self.assertEqual(replayed["violations"][0]["cycle"], report["violations"][0]["cycle"])
        self.assertEqual(replayed["properties"][0]["result"], "violated")

        self.write_file(LOCK.replace("Client[c] is Holding\n", "Server is Free\n"))
        self.assertEqual(self.run_json(0, "replay", specification, trace)["diagnostics"], [])

        self.write_file(LOCK + "fairness strong for Server")
        (warning,) = self.run_json(0, "replay", specification, trace)["diagnostics"]
        self.assertEqual((warning["code"], warning["line"]), ("unfair-run", 12))

        self.write_file(LOCK)
        del report["violations"][0]["cycle"][-1]
        self.write_file(json.dumps(report), "trace.json")
        self.assertIn("trace-diverges", self.run_cli(2, "replay", specification, trace).stderr)

    def test_replay_rejects_staying_where_a_regular_step_is_enabled(self):
        text = ONCE + "temporal T: eventually A is 3\nfairness none"
        report = self.run_json(1, "check", self.write_file(text))
        trace = self.write_file(json.dumps(report), "trace.json")
        self.run_cli(1, "replay", "spec.proto", trace)
        self.assertIn("unfair-run", self.run_cli(0, "replay", self.write_file(text.replace("may ", "")), trace).stderr)

    def test_antecedent_that_is_never_true_gets_a_warning(self):
        properties = "temporal T: (A is 1 and A is 2) leadsto A is 3\ntemporal U: A is 1 leadsto A is 2"
        diagnostics = self.run_json(0, "check", self.write_file(ONCE + properties))["diagnostics"]
        self.assertEqual([(item["code"], item["line"]) for item in diagnostics], [("vacuous-property", 4)])

    def test_library_templates(self):
        specification = ROOT / "tests/stdlib/liveness.proto"
        for is_fair, status, expected in (("true", 0, "holds"), ("false", 1, "violated")):
            report = self.run_json(status, "check", specification, "--all", "-D", f"TAKES_TURNS={is_fair}")
            self.assertEqual([item["result"] for item in report["properties"]], [expected] * 4)
