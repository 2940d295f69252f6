import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { launcher } from "../src/tool/ship/launchers.ts";
import { openapi } from "./support/documents.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";
import { registered } from "./support/process.ts";

const DOCUMENT = openapi({ "GET /bins listBins": {}, "POST /bins createBin": {} });

/** The app `demo`, linked into a folder that is first on PATH. */
async function linked(flags = []) {
  const box = await registered(DOCUMENT, () => ({ json: [1] }));
  const bin = path.join(box.dir, "my bin");
  box.env.PATH = bin + path.delimiter + box.env.PATH;
  const link = (...more) => box.reins(["link", "demo", "--dir", bin, ...more]);
  return { ...box, bin, link, result: dataOf(await link(...flags)) };
}

test("the launchers run the app under their own names", async () => {
  const { exec, result, bin, requests } = await linked();
  expect(result).toMatchObject({ on_path: true, launchers: [path.join(bin, "demo"), path.join(bin, "demo-ro")] });
  expect(dataOf(await exec(["demo", "call", "createBin"]))).toEqual([1]);
  expect(dataOf(await exec(["demo-ro", "call", "listBins"]))).toEqual([1]);
  expect(requests.map(({ method }) => method)).toEqual(["POST", "GET"]);
  expect(printed(await exec(["demo-ro", "--help"]))).toContain("demo-ro search");
});

test("nothing on the command line leaves read-only mode or the app", async () => {
  const { exec, reins, requests, url, bin, dir } = await linked();
  printed(await reins(["add", "other", "api.json", "--base-url", url]));
  const env = { DEMO_READ_ONLY: "0" };
  for (const line of ["call createBin --yes", "request POST /bins"])
    expect(errorOf(await exec(["demo-ro", ...line.split(" ")], { env }), 6).subtype).toBe("read_only");
  for (const line of ["other call createBin", "--yes other call createBin", "remove demo", "--json link demo"])
    errorOf(await exec(["demo-ro", ...line.split(" ")]), 2);
  const copy = path.join(dir, "copy");
  fs.copyFileSync(path.join(bin, "demo-ro"), copy);
  printed(await reins("remove demo"));
  errorOf(await exec([copy, "other", "call", "createBin"]), 2);
  expect(requests).toEqual([]);
});

test("a launcher works below a package of ES modules", async () => {
  const { exec, write } = await linked(["--as", "depot"]);
  write("package.json", { type: "module" });
  expect(dataOf(await exec(["depot", "call", "listBins"]))).toEqual([1]);
  errorOf(await exec(["depot-ro", "call", "createBin"]), 6);
});

test("linking again replaces only the app's own launchers", async () => {
  const { link, reins, bin, url, write, read } = await linked();
  printed(await link());
  printed(await reins(["add", "other", "api.json", "--base-url", url]));
  expect(errorOf(await reins(["link", "other", "--dir", bin, "--as", "demo"]), 2).subtype).toBe("name_taken");

  write("my bin/mine-ro", "precious");
  fs.symlinkSync("nowhere", path.join(bin, "dangling"));
  for (const name of ["mine", "dangling"]) errorOf(await link("--as", name, "--yes"), 2);
  expect(read("my bin/mine-ro")).toBe("precious");
  expect(fs.readdirSync(bin).sort()).toEqual(["dangling", "demo", "demo-ro", "mine-ro"]);
});

test("a name that would shadow a program, or that is no file name, is refused", async () => {
  const { link, reins } = await linked();
  expect(errorOf(await link("--as", "node"), 2).message).toMatch(/would shadow .*node/);
  for (const name of ["cd", "../up"]) errorOf(await link("--as", name), 2);
  expect(errorOf(await reins("link dmo"), 2).subtype).toBe("unknown_app");
});

test("the default folder is ~/.local/bin, and one that is not on PATH is reported", async () => {
  const { reins, home } = await registered(DOCUMENT);
  const folder = path.join(home.dir, ".local/bin");
  const { on_path, next } = dataOf(await reins("link demo", { env: { PATH: "" } }));
  expect(on_path).toBe(false);
  expect(next).toBe(`Add ${folder} to PATH.`);
  expect(fs.readdirSync(folder)).toEqual(["demo", "demo-ro"]);
});

test("on Windows, cmd.exe and PowerShell each get a file that runs the launcher", () => {
  const files = new Map(launcher("C:\\Program Files\\reins.cjs", "demo", { bin: "demo-ro", readOnly: true }, true));
  expect(files.get("demo-ro")).toContain(String.raw`require("C:\\Program Files\\reins.cjs")`);
  expect(files.get("demo-ro.cmd")).toMatch(/\r\n@node "%~dp0demo-ro" %\*\r\n$/);
  expect(files.get("demo-ro.ps1")).toMatch(/& node "\$PSScriptRoot\/demo-ro" \$args }\r\nexit \$LASTEXITCODE/);
});

test("a launcher that can write never gets a name that ends in -ro", async () => {
  const { link, exec } = await linked();
  expect(errorOf(await link("--as", "demo-ro"), 2).subtype).toBe("name_taken");
  errorOf(await exec(["demo-ro", "call", "createBin"]), 6);
});

test("removing an app takes its launchers and its skills, wherever they were put", async () => {
  const { reins, run, dir, home, write } = await registered(DOCUMENT);
  const project = path.dirname(write("project/README", ""));
  const stranger = write("bin/other-ro", "#!/bin/sh");
  const { launchers } = dataOf(await reins("link demo --dir bin --as depot"));
  printed(await run("skills sync"));
  printed(await run("skills sync --project", { cwd: project }));
  const notes = home.write(".agents/skills/demo/notes.md", "Mine");

  const removed = dataOf(await reins("remove demo"));
  expect(removed.launchers).toEqual(launchers);
  expect(removed.kept).toEqual([notes]);
  expect(fs.readdirSync(path.join(dir, "bin"))).toEqual([path.basename(stranger)]);
  expect(fs.readdirSync(path.dirname(notes))).toEqual(["notes.md"]);
  expect(fs.readdirSync(path.join(project, ".agents/skills"))).toEqual([]);
});

test("removing an app finds launchers on PATH that nothing recorded", async () => {
  const { reins, bin, env } = await linked(["--as", "depot"]);
  fs.rmSync(
    path.join(
      env.REINS_HOME,
      fs.readdirSync(env.REINS_HOME, { recursive: true }).find((name) => name.endsWith("installs.json")),
    ),
  );
  printed(await reins("remove demo"));
  expect(fs.readdirSync(bin)).toEqual([]);
});
