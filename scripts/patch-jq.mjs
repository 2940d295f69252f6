// Changes to jq-wasm that it has no options for. The build fails if a new version no longer fits them.

/**
 * The module's memory section, with a maximum of 4,096 pages and of 65,535. jq's values fill the first, 256 MB, at about
 * 30 MB of JSON. The memory still starts small.
 */
const SMALL_MEMORY = Buffer.from("0506010180028020", "hex");
const LARGE_MEMORY = Buffer.from("050701018002ffff03", "hex");

function replaceOnce(whole, old, replacement) {
  const at = whole.indexOf(old);
  if (at < 0 || whole.lastIndexOf(old) !== at) throw new Error("jq-wasm has changed. Update scripts/patch-jq.mjs.");
  return Buffer.concat([whole.subarray(0, at), Buffer.from(replacement), whole.subarray(at + old.length)]);
}

function enlargeModule(code) {
  const [encoded = ""] = /AGFzbQ[\w+/=]+/.exec(code) ?? [];
  const module = replaceOnce(Buffer.from(encoded, "base64"), SMALL_MEMORY, LARGE_MEMORY);
  return code.replace(encoded, module.toString("base64"));
}

const LOADER_PATCHES = [
  ["getHeapMax = () => 268435456", `getHeapMax = () => ${65535 * 65536}`],
  // When even that is full, the loader would print "Aborted()" beside our own error.
  ["console.error(message);", ""],
  // jq's only random bytes seed its hash tables, and loading Web Crypto for them takes a tenth of a call.
  ["crypto.getRandomValues(view)", "view.set(view.map(() => Math.random() * 256))"],
  // Reins supplies the module's bytes, so the loader need not read or copy them.
  ['import { readFile } from "fs/promises";', "var readFile;"],
  ["return new Uint8Array(wasmBinary);", "return wasmBinary;"],
];

const patchLoader = (code) =>
  `${LOADER_PATCHES.reduce((whole, [old, replacement]) => replaceOnce(whole, old, replacement), Buffer.from(code))}`;

export const patchJq = {
  name: "patch-jq",
  transform: {
    filter: { id: /jq-wasm[\\/]dist[\\/](index\.mjs|build[\\/]jq\.wasm\.base64\.embedded)$/ },
    handler: (code, id) => ({ code: id.endsWith(".embedded") ? enlargeModule(code) : patchLoader(code), map: null }),
  },
};
