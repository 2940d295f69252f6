#!/usr/bin/env node
import { join } from "node:path";
import type { main } from "../tool/main.ts";
import { createLoader } from "./loader.ts";

/** The bundler fills in the name of the first chunk. */
declare const MAIN_CHUNK: string;

const homedir = () => (require("node:os") as typeof import("node:os")).homedir();
const load = createLoader(__dirname, require, [
  () => join(__dirname, "cache"),
  // For an install that its user cannot write to.
  () =>
    join(process.env.REINS_HOME ? join(process.env.REINS_HOME, "cache") : join(homedir(), ".cache", "reins"), "code"),
]);

/** A launcher requires this file, and calls it with its app's name first. */
export const run = (load(MAIN_CHUNK) as { main: typeof main }).main;

if (require.main === module) void run(process.argv.slice(2));
