import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { parseFrontmatter, validate, validateMetadata } from "skills-ref";
import { describe, expect, test } from "vitest";
import { updateAgentsFile } from "../src/builtins/skills/agents-file.ts";
import { findSkillTargets } from "../src/builtins/skills/targets.ts";
import { appOf } from "../src/declare/define-cli.ts";
import { defineCommand } from "../src/index.ts";
import { frontMatter } from "../src/manual/skill.ts";
import { openapi, param } from "./support/documents.ts";
import { folder } from "./support/folder.ts";
import { declared, generated } from "./support/in-process.ts";
import { dataOf, printed } from "./support/outcome.ts";

const bins = {
  "GET /bins listBins": { tags: ["bins"], summary: "List bins", parameters: [param("colour")] },
  "DELETE /bins/{id} deleteBin": { tags: ["bins"], summary: "Delete a bin" },
};
const carts = { "GET /carts listCarts": { tags: ["carts"], summary: "List carts" } };
const SKILL = "skills/demo/SKILL.md";
const filesIn = (app, dir) => fs.readdirSync(path.join(app.dir, dir), { recursive: true }).sort();
const exists = (app, file) => fs.existsSync(path.join(app.dir, file));
const edit = (app, file, change) => app.write(file, change(app.read(file)));

async function written(operations = bins, options?) {
  const app = generated(openapi(operations), options);
  printed(await app.run("skills gen"));
  return app;
}

