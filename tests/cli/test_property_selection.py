"""`--only` and `--skip` with the names of properties."""

from tests.cli.harness import CliTest

COUNTER = """protocol Count
entity Counter {
  var n: 0..3
  final state Run { tau when n < 3 { n = n + 1 } }
}
invariant Low: Counter.n < 2
invariant Bounded: Counter.n <= 3
invariant NotThree: Counter.n != 3
reachable Top: Counter.n == 3
reachable Beyond: Counter.n > 3
progress Ends: Counter.n == 3
progress Restarts: Counter.n == 0
"""
NAMES = ["Low", "Bounded", "NotThree", "Top", "Beyond", "Ends", "Restarts"]
VIOLATED = {"Low", "NotThree", "Beyond", "Restarts"}


class PropertySelectionTest(CliTest):
    def get_results(self, status, *options):
        report = self.run_json(status, "check", self.write_file(COUNTER), *options)
        return {item["name"]: item["result"] for item in report["properties"]}

    def test_only_checks_one_property(self):
        for name in NAMES:
            with self.subTest(name):
                expected = dict.fromkeys(NAMES, "undecided") | {name: "violated" if name in VIOLATED else "holds"}
                self.assertEqual(self.get_results(int(name in VIOLATED), "--only", name, "--all"), expected)

    def test_skip_leaves_the_other_properties_of_a_kind(self):
        expected = {name: "undecided" if name in VIOLATED else "holds" for name in NAMES}
        self.assertEqual(self.get_results(0, "--skip", ",".join(VIOLATED)), expected)
        self.assertEqual(self.get_results(0, "--only", "invariant", "--skip", "Low,NotThree")["Bounded"], "holds")

    def test_replay_keeps_the_selection(self):
        specification = self.write_file(COUNTER)
        trace = self.write_file(self.run_cli(1, "check", specification, "--only", "NotThree", "--json").stdout, "t")
        violations = self.run_json(1, "replay", specification, trace)["violations"]
        self.assertEqual([violation["message"] for violation in violations], ["the invariant `NotThree` is false"])

    def test_unknown_name_lists_the_properties(self):
        self.assert_contains(self.run_cli(2, "check", self.write_file(COUNTER), "--skip", "Lo").stderr, "`Lo`", "Low")

    def test_checkpoint_belongs_to_one_selection(self):
        self.get_results(0, "--only", "Bounded", "--checkpoint", "saved")
        result = self.run_cli(2, "check", "spec.proto", "--only", "Low", "--checkpoint", "saved")
        self.assertIn("without Low", result.stderr)
