// Drives a server of pets.yaml with an official TypeScript client.
// usage: client.mjs sdk|client (URL | COMMAND ARG...)
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const require = createRequire(process.env.AGENTICA_NODE_MODULES + "/");
const [library, target, ...args] = process.argv.slice(2);
const modern = library === "client";
const paths = modern ? ["", "/stdio"] : ["/client/index.js", "/client/stdio.js", "/client/streamableHttp.js", "/types.js"];
const sdk = Object.assign({}, ...paths.map((path) => require(`@modelcontextprotocol/${library}${path}`)));

async function connect(answer, ...flags) {
  const client = new sdk.Client(
    { name: "test", version: "1" },
    { capabilities: answer ? { elicitation: { form: {} } } : {}, versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  if (answer) client.setRequestHandler(modern ? "elicitation/create" : sdk.ElicitRequestSchema, answer);
  await client.connect(
    target.startsWith("http:")
      ? new sdk.StreamableHTTPClientTransport(new URL(target))
      : new sdk.StdioClientTransport({ command: target, args: [...args, ...flags], env: process.env }),
  );
  return client;
}

const asked = [];
const client = await connect(({ params }) => {
  asked.push(params.message);
  return params.message.includes('"id": 1') ? { action: "accept", content: {} } : { action: "decline" };
});
const call = (name, values, caller = client) => caller.callTool({ name, arguments: values });

const tools = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
assert.equal(tools.get_pet.annotations.readOnlyHint, true);
assert.equal(tools.delete_pet.annotations.destructiveHint, true);
assert.match(JSON.stringify(tools.get_pet.outputSchema), /"name"/);

assert.deepEqual((await call("get_pet", { id: "1" })).structuredContent.body, { name: "Rex" });
// The API departs from its document here, and the client must still take the result.
assert.deepEqual((await call("get_pet", { id: 2 })).structuredContent.body, { name: null });
const invalid = await call("get_pet", { id: 0 });
assert.ok(invalid.isError);
assert.match(invalid.content[0].text, /id: /);
await assert.rejects(call("get_pets", {}), /Did you mean/);

assert.ok((await call("delete_pet", { id: 2 })).isError);
assert.equal((await call("delete_pet", { id: 1 })).structuredContent.status, 204);
assert.equal(asked.length, 2);
await client.close();

const mute = await connect();
assert.match((await call("delete_pet", { id: 3 }, mute)).content[0].text, /cannot ask/);
await mute.close();

if (!target.startsWith("http:")) {
  const scripts = await connect(({ params }) => ({ action: params.message.includes('"id": 4') ? "accept" : "decline" }), "--code");
  assert.deepEqual((await scripts.listTools()).tools.map((tool) => tool.name), ["search_tools", "run_python"]);
  const { content } = await call("run_python", { code: "print(delete_pet(id=4)['status'])\ndelete_pet(id=5)" }, scripts);
  assert.match(content[0].text, /204.*did not agree/s);
  await scripts.close();
}
