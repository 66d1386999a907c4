import assert from "node:assert/strict";
import { test } from "node:test";
import type * as lsp from "vscode-languageserver-protocol";

import { applyEdits, TestClient, getPosition, getTextInRange } from "./client";

/** Returns a specification with `clause` in the sender's first state and `declaration` at the end. */
function createSpecification(clause: string, declaration = ""): string {
  return `protocol P
const K = 2
record Pair { left: bool, right: bool }
/// A frame.
message data(bit: 0..1, value: bool), ack, other
event put
fault crash
channel Sender -> Receiver: data
channel Receiver -> Sender: ack
channel Receiver -> Third: other
channel Third -> Sender: data
entity Sender {
  var pairs: seq<Pair, K>
  state Idle {
    ${clause}
    ?ack -> Busy
  }
  state Busy { ?data(_, _) -> Idle }
}
entity Receiver {
  var seen: bool
  state Wait { ?data(b, _) when b == 0 { !ack } }
  state Deaf { ignore data }
}
entity Third { state Only { ?other { !data(0, true) } } }
${declaration}`;
}

async function getCompletionLabels(client: TestClient, markedText: string, parameters = {}): Promise<string[]> {
  return (await client.sendRequestAtMarker<lsp.CompletionItem[]>("completion", markedText, parameters))
    .map((item) => item.label)
    .sort();
}

test("completion returns only the names that are valid in the context", async (context) => {
  const client = await TestClient.start(context);
  for (const [markedText, expected] of [
    [createSpecification("!|"), "data"],
    [createSpecification("!da|"), "data"],
    [createSpecification("tau { !| }"), "data"],
    [createSpecification("?|"), "ack data"],
    [createSpecification("ignore ack, |"), "ack data"],
    [createSpecification("tau -> |"), "Busy Idle"],
    [createSpecification("tau = = -> |"), "Busy Idle"],
    [createSpecification("tau { goto B|"), "Busy Idle"],
    [createSpecification("@|"), "put"],
    [createSpecification("fault |"), "crash"],
    [createSpecification("!data(0, true) to |"), "Receiver"],
    [createSpecification("?data(_, _) from |"), "Third"],
    [createSpecification("tau when pairs[K - 1].|"), "left right"],
    [createSpecification("tau { pairs[0].| }"), "left right"],
    [createSpecification("tau { pairs[0] = Pair(|"), "left: right:"],
    [createSpecification("// !|"), ""],
    [createSpecification("?|").replace(/(?<=\|)[^]*/, ""), "ack data"],
    [createSpecification("", "invariant I: Receiver.|"), "seen"],
    [createSpecification("", "invariant I: Receiver is |"), "Deaf Wait"],
    [createSpecification("", "invariant I: queued(|"), "ack data other"],
    [createSpecification("", "channel Sender -> |"), "Receiver Sender Third"],
    [createSpecification("", "channel Sender -> Third: ack, |"), "ack data other"],
    [createSpecification("", "template T(const n) {} medium M = lossy use X = |"), "T"],
    [createSpecification("", "const |"), ""],
    [createSpecification("", "temporal T: eventually @|"), "put"],
    [createSpecification("", "fairness |"), "none strong weak"],
    [createSpecification("", "entity E { timer hold  state 1 { tau { start | } } }"), "hold"],
    [createSpecification("", "enum U { Get(key: bool), Nop } fun f(u: U): bool = u is |"), "Get Nop"],
    [createSpecification("", "enum U { Get(key: bool), Nop } fun f(u: U): bool = u.|"), "key"],
    [createSpecification("", "template T(const n) { const C = n } use X = T(1) const D = X.|"), "C"],
  ] as const) {
    assert.equal((await getCompletionLabels(client, markedText)).join(" "), expected, /.*\|/.exec(markedText)?.[0]);
  }
});

test("completion respects scopes", async (context) => {
  const client = await TestClient.start(context);
  for (const [markedText, expected, excluded] of [
    [createSpecification("?data(x, _) when |"), "x pairs K size", "seen b data Idle"],
    [createSpecification("tau { let y = 1  assert | \n let z = 2 }"), "y", "z"],
    [createSpecification("tau { | }"), "pairs goto", "K state"],
    [createSpecification("|"), "timeout ignore", "pairs var"],
    [createSpecification("").replace("var seen", "sta|\n  var seen"), "state var", "timeout entity"],
    [createSpecification("").replace("seen: bool", "seen: |"), "Pair bool", "pairs true"],
    [createSpecification("", "medium Radio = lossy channel Third -> Third: ack with |"), "Radio lossy", "ack"],
    [createSpecification("", "template T() { | }"), "service", "var"],
    [createSpecification("", "|"), "entity use", "state"],
    ["protocol P import std.|", "media", "std"],
  ] as const) {
    const actual = await getCompletionLabels(client, markedText);
    const filterPresent = (words: string): string =>
      words
        .split(" ")
        .filter((item) => actual.includes(item))
        .join(" ");
    assert.deepEqual([filterPresent(expected), filterPresent(excluded)], [expected, ""], /.*\|/.exec(markedText)?.[0]);
  }
  const triggerContext = { context: { triggerKind: 2, triggerCharacter: ">" } };
  assert.deepEqual(await getCompletionLabels(client, createSpecification("tau when K >|"), triggerContext), []);
});