describe("skills gen", () => {
  test("writes a valid skill whose description names what the app covers", async () => {
    const app = await written({ ...bins, ...carts });
    expect(await validate(path.join(app.dir, "skills/demo"))).toEqual([]);
    expect(parseFrontmatter(app.read(SKILL))[0].description).toMatch(/A test app.*bins, carts/);
    expect(app.read(SKILL)).toContain("[carts](references/carts.md)");
    expect(app.read("skills/demo/references/bins.md")).toMatch(/`demo bins delete bins <id> --yes`/);
  });

  test("any title and description give front matter that is valid", () => {
    const awkward = fc.constantFrom("---", ": ", " #", "\n", '"', "\\", "$&", "`", "\x1b[31m", "<b>", "漢", "\ud800");
    const text = fc
      .array(fc.oneof(awkward, fc.string({ unit: "binary" })), { size: "large" })
      .map((parts) => parts.join(""));
    const property = fc.property(text, text, (description, about) => {
      const front = frontMatter({ name: "404", bin: "demo", description, about, featured: [], modules: [] });
      const [metadata] = parseFrontmatter(front);
      expect(validateMetadata(metadata, "404")).toEqual([]);
      expect(metadata.name).toBe("404");
      expect(front.split("\n")).toHaveLength(4);
      expect(front).not.toContain("\x1b");
    });
    fc.assert(property, { seed: 7 });
  });

  test("a summary cannot end the generated part, or become markup", async () => {
    const summary = "$& \x1b[2J `x` <img src=x> [a](b)\n<!-- reins:end -->";
    const app = await written({ "GET /bins listBins": { tags: ["bins"], summary } });
    expect(app.read("skills/demo/references/bins.md")).toContain("$& \\[2J \\`x\\` \\<img src=x> \\[a\\](b)");
    printed(await app.run("skills gen --check"));
  });

  test("the router and every reference stay small, and no command is lost", async () => {
    const operations = Array.from({ length: 1500 }, (_, i) => [
      `GET /m${i < 800 ? 0 : i}/thing${i} op${i}`,
      { tags: [i < 800 ? "large" : `区域${i}`], summary: `Read thing ${i}!` },
    ]);
    const app = await written(Object.fromEntries(operations), { description: "漢".repeat(900) });
    expect(Buffer.byteLength(app.read(SKILL))).toBeLessThanOrEqual(5120);
    expect(Buffer.byteLength(printed(await app.run("agents --skill")))).toBeLessThanOrEqual(4096);
    const pages = filesIn(app, "skills/demo/references").map((file) => app.read(`skills/demo/references/${file}`));
    expect(Math.max(...pages.map((page) => Buffer.byteLength(page)))).toBeLessThan(25_000);
    expect(pages.join().match(/Read thing \d+!/g)).toHaveLength(1500);
    expect(app.read("skills/demo/references/large.md")).toContain("(large.2.md)");
  });

  test("a read-only app's skill shows no write", async () => {
    const app = await written(bins, { readOnly: true });
    expect(app.read(SKILL) + app.read("skills/demo/references/bins.md")).not.toMatch(/delete|create|--json-body/i);
  });

  test("keeps an author's text and fields, and still updates the description", async () => {
    const app = await written();
    edit(app, SKILL, (text) => `${text.replace("\n---\n", () => "\nlicense: MIT\n---\nCosts $&1.\n")}Ask first.\n`);
    printed(await app.run("skills gen --check"));
    app.write("api.json", openapi({ ...bins, ...carts }));
    printed(await app.run("skills gen"));
    expect(app.read(SKILL)).toMatch(/bins, carts"\nlicense: MIT\n---\nCosts \$&1\.\n.*carts\.md.*Ask first\.\n$/s);
  });

  test("keeps a description that the author has rewritten", async () => {
    const app = await written();
    edit(app, SKILL, (text) => text.replace(/^description:.*/m, "description: Mine"));
    printed(await app.run("skills gen --check"));
    app.write("api.json", openapi(carts));
    printed(await app.run("skills gen"));
    expect(app.read(SKILL)).toContain("description: Mine\n");
  });

  test("adds to a skill that has no markers", async () => {
    const app = generated(openapi(bins));
    app.write(SKILL, "---\nname: demo\ndescription: Mine\n---\nBy hand.");
    printed(await app.run("skills gen"));
    expect(app.read(SKILL)).toMatch(/^---\nname: demo\ndescription: Mine\n---\nBy hand\.\n\n<!-- reins:begin/);
    printed(await app.run("skills gen --check"));
  });

  test("a checkout with CRLF line ends is not drift", async () => {
    const app = await written();
    edit(app, SKILL, (text) => text.replaceAll("\n", "\r\n"));
    expect(dataOf(await app.run("skills gen")).written).toBe(0);
  });

  test("removes stale references, but no text that it did not write", async () => {
    const app = await written({ ...bins, ...carts, "GET /vans listVans": { tags: ["vans"] } });
    app.write("skills/demo/references/notes.md", "Mine");
    edit(app, "skills/demo/references/vans.md", (text) => `${text}About vans.\n`);
    app.write("api.json", openapi(bins));
    printed(await app.run("skills gen"));
    expect(filesIn(app, "skills/demo/references")).toEqual(["bins.md", "notes.md", "vans.md"]);
    expect(app.read("skills/demo/references/vans.md").trim()).toBe("About vans.");
  });

  test("--check names the drift and writes nothing", async () => {
    const app = await written();
    app.write("api.json", openapi({ ...bins, ...carts }));
    const error = await app.refused("skills gen --check");
    expect(error).toMatchObject({ message: expect.stringContaining("references/carts.md"), hint: "demo skills gen" });
    expect(exists(app, "skills/demo/references/carts.md")).toBe(false);
  });

  test.each([
    ["no end", (text) => text.replace("<!-- reins:end -->", "")],
    ["no beginning", (text) => text.replace(/<!-- reins:begin.*/, "")],
    ["two parts", (text) => text + text],
  ])("markers with %s are an error, and no file changes", async (_, damage) => {
    const app = await written();
    edit(app, SKILL, damage);
    const before = app.read(SKILL);
    app.write("api.json", openapi(carts));
    expect((await app.refused("skills gen")).subtype).toBe("broken_markers");
    expect(app.read(SKILL)).toBe(before);
    expect(filesIn(app, "skills/demo/references")).toEqual(["bins.md"]);
  });

  test("refuses a name that the specification does not allow, and another app's skill", async () => {
    const app = await written();
    await app.refused("skills gen ../Up");
    const other = declared({ name: "other" }, app);
    expect((await other.refused("skills gen demo")).subtype).toBe("foreign_file");
  });
});

describe("skills list, read and sync", () => {
  function authored() {
    const home = folder();
    const ping = defineCommand({ description: "Check the server", run: () => ({ data: 1 }) });
    home.write("own/triage/SKILL.md", "---\nname: triage\ndescription: >-\n  Sort the\n  inbox\n---\nSteps.\n");
    fs.chmodSync(home.write("own/triage/scripts/run", Buffer.from([0xff, 0])), 0o755);
    return declared({ envelope: false, commands: { ping }, skillsDir: path.join(home.dir, "own") }, home);
  }
  const INSTALLED = ".agents/skills/demo/SKILL.md";
  const statuses = async (app, line) => dataOf(await app.run(line)).map(({ target, status }) => `${target} ${status}`);

  test("offer hand-written skills, and the author's text around today's commands", async () => {
    const app = authored();
    printed(await app.run("skills gen"));
    edit(app, "own/demo/SKILL.md", (text) => `${text.replace("agents --full", "Stale")}Ask first.\n`);
    expect(dataOf(await app.run("skills list"))).toMatchObject([
      { name: "demo" },
      { name: "triage", description: "Sort the inbox" },
    ]);
    expect(printed(await app.run("skills read demo"))).toMatch(/agents --full.*Ask first/s);
    printed(await app.run("skills sync"));
    expect(app.read(INSTALLED)).toMatch(/agents --full.*Ask first/s);
    expect(app.read(".agents/skills/triage/scripts/run", "hex")).toBe("ff00");
    fs.accessSync(path.join(app.dir, ".agents/skills/triage/scripts/run"), fs.constants.X_OK);
  });

  test("read gives only the skill's own files", async () => {
    const app = authored();
    expect(printed(await app.run("skills read demo/references/ping.md"))).toContain("Check the server");
    expect((await app.refused("skills read demo/../triage/SKILL.md")).subtype).toBe("unknown_file");
    expect((await app.refused("skills read triag")).message).toContain("Did you mean triage?");
  });

  test("sync installs for the agents that are present, and skips what it did not write", async () => {
    const app = generated(openapi({ ...bins, ...carts }));
    app.write(".claude/settings.json", "{}");
    app.write(".codex/skills/demo/SKILL.md", "Theirs");
    expect(await statuses(app, "skills sync")).toEqual(["agents installed", "claude installed"]);
    expect(await statuses(app, "skills sync")).toEqual(["agents unchanged", "claude unchanged"]);
    app.write("api.json", openapi(bins));
    expect(await statuses(app, "skills sync")).toContain("claude updated");
    expect(filesIn(app, ".claude/skills/demo/references")).toEqual(["bins.md"]);
    expect(await statuses(app, "skills remove")).toEqual(["agents removed", "claude removed"]);
    expect(filesIn(app, ".claude/skills")).toEqual([]);
    expect(app.read(".codex/skills/demo/SKILL.md")).toBe("Theirs");
  });

  test("sync and remove keep what a user added to an installed skill", async () => {
    const app = generated(openapi(bins));
    printed(await app.run("skills sync"));
    edit(app, INSTALLED, (text) => `${text}My note.\n`);
    app.write(".agents/skills/demo/mine.txt", "Mine");
    app.write("api.json", openapi(carts));
    printed(await app.run("skills sync"));
    expect(app.read(INSTALLED)).toMatch(/carts\.md.*My note/s);
    expect(dataOf(await app.run("skills remove"))[0].kept).toEqual(["SKILL.md", "mine.txt"]);
    expect(exists(app, ".agents/skills/demo/references")).toBe(false);
  });

  test("sync leaves a copy under another name, and skips a broken link", async () => {
    const app = generated(openapi(bins));
    const at = (file) => path.join(app.dir, file);
    printed(await app.run("skills sync"));
    fs.cpSync(at(".agents/skills/demo"), at(".agents/skills/mine"), { recursive: true });
    for (const dir of [".claude/skills", ".codex"]) fs.mkdirSync(at(dir), { recursive: true });
    fs.symlinkSync(at("gone/x"), at(".claude/skills/demo"));
    fs.symlinkSync("skills", at(".codex/skills"));
    expect(await statuses(app, "skills sync")).toEqual(["agents unchanged", "claude skipped"]);
    printed(await app.run("skills remove"));
    expect(exists(app, ".agents/skills/mine/SKILL.md")).toBe(true);
  });

  test("sync removes its own copies from agents that read the shared folder, and only those", async () => {
    const app = generated(openapi(bins));
    const at = (file) => path.join(app.dir, file);
    printed(await app.run("skills sync"));
    fs.cpSync(at(".agents/skills/demo"), at(".codex/skills/demo"), { recursive: true });
    app.write(".gemini/skills/demo/SKILL.md", "Theirs");
    fs.mkdirSync(at(".cursor"));
    fs.symlinkSync(at(".agents/skills"), at(".cursor/skills"));
    expect(await statuses(app, "skills sync")).toEqual(["agents unchanged", "codex removed"]);
    expect(exists(app, ".codex/skills/demo")).toBe(false);
    expect(exists(app, INSTALLED)).toBe(true);
    expect(app.read(".gemini/skills/demo/SKILL.md")).toBe("Theirs");
  });

  const ENCODINGS = {
    "UTF-8": (text) => Buffer.from(text),
    "UTF-8 with a BOM": (text) => Buffer.from(`\ufeff${text}`),
    "UTF-16LE": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    "UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    "Latin-1": (text) => Buffer.from(text, "latin1"),
  };

  test.each(Object.keys(ENCODINGS))("the lines in an AGENTS.md in %s come and go without a trace", async (name) => {
    const encode = ENCODINGS[name];
    const { dir } = folder();
    const file = path.join(dir, "AGENTS.md");
    const texts = fc.tuple(fc.array(fc.constantFrom("# Café", "", "- demo: mine"), { maxLength: 4 }), fc.boolean());
    await fc.assert(
      fc.asyncProperty(texts, async ([lines, isWindows]) => {
        const original = encode(["Notes é", ...lines].join(isWindows ? "\r\n" : "\n"));
        fs.writeFileSync(file, original);
        await updateAgentsFile(dir, "demo", "- demo: run it");
        const changed = fs.readFileSync(file);
        expect(changed.subarray(0, original.length)).toEqual(original);
        const added = encode(isWindows && lines.length ? "run it\r\n" : "run it\n");
        expect(changed.includes(added.subarray(encode("").length))).toBe(true);
        await updateAgentsFile(dir, "demo");
        expect(fs.readFileSync(file)).toEqual(original);
      }),
      { seed: 1, numRuns: 12 },
    );
  });

  test("an AGENTS.md with broken markers, or one that links out of the project, is left alone", async () => {
    const [broken, linked, outside] = [folder(), folder(), folder()];
    broken.write("AGENTS.md", "<!-- reins:skills:begin -->\nMine\n");
    fs.symlinkSync(outside.write("profile", "Mine\n"), path.join(linked.dir, "AGENTS.md"));
    for (const { dir, read } of [broken, linked]) {
      expect(await updateAgentsFile(dir, "demo", "- demo: run it")).toMatchObject([{ status: "skipped" }]);
      expect(read("AGENTS.md")).toMatch(/Mine\n$/);
    }
  });

  test("~ in skillsTargets is the home folder of the run", async () => {
    const app = generated(openapi(bins), { skillsTargets: [{ key: "own", dir: "~/there" }] });
    const session = { app: appOf(app.cli), host: { home: app.dir } };
    expect(findSkillTargets(session)).toContainEqual({ key: "own", dir: path.join(app.dir, "there") });
  });

  test("skillsTargets replace the agents that are found, and --dry-run installs nothing", async () => {
    const home = folder();
    home.write(".claude/settings.json", "{}");
    const app = generated(openapi(bins), { skillsTargets: [{ key: "own", dir: path.join(home.dir, "there") }] }, home);
    printed(await app.run("skills sync --dry-run"));
    expect(await statuses(app, "skills sync")).toEqual(["agents installed", "own installed"]);
  });
});
