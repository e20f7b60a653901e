// A model server on loopback that gives the same few replies to `run`, `team` and `think`.

import { once } from "node:events";
import http from "node:http";

const command = (name, values) => ({
  name,
  arguments: Object.entries(values).map(([name, value]) => ({ name, value })),
});

function reply(wanted, turns) {
  if (wanted.steps)
    return { queries: [], steps: ["Raise its cost", "Lower its damage"].map((step) => ({ step, is_answer: true })) };
  if (wanted.score) return { analysis: "", score: 8 };
  if (wanted.next) return { next: turns.picks++ ? "done" : "designer", message: "Weigh Fireball." };
  if (wanted.message) return { thoughts: "", commands: [], message: "Fireball is too cheap." };
  if (!wanted.commands) return {};
  const commands = turns.steps++
    ? [command("finish", { report: "I drew the costs." })]
    : [
        command("calc", { code: 'plot("bar", ["a", "b"], [1, 2])' }),
        command("edit_table", { edits: '[{"row": "Cards[1004]", "set": {"cost": 3}}]' }),
      ];
  return { thoughts: "A chart will show it.", reasoning: "", criticism: "", scratchpad: "", plan: [], commands };
}

/** Returns the variables that name the server. */
export async function serveModel(test) {
  const turns = { picks: 0, steps: 0 };
  const server = http.createServer(async (request, response) => {
    const asked = JSON.parse(Buffer.concat(await request.toArray()));
    const content = JSON.stringify(reply(asked.response_format.json_schema.schema.properties, turns));
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close());
  return { PERCEPT_LLM_URL: `http://127.0.0.1:${server.address().port}/v1`, PERCEPT_LLM_MODEL: "scripted" };
}
