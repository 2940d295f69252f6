#!/usr/bin/env node
import type { main } from "../tool/main.ts";
import { createLoader } from "./loader.ts";

/** The bundler fills this in. */
declare const FIRST_CHUNK: string;

/** A launcher requires this file, and calls it with its app's name first. */
export const run = (createLoader(__dirname, require)(FIRST_CHUNK) as { main: typeof main }).main;

if (require.main === module) void run(process.argv.slice(2));
