import type { Command } from "../run/app.ts";

export const commands: Command[] = [];
