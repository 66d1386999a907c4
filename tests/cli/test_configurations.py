import json

from tests.cli.harness import CliTest

SPECIFICATION = """protocol Counter
const LAST = 0
const LIMIT = 2
assert LAST > 0
entity A { var n: 0..LAST  final state Run { may tau when n < LAST { n += 1 } } }
invariant Small: A.n <= LIMIT
invariant Tiny: A.n <= 4
configuration Safe { LAST = 2 }
configuration Unsafe { LAST = 5, LIMIT = LAST - 3 } expect violated "Tiny"
"""


class Configurations(CliTest):
    def test_each_configuration_is_compared_with_its_expectation(self) -> None:
        self.assertEqual(
            self.run_cli(0, "test", self.write_file(SPECIFICATION)).stdout,
            "pass Safe: verified\npass Unsafe: violated (invariant, Small, Tiny)\n",
        )
        self.assertEqual(
            self.run_cli(1, "test", self.write_file(SPECIFICATION), "-D", "LIMIT=1", "--configuration", "Safe").stdout,
            "FAIL Safe: violated (invariant, Small), expected verified\n",
        )
        other_check = self.write_file(SPECIFICATION.replace('"Tiny"', '"deadlock"'))
        self.assertIn("expected violated (deadlock)", self.run_cli(1, "test", other_check).stdout)

    def test_check_uses_the_constants_of_a_configuration(self) -> None:
        spec = self.write_file(SPECIFICATION)
        report = json.loads(self.run_cli(0, "check", spec, "--configuration", "Safe", "--json").stdout)
        self.assertEqual(report["states"], 3)
        errors = self.run_cli(2, "check", spec, "-D", "LAST=1", "--configuration", "Huge").stderr
        self.assertIn("no configuration `Huge`", errors)
