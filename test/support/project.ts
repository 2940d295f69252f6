// A user's project, outside the repository.
import fs from "node:fs";
import path from "node:path";
import { machine, ROOT } from "./process.ts";

/** A machine whose working folder has this build of Reins installed, with Zod and Node's types. */
export function linkedProject() {
  const box = machine();
  const modules = path.join(box.dir, "node_modules");
  fs.mkdirSync(modules);
  fs.symlinkSync(ROOT, path.join(modules, "reins"));
  for (const name of ["zod", "@types", "rolldown"]) {
    fs.symlinkSync(path.join(ROOT, "node_modules", name), path.join(modules, name));
  }
  return box;
}

/** The compiler's complaints about the project. */
export async function typeCheck(box) {
  const { stdout, stderr } = await box.exec([process.execPath, path.join(ROOT, "node_modules/typescript/bin/tsc")]);
  return stdout + stderr;
}
