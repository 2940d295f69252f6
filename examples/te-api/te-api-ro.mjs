#!/usr/bin/env node
import { teApi } from "./cli.mjs";

await teApi({ bin: "te-api-ro", readOnly: true }).run(process.argv.slice(2));
