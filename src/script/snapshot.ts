/**
 * Runs when Reins is built. Its export is QuickJS with the guest already loaded, since restoring that takes less
 * time than setting it up for each script.
 */
import { QuickJS } from "quickjs-wasi";
import wasm from "quickjs-wasi/quickjs.wasm?base64";
import guestCode from "./guest.ts?source";
import { packSnapshot } from "./snapshot-file.ts";

// A clock that stands still makes every build the same.
const vm = await QuickJS.create({ wasm, wasi: () => ({ clock_time_get: () => 0 }) });
// The engine supplies these functions when it restores the snapshot.
const hostFunctions = ["send", "random"].map((name) => vm.newFunction(name, () => vm.undefined));
const load = vm.evalCode(`(function (send, random) { const exports = {}; ${guestCode}\n return exports.guest; })`);
const guest = vm.exportHandle(vm.callFunction(load, vm.undefined, ...hostFunctions));

export default packSnapshot(vm.snapshot(), guest);
