import fs from "node:fs";
import path from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { findBuildTarget, TARGETS } from "../../src/tool/ship/targets.ts";
import { dataOf, errorOf, printed } from "../support/outcome.ts";
import { machine, registered, serve } from "../support/process.ts";
import { DOCUMENT, npmEnv, project } from "./support.ts";

const OWN = findBuildTarget(`${process.platform}-${process.arch}`).name;

/** Reads the target from an executable's header. */
function identify(bytes) {
  if (bytes.toString("latin1", 0, 4) === "\x7fELF") {
    const processor = { 62: "x64", 183: "arm64" }[bytes.readUInt16LE(18)];
    // The first loader that a file names is its own.
    const loader = /\/ld-(linux|musl)/.exec(bytes.toString("latin1", 0, 4 << 20))[1];
    return `linux-${processor}${loader === "musl" ? "-musl" : ""}`;
  }
  if (bytes.readUInt32LE(0) === 0xfeedfacf) return `darwin-${{ 7: "x64", 12: "arm64" }[bytes[4]]}`;
  return `windows-${{ 34404: "x64", 43620: "arm64" }[bytes.readUInt16LE(bytes.readUInt32LE(0x3c) + 4)]}`;
}

/** Each runtime is a download of about 75 MB, so all eight are built only on request. */
const BUILT = process.env.ALL_TARGETS ? TARGETS.map(({ name }) => name) : ["linux-arm64", "darwin-arm64"];

test("one machine builds for other targets, and the arm64 executable makes a call under QEMU", async () => {
  const box = await registered(DOCUMENT, () => ({ json: [{ id: 1 }] }));
  printed(await box.reins(`build demo --binary --target ${BUILT} --out all`, { env: npmEnv(box) }));
  for (const name of BUILT)
    expect(identify(box.read(`all/demo-${name}${name.startsWith("windows") ? ".exe" : ""}`, null))).toBe(name);
  expect(box.read("all/THIRD-PARTY-NOTICES")).toContain("JavaScriptCore");
  expect(dataOf(await box.reins("diff all/demo-darwin-arm64 demo"))).toEqual({ breaking: [], added: [], changed: [] });

  const qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "all/demo-linux-arm64"];
  expect(printed(await box.exec([...qemu, "call", "listBins", "--jq", ".[0].id"]))).toBe("1\n");
});

