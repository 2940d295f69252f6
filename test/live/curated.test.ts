// The walk of docs/curating.md: examples/gitea is built from the live server's document, and run against that server.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, inject, test } from "vitest";
import { filesHolding } from "../ship/support.ts";
import { argvOf, dataOf, errorOf, printed } from "../support/outcome.ts";
import { ROOT } from "../support/process.ts";
import { linkedProject, typeCheck } from "../support/project.ts";

const { url, token, user } = inject("gitea");

async function exampleProject() {
  const box = linkedProject();
  for (const name of ["cli.ts", "overlay.yaml", "package.json", "tsconfig.json"]) {
    box.write(name, fs.readFileSync(path.join(ROOT, "examples/gitea", name)));
  }
  box.write("gitea.json", await (await fetch(`${url}/swagger.v1.json`)).text());
  return box;
}

test("the built example lists, creates, closes and deletes issues", async () => {
  const box = await exampleProject();
  printed(await box.reins("types cli.ts --out operations.d.ts"));
  expect(await typeCheck(box)).toBe("");
  printed(await box.reins("build cli.ts --out dist"));
  expect(filesHolding(path.join(box.dir, "dist"), ["/admin/users"])).toEqual([]);

  const env = { FORGE_BASE_URL: `${url}/api/v1`, FORGE_TOKEN: token };
  const run = (line) => box.exec([process.execPath, "dist/bin/forge.cjs", ...argvOf(line)], { env });
  const data = async (line) => dataOf(await run(line)).data;
  const repo = `repo-${randomBytes(4).toString("hex")}`;
  printed(await run(`call createCurrentUserRepo --name ${repo}`));
  printed(await run(`context set owner ${user}`));
  printed(await run(`context set repo ${repo}`));

  expect(await data(["issue", "create", "-t", "Login fails", "-b", "Since this morning"])).toMatchObject({ number: 1 });
  printed(await run("issue create -t Second"));
  expect(errorOf(await run("issue delete 1 --yes"), 2).message).toBe("Issue 1 is still open.");
  expect(await data("issue close 1 -c Fixed --output brief")).toEqual({
    number: 1,
    title: "Login fails",
    state: "closed",
  });
  expect(await data("issue list --output brief")).toEqual([
    { number: 2, title: "Second", state: "open", user: { login: user } },
  ]);
  expect(await data("issue ls -s closed --pick number,comments")).toEqual([{ number: 1, comments: 1 }]);
  expect(await data("api issue get issues 2 --pick title")).toEqual({ title: "Second" });

  expect(errorOf(await run("call issueDelete 1 --yes"), 2).subtype).toBe("unknown_command");
  expect(await data(`issue delete ${user} ${repo} 1 --yes`)).toEqual({ deleted: 1 });
  expect(await data("issue list -s closed")).toEqual([]);
});

test("an operation that leaves the document fails the type check", async () => {
  const box = await exampleProject();
  box.write("gitea.json", box.read("gitea.json").replace('"issueEditIssue"', '"issueUpdateIssue"'));
  printed(await box.reins("types cli.ts --out operations.d.ts"));
  expect(await typeCheck(box)).toContain('"issueEditIssue"');
});

test("an example that no longer parses fails the build", async () => {
  const box = await exampleProject();
  box.write("overlay.yaml", box.read("overlay.yaml").replace("-s closed", "-s shut"));
  expect(errorOf(await box.reins("build cli.ts --out dist"), 3).message).toContain(
    "The example `-s shut -l bug` fails",
  );
});