test("hover returns types, values and documentation despite a syntax error", async (context) => {
  const client = await TestClient.start(context);
  const getHoverText = async (clause: string): Promise<string> =>
    (
      (await client.sendRequestAtMarker<lsp.Hover>("hover", createSpecification(clause, "entity {")))
        .contents as lsp.MarkupContent
    ).value;
  assert.match(
    await getHoverText("!da|ta(0, "),
    /message data\(bit: 0\.\.1, value: bool\)[^]*A frame\.[^]*Sender -> Receiver/,
  );
  assert.match(await getHoverText("tau when |K > 0"), /const K: int = 2/);
  assert.match(await getHoverText("?data(v, _) when v| == 0"), /v: 0\.\.1/);
  assert.match(await getHoverText("tau when si|ze(pairs) > 0"), /size\(collection\)/);
});

test("signature help returns the active parameter", async (context) => {
  const client = await TestClient.start(context);
  for (const [markedText, label, parameter] of [
    [createSpecification("!data(|"), "data(bit: 0..1, value: bool)", 0],
    [createSpecification("!data(min(0, 1), |)"), "data(bit: 0..1, value: bool)", 1],
    [createSpecification("tau when max(size({1, 2}), (1 + |"), "max(first, second)", 1],
    [createSpecification("", "template T(const n, type U) {} use T(1, |"), "T(const n, type U)", 1],
  ] as const) {
    const help = await client.sendRequestAtMarker<lsp.SignatureHelp>("signatureHelp", markedText);
    assert.deepEqual([help.signatures[0]?.label, help.activeParameter], [label, parameter]);
  }
  assert.equal(await client.sendRequestAtMarker("signatureHelp", createSpecification("!data(0, true) |")), null);
});

test("go to implementation links a send and its receptions in both directions", async (context) => {
  const client = await TestClient.start(context);
  const getTargetStates = async (markedText: string): Promise<unknown[]> =>
    (await client.sendRequestAtMarker<lsp.Location[]>("implementation", markedText)).map(
      ({ range }) => /state (\w+)/.exec(markedText.split("\n")[range.start.line] ?? "")?.[1],
    );
  assert.deepEqual(await getTargetStates(createSpecification("|!data(0, true) -> Busy")), ["Wait", "Deaf"]);
  assert.deepEqual(
    await getTargetStates(createSpecification("!data(0, true) -> Busy").replace("?data(_", "?da|ta(_")),
    ["Only"],
  );
});

test("definition, references and rename reach files that are not open", async (context) => {
  const client = await TestClient.start(context);
  const library = "const N = 1";
  const sibling = 'protocol Q import "lib.proto" /* N */ const M = N + N';
  const markedText = 'protocol P import "lib.proto" assert |N > 0';
  client.writeFile("lib.proto", library);
  client.writeFile("b.proto", sibling);
  client.writeFile("unrelated.proto", "protocol R /* import */ const N = 1");
  assert.equal(
    (await client.sendRequestAtMarker<lsp.Location>("definition", markedText)).uri,
    client.getUri("lib.proto"),
  );
  const imported = await client.sendRequestAtMarker<lsp.Location>("definition", 'protocol P import "li|b.proto"');
  assert.equal(imported.uri, client.getUri("lib.proto"));
  for (const [includeDeclaration, count] of [
    [true, 4],
    [false, 3],
  ] as const) {
    assert.equal(
      (await client.sendRequestAtMarker<unknown[]>("references", markedText, { context: { includeDeclaration } }))
        .length,
      count,
    );
  }
  const { changes = {} } = await client.sendRequestAtMarker<lsp.WorkspaceEdit>("rename", markedText, {
    newName: "Größe",
  });
  assert.equal(Object.keys(changes).length, 3);
  assert.equal(applyEdits(library, changes[client.getUri("lib.proto")]), "const Größe = 1");
  assert.equal(applyEdits(sibling, changes[client.getUri("b.proto")]), sibling.replace("N + N", "Größe + Größe"));
});

test("rename edits templates and their instantiations", async (context) => {
  const client = await TestClient.start(context);
  const text = `protocol P event a, b
template T(event e) { service T { final state S { @e -> S } } }
use X = T(a) use Y = T(b) invariant I: X is S and Y is S`;
  for (const name of ["a", "e", "S", "X", "T"]) {
    const word = new RegExp(`\\b${name}\\b`, "g");
    for (const { index = 0 } of text.matchAll(word)) {
      const markedText = `${text.slice(0, index)}|${text.slice(index)}`;
      const { changes } = await client.sendRequestAtMarker<lsp.WorkspaceEdit>("rename", markedText, { newName: "z" });
      assert.equal(applyEdits(text, changes?.[client.getUri("a.proto")]), text.replace(word, "z"));
    }
  }
});

