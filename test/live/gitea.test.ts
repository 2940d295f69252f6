import { createHash, randomBytes } from "node:crypto";
import { expect, inject, test } from "vitest";
import { dataOf, errorOf, jsonLines, noticeOf, printed } from "../support/outcome.ts";
import { machine } from "../support/process.ts";

const { url, token, user } = inject("gitea");
const sha = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** Gitea added from its own live document, and a new repository in a new organisation. */
async function withRepository() {
  const box = machine();
  const added = dataOf(await box.reins(`add gitea ${url}/swagger.v1.json`));
  expect(added.base_url).toBe(`${url}/api/v1`);
  const org = `org-${randomBytes(4).toString("hex")}`;
  const run = (line, options = {}) => {
    const argv = (typeof line === "string" ? line.split(" ") : line).flatMap((word) =>
      word === "REPO" ? [org, "depot"] : word,
    );
    return box.reins(["gitea", ...argv], { env: { GITEA_TOKEN: token }, ...options });
  };
  printed(await run(`organization create orgs --username ${org}`));
  expect(dataOf(await run(`organization create repos ${org} --name depot --auto-init --pick full_name`))).toEqual({
    full_name: `${org}/depot`,
  });
  const batch = async (argvs) => {
    const stdin = argvs
      .map(([module, verb, resource, ...flags]) =>
        JSON.stringify({ argv: [module, verb, resource, org, "depot", ...flags] }),
      )
      .join("\n");
    return jsonLines(printed(await run("batch --input-file - --pick id", { stdin })));
  };
  return { ...box, org, run, batch };
}

test("search and describe lead to a call", async () => {
  const { run } = await withRepository();
  const [hit] = dataOf(await run("search get the authenticated user"));
  expect(dataOf(await run(`describe ${hit.command}`)).returns).toContain("login");
  expect(dataOf(await run(`${hit.command} --pick login`))).toEqual({ login: user });
});

test("lists come whole, however the server pages them", async () => {
  const { run, batch } = await withRepository();
  const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
  expect(await batch(numbers(70).map((n) => ["issue", "create", "issues", "--title", `Issue ${n}`]))).toHaveLength(70);
  await batch(numbers(55).map((n) => ["issue", "create", "repo-labels", "--name", `label-${n}`, "--color", "#aabbcc"]));

  const capped = await run("issue get issues REPO --limit 100 --pick number");
  expect(dataOf(capped)).toHaveLength(50);
  const rest = await run(noticeOf(capped).next.replace("reins gitea ", ""));
  expect(dataOf(rest)).toHaveLength(20);
  expect(rest.stderr).toBe("");
  expect(dataOf(await run(["issue", "get", "issues", "REPO", "--all-pages", "--jq", "map(.number)|sort"]))).toEqual(
    numbers(70),
  );

  // Labels send no link, and ignore `limit` without `page`.
  for (const flags of ["", " --limit 10"]) {
    const labels = dataOf(await run(`issue get repo-labels REPO --all-pages --pick name${flags}`));
    expect(labels).toHaveLength(55);
    expect(new Set(labels.map(({ name }) => name)).size).toBe(55);
  }
  // Comments ignore paging, and the timeline's total is the length of its page.
  await batch(numbers(60).map((n) => ["issue", "create", "comments", "1", "--body", `Comment ${n}`]));
  expect(dataOf(await run("call issueGetComments REPO 1 --all-pages --jq length"))).toBe(60);
  expect(dataOf(await run("call issueGetCommentsAndTimeline REPO 1 --all-pages --jq length"))).toBe(60);
  expect(noticeOf(await run("call issueGetCommentsAndTimeline REPO 1 --page 1 --limit 100")).type).toBe(
    "paging_unknown",
  );
});

test("an issue is labelled and closed", async () => {
  const { run } = await withRepository();
  const label = dataOf(await run("issue create repo-labels REPO --name bug --color #ee0701"));
  const { number } = dataOf(await run("issue create issues REPO --title Broken"));
  // The document gives these no type, and Gitea would take the string "1" for a name that matches nothing.
  printed(await run(`call issueAddLabel REPO ${number} --labels ${label.id}`));
  printed(await run(`issue update issues REPO ${number} --state closed`));
  expect(dataOf(await run(`issue get issues REPO ${number} --pick state,labels.name`))).toEqual({
    state: "closed",
    labels: [{ name: "bug" }],
  });
});

test("a file with an awkward path is committed and read back", async () => {
  const { run, write } = await withRepository();
  const path = "docs/año 1 #2 箱.md";
  const content = "# ¡Hola!\n";
  write("note.md", content);
  expect(
    dataOf(await run(["call", "repoCreateFile", "REPO", path, "--from-file-base64", "content=note.md"])).content.path,
  ).toBe(path);
  expect(printed(await run(["call", "repoGetRawFile", "REPO", path]))).toBe(content);
  errorOf(await run(["call", "repoDeleteFile", "REPO", "..", "--sha", "0", "--yes"]), 2);
});

test("an upload and a download are exact to the byte", async () => {
  const { run, write, read, org } = await withRepository();
  const download = async (from) =>
    Buffer.from(await (await fetch(from, { headers: { authorization: `Bearer ${token}` } })).arrayBuffer());
  const asset = randomBytes(3 << 20);
  write("build.zip", asset);
  const release = dataOf(await run("repository create releases REPO --tag-name v1"));
  errorOf(await run(`call repoCreateReleaseAttachment REPO ${release.id} --name empty.zip`), 2);
  const uploaded = dataOf(await run(`call repoCreateReleaseAttachment REPO ${release.id} --attachment build.zip`));
  expect(uploaded.name).toBe("build.zip");
  expect(sha(await download(uploaded.browser_download_url))).toEqual(sha(asset));

  const archive = sha(await download(`${url}/api/v1/repos/${org}/depot/archive/v1.tar.gz`));
  printed(await run("call repoGetArchive REPO v1.tar.gz --out v1.tar.gz"));
  expect(sha(read("v1.tar.gz", null))).toEqual(archive);
  expect(sha((await run("call repoGetArchive REPO v1.tar.gz")).bytes)).toEqual(archive);
});

test("Markdown is rendered from a text body", async () => {
  const { run } = await withRepository();
  expect(printed(await run("call renderMarkdownRaw --body-file -", { stdin: "**año**" }))).toContain(
    "<strong>año</strong>",
  );
});

test("failures are typed, and the repository is deleted only with --yes", async () => {
  const { run } = await withRepository();
  expect(errorOf(await run("issue get issues REPO 999"), 1)).toMatchObject({ subtype: "not_found", status: 404 });
  expect(errorOf(await run("issue create repo-labels REPO --name x --color nope"), 1)).toMatchObject({
    subtype: "http_error",
    status: 422,
  });
  const unauthorized = errorOf(await run("call userGetCurrent", { env: {} }), 3);
  expect(unauthorized.status).toBe(401);
  expect(unauthorized.hint).toEqual(expect.stringContaining("GITEA_TOKEN"));

  errorOf(await run("call repoDelete REPO"), 10);
  errorOf(await run("call repoDelete REPO --yes", { env: { GITEA_TOKEN: token, GITEA_READ_ONLY: "1" } }), 6);
  expect(printed(await run("call repoDelete REPO --yes"))).toBe("");
  errorOf(await run("call repoGet REPO"), 1);
});
