// A list of 3,000 items from a server that takes 50 ms to answer, through each interface, beside `gh api --paginate`.
import { documentPath, GITHUB, peerProgram } from "./documents.mjs";
import { reins, row } from "./rig.mjs";

const LIST = ["call", "issues/list-for-repo", "far", "away", "--all-pages"];

export async function latency(rig) {
  await rig.add("github", documentPath(GITHUB));
  const env = { GH_TOKEN: "token", GH_TELEMETRY: "false", GH_NO_UPDATE_NOTIFIER: "1", DO_NOT_TRACK: "1" };
  const commands = {
    gh: [peerProgram("gh"), "api", "--paginate", `${rig.url}/repos/far/away/issues`],
    walk: reins("github", ...LIST),
    streamed: reins("github", ...LIST, "--output", "ndjson"),
    batch: reins("github", "batch", "--input-file", rig.write("list.jsonl", JSON.stringify({ argv: LIST }))),
    serial: reins("github", ...LIST, "--page-concurrency", "1"),
  };
  const { length } = JSON.parse(await rig.output(commands.walk));
  if (length !== 3000) throw new Error(`The walk gave ${length} items.`);
  const ms = await rig.time(commands, 5, { env });
  return [
    row("--all-pages, against gh api --paginate", ms.walk, ms.gh, 0.5),
    row("as NDJSON", ms.streamed, ms.gh, 0.5),
    row("in a batch", ms.batch, ms.gh, 0.5),
    row("with --page-concurrency 1", ms.serial, ms.gh),
  ];
}
