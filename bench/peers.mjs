// Reins beside other tools, all on Node.js 24. They run in a network namespace that has only loopback, with their
// telemetry and update checks off. It needs Linux, `unshare`, `ip`, `curl` and micromamba.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { documentPath, GITHUB, installed, peerProgram, ROOT } from "./documents.mjs";
import { createRig, node, reins, row } from "./rig.mjs";
import { GITHUB_CALL, GITHUB_PATH } from "./startup.mjs";

const PEERS = { cf: "1.0.0-beta.28", specli: "0.0.39", incur: "0.7.1" };
const modules = path.join(ROOT, ".cache/peers/node_modules");

const INCUR_APP = `import fs from "node:fs";
import { Cli } from "incur";
const openapi = JSON.parse(fs.readFileSync(process.env.DOCUMENT, "utf8"));
const forward = ({ url }) => fetch(process.env.API_URL + new URL(url).pathname);
await Cli.create("peer").command("api", { fetch: forward, openapi }).serve();`;

export function peers() {
  for (const [name, version] of Object.entries(PEERS)) installed("peers", name, version);
  documentPath(GITHUB);
  fs.writeFileSync(path.join(modules, "../incur.mjs"), INCUR_APP);
  const inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", peerProgram("node"), import.meta.filename];
  return JSON.parse(execFileSync("unshare", ["--map-root-user", "--net", ...inside], { stdio: ["ignore", "pipe", 2] }));
}

async function compare(rig) {
  const document = documentPath(GITHUB);
  const url = rig.url + GITHUB_PATH;
  await rig.add("github", document);
  await rig.run(reins("build", "github", "--binary", "--out", path.join(rig.dir, "github")), { cwd: ROOT });
  const env = {
    DO_NOT_TRACK: "1",
    CF_SEND_TELEMETRY: "false",
    WRANGLER_SEND_METRICS: "false",
    GH_TELEMETRY: "false",
    GH_NO_UPDATE_NOTIFIER: "1",
    CLOUDFLARE_API_BASE_URL: rig.url,
    API_URL: rig.url,
    DOCUMENT: document,
    ...Object.fromEntries(["CLOUDFLARE_API_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"].map((name) => [name, "token"])),
  };
  const cf = (...argv) => node(path.join(modules, "cf/bin/cf"), ...argv);
  const ms = await rig.time(
    {
      floor: node("bench/floors/floor.cjs", url),
      call: reins("github", ...GITHUB_CALL),
      search: reins("github", "search", "list", "issues"),
      help: reins("github", "--help"),
      cf: cf("user", "get"),
      cfSearch: cf("cli", "search", "list dns records"),
      cfHelp: cf("--help"),
      specli: node(
        path.join(modules, "specli/dist/cli.js"),
        "exec",
        document,
        "issues",
        "get-repos",
        "octo",
        "demo",
        "7",
        "--server",
        rig.url,
      ),
      incur: node(path.join(modules, "../incur.mjs"), "api", "issues/get", "octo", "demo", "7"),
    },
    11,
    { env },
  );
  const binary = [path.join(rig.dir, "github"), ...GITHUB_CALL];
  const native = await rig.time({ binary, gh: [peerProgram("gh"), "api", url], curl: ["curl", "-s", url] }, 61, {
    env,
  });
  return [
    row("call, against the floor", ms.call, ms.floor, 1.3),
    ...Object.keys(PEERS).map((peer) => row(`call, against ${peer}`, ms.call, ms[peer], 0.5)),
    row("search, against cf", ms.search, ms.cfSearch, 0.5),
    row("--help, against cf", ms.help, ms.cfHelp, 0.5),
    row("executable, against gh api", native.binary, native.gh, 0.33),
    row("executable, against curl", native.binary, native.curl, 2.5),
  ];
}

if (process.argv[1] === import.meta.filename) {
  const rig = await createRig();
  console.log(JSON.stringify(await compare(rig).finally(rig.close)));
}
