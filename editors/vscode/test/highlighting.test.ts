import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

import { listExamples, extensionRoot, projectRoot } from "./client";

const grammarFile = join(extensionRoot, "syntaxes/protoreach.tmLanguage.json");
const registry = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner,
    createOnigString,
  })),
  loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(grammarFile, "utf8"), grammarFile)),
});

/** Returns the innermost scope of the character after the `|`. */
async function getScopeAtMarker(markedText: string): Promise<string> {
  const grammar = await registry.loadGrammar("source.protoreach");
  assert.ok(grammar);
  let state = INITIAL;
  for (const line of markedText.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line.replace("|", ""), state);
    const scopes = tokens.find((item) => item.endIndex > line.indexOf("|"))?.scopes ?? [];
    if (line.includes("|")) return scopes.at(-1)?.replace(".protoreach", "") ?? "";
    state = ruleStack;
  }
  assert.fail("markedText has no `|`");
}

test("each construct has its scope", async () => {
  for (const [markedText, scope] of [
    ["entity |Señor {", "entity.name.type"],
    ["state |12 {", "entity.name.label"],
    ["|!données(1) -> A", "entity.name.function.send"],
    ["?|ack", "entity.name.function.receive"],
    ["@|put", "entity.name.tag.event"],
    ["a |!= b", "keyword.operator"],
    ["var x: Id? |var y: bool", "storage.type"],
    ["x = |42", "constant.numeric"],
    ["x|1 = 0", "source"],
    ["/// |state", "comment.line.documentation"],
    ["tau // |allow(never-taken): a reason", "keyword.other.directive"],
    ["tau // allow(never-taken): a |reason", "comment.line.double-slash"],
    ["|final defer m", "storage.modifier"],
    ["/* a\n|state */", "comment.block"],
    ['assert x, "a \\" |state"', "string.quoted.double"],
    ['"open\n|state', "storage.type"],
    ["channel A -> B: m with capacity 2,\n  |lossy", "storage.modifier"],
    ["channel A -> B: m with lossy\nconst |lossy = 1", "source"],
    ["!m |to B", "keyword.control"],
    ["x = |to and from", "source"],
    ["timeout |late 1", "keyword.control"],
    ["var |late: bool", "source"],
    ["var s: |set<Id>", "support.type"],
    ["temporal T for i in Id:\n  p |leadsto q", "keyword.operator.expression"],
    ["temporal T: always p\nconst |always = 1", "source"],
    ["fairness |strong for A", "storage.modifier"],
    ["  |timer hold = 3", "storage.type"],
    ["tau { |start hold(3) }", "keyword.control"],
    ["tau { |start = 3 }", "source"],
    ["if x { |return }", "keyword.control"],
    ["channel A -> B: m with |delay 1..2", "storage.modifier"],
    ["configuration C { N = 1 } |expect violated", "keyword.control"],
    ["!Link.|request", "entity.name.function.send"],
  ] as const) {
    assert.equal(await getScopeAtMarker(markedText), scope, markedText);
  }
});

test("every reserved word of the parser's grammar is highlighted", async () => {
  const [rules = "", names = ""] = readFileSync(join(projectRoot, "grammar/Protocol.g4"), "utf8").split(/^name\b/m);
  const reserved = rules.match(/'[a-z]+'/g)?.filter((word) => !names.includes(word)) ?? [];
  assert.ok(reserved.length > 40);
  for (const word of reserved) assert.notEqual(await getScopeAtMarker(`|${word.slice(1, -1)}`), "source", word);
});

test("no scope stays open after an example", async () => {
  for (const file of listExamples())
    assert.equal(await getScopeAtMarker(`${readFileSync(file, "utf8").replaceAll("|", "")}|x`), "source");
});