test("a release has archives, checksums and installers, and its script installs it", async () => {
  const box = project("export default app;");
  const about = { name: "shop", version: "1.2.3", license: "ISC", repository: "acme/shop" };
  box.write("package.json", { ...about, description: 'The "#{shop}" tool' });
  box.write("LICENSE", "Our terms");
  const line = `build src/index.ts --release --target ${OWN},windows-x64 --out release`;
  const result = dataOf(await box.reins(line, { env: npmEnv(box) }));
  const release = path.join(box.dir, "release");
  const archive = `shop-1.2.3-${OWN}.tar.gz`;
  const zip = "shop-1.2.3-windows-x64.zip";
  const base = "https://github.com/acme/shop/releases/download/v1.2.3";
  expect(result.files).toEqual([archive, zip, "install.sh", "shop.rb", "shop.json", "commands.json", "SHA256SUMS"]);
  errorOf(await box.reins(line), 10);

  printed(await box.exec(["sha256sum", "--check", "--strict", "SHA256SUMS"], { cwd: release }));
  const checksum = (name) => box.read("release/SHA256SUMS").match(new RegExp(`^(\\w+)  ${name}$`, "m"))[1];
  const papers = ["LICENSE", "README.md", "THIRD-PARTY-NOTICES"];
  expect(printed(await box.exec(["tar", "-tzf", `release/${archive}`])).split("\n")).toEqual(["shop", ...papers, ""]);
  const unzipped = unzipSync(box.read(`release/${zip}`, null));
  expect(Object.keys(unzipped)).toEqual(["shop.exe", ...papers]);
  expect(identify(Buffer.from(unzipped["shop.exe"]))).toBe("windows-x64");
  expect(JSON.parse(box.read("release/shop.json"))).toMatchObject({
    version: "1.2.3",
    license: "ISC",
    architecture: { "64bit": { url: `${base}/${zip}`, hash: checksum(zip) } },
    bin: ["shop.exe", "shop-ro.exe"],
  });
  expect(box.read("release/shop.rb")).toContain(`url "${base}/${archive}"\n      sha256 "${checksum(archive)}"`);
  expect(box.read("release/shop.rb")).toContain('desc "The \\"\\#{shop}\\" tool"');
  printed(await box.exec(["shellcheck", "release/install.sh"]));
  for (const earlier of ["release", `release/${zip}`])
    expect(dataOf(await box.reins(["diff", earlier, "src/index.ts"]))).toEqual({
      breaking: [],
      added: [],
      changed: [],
    });

  const user = machine();
  let served = Buffer.from("damaged");
  const downloads = await serve(() => ({ body: served }));
  const install = () =>
    user.exec(["sh"], { stdin: box.read("release/install.sh"), env: { SHOP_DOWNLOAD_URL: downloads.url } });
  const bin = path.join(user.home.dir, ".local/bin");
  expect(await install()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("checksum") });
  expect(fs.readdirSync(bin)).toEqual([]);
  served = box.read(`release/${archive}`, null);
  printed(await install());
  expect(downloads.requests.at(-1).url).toBe(`/${archive}`);
  expect(fs.readdirSync(bin)).toEqual(["shop", "shop-ro"]);
  expect(dataOf(await user.exec([path.join(bin, "shop"), "greet", "you"]))).toEqual(["hello", "you"]);
  const env = { SHOP_BASE_URL: downloads.url };
  errorOf(await user.exec([path.join(bin, "shop-ro"), "request", "POST", "/bins"], { env }), 6);
});

test("a runtime that cannot be fetched leaves no release, and an earlier one as it was", async () => {
  const box = await registered(DOCUMENT);
  const registry = await serve(() => ({ status: 404, json: {} }));
  const env = { npm_config_registry: registry.url, npm_config_update_notifier: "false", TMPDIR: box.home.dir };
  const build = (out) =>
    box.reins(`build demo --binary --target ${OWN} --target windows-arm64 --out ${out} --yes`, { env });
  expect(errorOf(await build("new/release"), 3)).toMatchObject({
    subtype: "runtime_unavailable",
    message: expect.stringMatching(/windows-arm64.*E404/),
  });
  expect(registry.requests[0].url).toBe("/@oven%2fbun-windows-aarch64");
  expect(fs.readdirSync(box.dir)).toEqual(["api.json"]);
  expect(fs.readdirSync(box.home.dir).filter((name) => name.startsWith(".reins-"))).toEqual([]);

  box.write("old/.reins-build.json", { version: 1, files: ["demo"] });
  box.write("old/demo", "earlier");
  errorOf(await build("old"), 3);
  expect(fs.readdirSync(path.join(box.dir, "old"))).toEqual([".reins-build.json", "demo"]);
});

test.each([
  ["--release --target linux-x64,linux-arm46", "unknown_target", "Did you mean"],
  ["--binary --target plan9", "unknown_target", "plan9"],
  ["--target linux-x64", "missing_flag", "--binary"],
  ["--download-url https://files.test", "missing_flag", "--release"],
  ["--release --download-url https://files.test/a?key=1", "invalid_input", "--download-url"],
])("`%s` is refused before anything is written", async (flags, subtype, reason) => {
  const { reins, dir } = machine();
  const error = errorOf(await reins(`build demo --out release ${flags}`), 2);
  expect(error).toMatchObject({ subtype, message: expect.stringContaining(reason) });
  expect(fs.readdirSync(dir)).toEqual([]);
});

test("a Bun that is too old is named", async () => {
  const { reins, write, dir } = machine();
  fs.chmodSync(write("bun", "#!/bin/sh\necho 1.3.14 linux-x64"), 0o755);
  expect(errorOf(await reins("build demo --binary --out demo", { env: { PATH: dir } }), 3).message).toContain("1.3.14");
});
