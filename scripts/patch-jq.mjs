// jq-wasm is compiled with 256 MB of memory, which jq's values fill at about 30 MB of JSON, and it has no option for
// more. This raises the limit to WebAssembly's 4 GB, in the module and in its loader. The memory still starts small.

/** The module's memory section, with a maximum of 4,096 pages and of 65,535. */
const SMALL_MEMORY = Buffer.from("0506010180028020", "hex");
const LARGE_MEMORY = Buffer.from("050701018002ffff03", "hex");

function replaceOnce(whole, old, replacement) {
  const at = whole.indexOf(old);
  if (at < 0 || whole.lastIndexOf(old) !== at) throw new Error("jq-wasm has changed. Update scripts/jq-memory.mjs.");
  return Buffer.concat([whole.subarray(0, at), Buffer.from(replacement), whole.subarray(at + old.length)]);
}

function enlargeModule(code) {
  const [encoded = ""] = /AGFzbQ[\w+/=]+/.exec(code) ?? [];
  const module = replaceOnce(Buffer.from(encoded, "base64"), SMALL_MEMORY, LARGE_MEMORY);
  return code.replace(encoded, module.toString("base64"));
}

function enlargeLoader(code) {
  const roomy = replaceOnce(Buffer.from(code), "getHeapMax = () => 268435456", `getHeapMax = () => ${65535 * 65536}`);
  // When even that is full, the loader would print "Aborted()" beside our own error.
  return `${replaceOnce(roomy, "console.error(message);", "")}`;
}

export const jqMemory = {
  name: "jq-memory",
  transform: {
    filter: { id: /jq-wasm[\\/]dist[\\/](index\.mjs|build[\\/]jq\.wasm\.base64\.embedded)$/ },
    handler: (code, id) => ({ code: id.endsWith(".embedded") ? enlargeModule(code) : enlargeLoader(code), map: null }),
  },
};
