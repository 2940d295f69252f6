import { isBuiltin } from "node:module";
import type { Plugin } from "rolldown";

const ABSENT = "\0absent:";

/**
 * Some libraries try to load optional packages, and work without them. If such a package is not installed, this plugin
 * makes loading it always fail. Otherwise it would be looked for at run time, and Bun looks in the working folder.
 */
export const absentLibraries: Plugin = {
  name: "absent-libraries",
  async resolveId(id, importer, { kind }) {
    const isOptional = kind !== "import-statement" && importer?.includes("node_modules") && !isBuiltin(id);
    return isOptional && !(await this.resolve(id, importer, { kind })) ? ABSENT + id : null;
  },
  load(id) {
    if (!id.startsWith(ABSENT)) return null;
    const message = JSON.stringify(`Cannot find module '${id.slice(ABSENT.length)}'`);
    return `module.exports = {}; throw Object.assign(new Error(${message}), { code: "MODULE_NOT_FOUND" });`;
  },
};
