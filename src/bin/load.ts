/** How the SDK's ES modules reach the chunks. They share one loader, and so one copy of each chunk. */
import { createLoader } from "./loader.ts";

export const load = createLoader(__dirname, require);
