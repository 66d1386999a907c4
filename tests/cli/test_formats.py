import json
from xml.etree import ElementTree

from tests.cli.harness import METACHARACTERS, METACHARACTER_SPEC, CASES, COLLISION, PROTOCOLS, ROOT, CliTest

UNUSED = """protocol Unused
const LAST = 2
entity A {
  var n: 0..3
  final state Count { tau when n < LAST { n = n + 1 }   tau when n > LAST -> Beyond }
  final state Beyond { tau -> Count }
}
invariant Small: A.n < 2
"""


class Formats(CliTest):
    def test_json_has_the_documented_fields(self) -> None:
        report = self.run_json(1, "check", COLLISION, "--all", "--no-reduce")
        self.assertEqual((report["states"], report["transitions"], report["counts"]), (13, 18, {"deadlock": 1}))
        self.assertEqual(
            [(item["from"], item["to"], item["peak"], item["cut"]) for item in report["channels"]],
            [("A", "B", 2, False), ("B", "A", 2, False)],
        )
        trace = report["violations"][0]["trace"]
        self.assertEqual(
            sorted((step["actor"], step["action"], step["line"], step["column"]) for step in trace),
            [("A", "!ma", 10, 13), ("A", "?mb", 11, 24), ("B", "!mb", 16, 24), ("B", "?ma", 18, 24)],
        )

    def test_partial_search_reports_no_peak_and_no_dead_code(self) -> None:
        self.assertNotIn("peak", self.run_json(1, "check", PROTOCOLS / "x21.proto")["channels"][0])
        spec = self.write_file(UNUSED.replace("LAST = 2", "LAST = 3").replace("0..3", "0..4"))
        self.assertEqual(self.run_json(1, "check", spec)["diagnostics"], [])

    def test_exhaustive_search_warns_of_dead_code_once(self) -> None:
        warnings = self.run_json(1, "check", self.write_file(UNUSED), "--all")["diagnostics"]
        self.assertEqual(
            [(item["code"], item["line"]) for item in warnings], [("never-entered", 6), ("never-taken", 5)]
        )

    def test_verified_report_lists_its_assumptions(self) -> None:
        text = self.run_cli(0, "check", PROTOCOLS / "tcp.proto", "-D", "WND=2", "--skip", "progress").stdout
        self.assert_contains(
            text, "verified", "WND = 2 (-D)", "loss at most 1 time", "all but progress", "peak 2 of capacity 2"
        )
        self.assertNotIn("corruption", text)
        self.assertIn("beyond this `cut`", self.run_cli(3, "check", CASES / "cut-statement.proto").stdout)

    def test_sarif_puts_a_violation_on_its_line(self) -> None:
        self.write_file(COLLISION.read_text(), "my spec#1.proto")
        run = json.loads(self.run_cli(1, "check", "my spec#1.proto", "--sarif", "-").stdout)["runs"][0]
        result = run["results"][0]
        location = result["locations"][0]["physicalLocation"]
        self.assertEqual((result["ruleId"], result["level"]), ("deadlock", "error"))
        self.assertEqual(
            (location["artifactLocation"]["uri"], location["region"]["startLine"]), ("my%20spec%231.proto", 11)
        )
        self.assertEqual(len(result["codeFlows"][0]["threadFlows"][0]["locations"]), 4)
        self.assertIn("deadlock", [rule["id"] for rule in run["tool"]["driver"]["rules"]])

    def test_sarif_escapes_links_and_placeholders(self) -> None:
        spec = self.write_file('protocol P entity A { state 1 { tau { assert self is 2, "{0} [a](1)" } } state 2 }')
        result = json.loads(self.run_cli(1, "check", spec, "--sarif", "-").stdout)["runs"][0]["results"][0]
        self.assertIn(r"{{0}} \[a\](1)", result["message"]["text"])

    def test_sarif_reports_errors_and_incomplete_searches(self) -> None:
        for status, case, level in ((2, "error-arity", "error"), (3, "bound-default", "warning")):
            self.run_cli(status, "check", CASES / f"{case}.proto", "--sarif", "out.sarif")
            self.assertEqual(
                json.loads((self.directory / "out.sarif").read_text())["runs"][0]["results"][0]["level"], level
            )

    def test_metacharacters_are_escaped(self) -> None:
        spec = self.write_file(METACHARACTER_SPEC)
        self.assertIn(METACHARACTERS, self.run_json(1, "check", spec)["violations"][0]["message"])
        chart = ElementTree.fromstring(self.run_cli(1, "check", spec, "--svg", "-").stdout)
        self.assert_contains("".join(chart.itertext()), METACHARACTERS, "!挨拶")
        mermaid = self.run_cli(1, "check", spec, "--mermaid", "-").stdout
        self.assert_contains(mermaid, "p0->>p1: 2. ?挨拶", "#60;/script#62;", "#35;35#59; #37;#37;")
        self.assertNotIn("<", mermaid)

    def test_mermaid_chart_has_only_mermaid_statements(self) -> None:
        lines = self.run_cli(1, "check", ROOT / "examples/stop-and-wait.proto", "--mermaid", "-").stdout.splitlines()
        self.assertEqual(lines[0], "sequenceDiagram")
        self.assertIn("  Note over p0", "\n".join(lines))
        for line in lines[1:]:
            self.assertRegex(line, r"^  (participant p\d+ as |Note over p\d+(,p\d+)?: |p\d+--?(>>|x|\))p\d+: )")
