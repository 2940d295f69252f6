import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openapi, takes } from "../support/documents.ts";
import { dataOf, errorOf, printed } from "../support/outcome.ts";
import { machine, ROOT, serve } from "../support/process.ts";
import { DOCUMENT, filesHolding, npm } from "./support.ts";

const SOURCES = {
  "no document": () => [],
  "a document in two files": (box) => {
    box.write("specs/shared/bin.json", { type: "object", properties: { size: { type: "integer" } } });
    const document = openapi({ "POST /bins createBin": takes({ $ref: "../shared/bin.json" }) });
    return ["--openapi", box.write("specs/v1/api.json", document)];
  },
  "a remote document": (_, api) => ["--openapi", `${api.url}/api.json`],
};

test.each(Object.entries(SOURCES))(
  "a project with %s can be moved, installed, tested and built",
  async (_, flagsFor) => {
    const box = machine();
    const api = await serve(({ url }) => ({ json: url === "/api.json" ? DOCUMENT : { id: 1 } }));
    const flags = flagsFor(box, api);
    printed(await box.reins(["init", "My Shop", "--base-url", api.url, ...flags]));
    const project = path.join(box.dir, "moved");
    fs.renameSync(path.join(box.dir, "My Shop"), project);
    fs.rmSync(path.join(box.dir, "specs"), { recursive: true, force: true });
    expect(filesHolding(project, [ROOT, box.dir])).toEqual([]);

    const skill = box.read("moved/skills/my-shop/SKILL.md");
    for (const argv of [["install"], ["test"], ["run", "build"], ["run", "skill"]]) await npm(box, argv, project);
    expect(box.read("moved/skills/my-shop/SKILL.md")).toBe(skill);
    const app = path.join(project, "dist/bin/my-shop.cjs");
    const line = flags.length ? ["call", "createBin"] : ["get", "1"];
    expect(dataOf(await box.exec([app, ...line])).data).toEqual({ id: 1 });
    expect(dataOf(await box.exec([app, "doctor"])).data.healthy).toBe(true);
  },
);

test("init writes nothing for a folder in use, a bad name, a bad document or a URL with a credential", async () => {
  const box = machine();
  box.write("used/notes.txt", "precious");
  expect(errorOf(await box.reins("init used --yes"), 2).subtype).toBe("not_empty");
  expect(errorOf(await box.reins("init 42"), 2).subtype).toBe("invalid_name");
  expect(errorOf(await box.reins("init shop --openapi used/notes.txt"), 3).subtype).toBe("invalid_document");
  expect(errorOf(await box.reins("init shop --openapi http://127.0.0.1:1/a?token=x"), 2).subtype).toBe(
    "holds_credential",
  );
  expect(fs.readdirSync(box.dir, { recursive: true })).toEqual(["used", "used/notes.txt"]);
});
