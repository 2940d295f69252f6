import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";

/** A folder that lasts for one test, and a way to put text, bytes or JSON in it. */
export function folder() {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "reins-test-")));
  onTestFinished(() => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  const write = (name, content) => {
    const file = path.resolve(dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(
      file,
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    return file;
  };
  return { dir, write, read: (name, encoding = "utf8") => fs.readFileSync(path.resolve(dir, name), encoding) };
}