test("rename rejects a name that causes an error or changes a binding", async (context) => {
  const client = await TestClient.start(context);
  for (const [clause, newName, message] of [
    ["tau -> Bu|sy", "Idle", /declared twice/],
    ["tau -> Bu|sy", "state", /cannot be the name/],
    ["tau when |K > 0", "a b", /cannot be the name/],
    ["?data(|x, _) when x < 2 -> Busy", "K", /would change what/],
    ["ignore corr|upt", "garbled", /built in/],
    ["fault cr|ash -> Busy", "loss", /built-in/],
  ] as const) {
    await assert.rejects(client.sendRequestAtMarker("rename", createSpecification(clause), { newName }), { message });
  }
});

test("the outline nests members", async (context) => {
  const capabilities = { textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } } };
  const client = await TestClient.start(context, { enabled: false }, capabilities);
  await client.setText("a.proto", createSpecification("!"));
  const outline = await client.sendRequest<lsp.DocumentSymbol[]>("documentSymbol", "a.proto");
  assert.equal(outline.map((item) => item.name).join(" "), "K Pair data ack other put crash Sender Receiver Third");
  assert.equal(outline[7]?.children?.map((item) => item.name).join(" "), "pairs Idle Busy");
});

test("semantic tokens classify names by symbol kind", async (context) => {
  const client = new TestClient(context);
  const { capabilities } = await client.initialize({ enabled: false }, {});
  await client.setText("a.proto", "protocol P message é\nchannel A -> A: é entity A {");
  const { data } = await client.sendRequest<lsp.SemanticTokens>("semanticTokens/full", "a.proto");
  const [method, entity] = ["method", "class"].map((name) =>
    capabilities.semanticTokensProvider?.legend.tokenTypes.indexOf(name),
  );
  assert.deepEqual(
    data,
    [
      [0, 19, 1, method, 1],
      [1, 8, 1, entity, 0],
      [0, 5, 1, entity, 0],
      [0, 3, 1, method, 0],
      [0, 9, 1, entity, 1],
    ].flat(),
  );
});

test("formatting changes only the lines that need it, and keeps CRLF", async (context) => {
  const client = await TestClient.start(context);
  const text = "protocol P\r\n\r\nconst  A=1\r\nconst B = 2\r\n";
  await client.setText("a.proto", text);
  const edits = await client.sendRequest<lsp.TextEdit[]>("formatting", "a.proto");
  assert.deepEqual(
    edits.map((item) => [getTextInRange(text, item.range), item.newText]),
    [["const  A=1\r\n", "const A = 1\r\n"]],
  );
  await client.setText("a.proto", "const  A =");
  assert.equal(await client.sendRequest("formatting", "a.proto"), null);
});

test("applying a quick fix removes its error", async (context) => {
  const codeAction = { codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix"] } } };
  const client = await TestClient.start(context, { enabled: false }, { textDocument: { codeAction } });
  for (const [clause, title] of [
    ["tau -> Bussy", "Change `Bussy` to `Busy`"],
    ["tau -> Elsewhere", "Declare `state Elsewhere`"],
    ["@deliver -> Busy", "Declare `event deliver`"],
    ["tau when K > 0 && true -> Busy", "Change `&&` to `and`"],
  ] as const) {
    const text = createSpecification(clause);
    await client.setText("a.proto", text);
    const diagnostics = await client.getDiagnostics("a.proto");
    const range = { start: getPosition(text, 0), end: getPosition(text, text.length) };
    const [action] = await client.sendRequest<lsp.CodeAction[]>("codeAction", "a.proto", {
      range,
      context: { diagnostics },
    });
    assert.equal(action?.title, title);
    assert.deepEqual(action.diagnostics, diagnostics);
    await client.setText("a.proto", applyEdits(text, action.edit?.changes?.[client.getUri("a.proto")]));
    assert.deepEqual(
      (await client.getDiagnostics("a.proto")).filter((item) => item.severity === 1),
      [],
    );
  }
});

test("a client without code action literals gets a quick fix as a command", async (context) => {
  const client = new TestClient(context);
  const { capabilities } = await client.initialize({ enabled: false }, { workspace: { applyEdit: true } });
  assert.equal(capabilities.codeActionProvider, true);
  const editRequest = new Promise<lsp.ApplyWorkspaceEditParams>((resolve) => {
    client.connection.onRequest("workspace/applyEdit", resolve);
  });
  const text = createSpecification("tau -> Bussy");
  await client.setText("a.proto", text);
  const range = { start: getPosition(text, 0), end: getPosition(text, text.length) };
  const [command] = await client.sendRequest<lsp.Command[]>("codeAction", "a.proto", {
    range,
    context: { diagnostics: [] },
  });
  assert.equal(command?.title, "Change `Bussy` to `Busy`");
  assert.deepEqual(capabilities.executeCommandProvider?.commands, [command.command]);
  await client.connection.sendRequest("workspace/executeCommand", command);
  const { changes } = (await editRequest).edit;
  assert.equal(applyEdits(text, changes?.[client.getUri("a.proto")]), createSpecification("tau -> Busy"));

  await client.setText("a.proto", `\n${text}`);
  await assert.rejects(client.connection.sendRequest("workspace/executeCommand", command), /has changed/);
});
