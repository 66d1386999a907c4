import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";

import { TestClient, listExamples, getPosition } from "./client";

/** Each prefix gets a completion request, and one of these requests in rotation. */
const methods = [
  ...["hover", "signatureHelp", "definition", "documentHighlight", "implementation", "references"],
  ...["documentSymbol", "semanticTokens/full", "formatting", "codeAction"],
];

test("prefixes of every example get diagnostics and responses", { concurrency: 2 }, async (outer) => {
  assert.ok(listExamples().length > 0);
  const tests = listExamples().map((file) =>
    outer.test(basename(file), async (context) => {
      const client = await TestClient.start(context);
      const characters = [...readFileSync(file, "utf8")];
      const stride = 3;
      for (let index = 0; stride * (index - 1) < characters.length; ++index) {
        const prefix = characters.slice(0, stride * index).join("");
        const position = getPosition(prefix, prefix.length);
        const range = { start: getPosition(prefix, 0), end: position };
        const [, completions] = await Promise.all([
          client.setText(file, prefix),
          client.sendRequest("completion", file, { position }),
          client.sendRequest(methods[index % methods.length] ?? "", file, { position, range }),
        ]);
        assert.ok(Array.isArray(completions));
        assert.equal(client.diagnosticsByUri.get(client.getUri(file))?.version, index + 1);
      }
      assert.deepEqual(
        (await client.getDiagnostics(file)).filter((item) => item.severity === 1),
        [],
      );
      assert.deepEqual(client.log, []);
    }),
  );
  await Promise.all(tests);
});
