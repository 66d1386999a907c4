import json

from tests.cli.harness import CASES, PROTOCOLS, CliTest


class EveryTrace(CliTest):
    def test_every_violation_of_the_cases_and_protocols_replays(self) -> None:
        replayed_kinds = set()
        for spec in sorted([*CASES.glob("*.proto"), *PROTOCOLS.glob("*.proto")]):
            lines = spec.read_text(encoding="utf-8").splitlines()
            for expected in (
                json.loads(line.removeprefix("// expect:")) for line in lines if line.startswith("// expect:")
            ):
                if expected["verdict"] != "violated":
                    continue
                report = self.run_json(1, "check", spec, "--all", *expected.get("args", []))
                trace = self.write_file(json.dumps(report), "trace.json")
                for number, violation in enumerate(report["violations"], 1):
                    if violation["kind"] == "reachable":
                        continue
                    with self.subTest(spec=spec.name, violation=number):
                        replayed_violations = self.run_json(1, "replay", spec, trace, "--violation", number)[
                            "violations"
                        ]
                        self.assertIn(
                            [violation[key] for key in ("kind", "line", "column", "trace")],
                            [
                                [item[key] for key in ("kind", "line", "column", "trace")]
                                for item in replayed_violations
                            ],
                        )
                        self.assertTrue(
                            violation["reasons"] or violation["kind"] in ("assertion", "runtime-error", "invariant")
                        )
                        replayed_kinds.add(violation["kind"])
        self.assertEqual(len(replayed_kinds), 14)
