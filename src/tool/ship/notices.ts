import { join } from "node:path";
import { listFolder, readBytes, statOf } from "../../host/fs/files.ts";

/** The licences of the libraries that these bundled files belong to. */
export function notices(files: Iterable<string>): string {
  const folders = new Set(
    [...files].flatMap((file) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? []),
  );
  return [...folders]
    .filter((folder) => statOf(join(folder, "package.json")))
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(`${readBytes(join(folder, "package.json"))}`);
      const file = listFolder(folder).find((one) => /^licen[cs]e/i.test(one) && statOf(join(folder, one))?.isFile());
      return `${name} ${version} (${license})\n\n${file ? `${readBytes(join(folder, file))}`.trim() : ""}\n`;
    })
    .join(NOTICE_RULE);
}

export const NOTICE_RULE = `\n${"-".repeat(80)}\n\n`;
