#!/usr/bin/env node
import type { main } from "../tool/main.ts";
import { createLoader } from "./loader.ts";

/** The bundler fills this in. */
declare const FIRST_CHUNK: string;

const program = createLoader(__dirname, require)(FIRST_CHUNK) as { main: typeof main };

/**
 * A launcher requires this file, and calls this with its app's name first. All output has been written by the end,
 * and exiting there saves the time that Node.js takes to free the heap.
 */
export const run: typeof main = (argv, launch) => program.main(argv, launch).then(() => process.exit());

if (require.main === module) void run(process.argv.slice(2));
