// The floor for an unbundled SDK app: an ES module that imports Zod and makes the same request.
import { createRequire } from "node:module";
import * as z from "zod";

// Importing node:http as an ES module is slow on newer Node.js, which would flatter the comparison.
const { get } = createRequire(import.meta.url)("node:http");
const { url } = z.object({ url: z.string() }).parse({ url: process.argv[2] });
get(url, (reply) => reply.pipe(process.stdout));
