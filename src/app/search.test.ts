import { expect, test } from "vitest";
import { buildIndex } from "../search/build.ts";
import { searchCommands } from "./search.ts";

/** An app whose catalog indexes these reads, by name and path, but withholds some of them. */
function source(bin: string, paths: Record<string, string>, isWithheld = (_name: string) => false) {
  const entries = Object.entries(paths).map(([name, path]) => ({
    name,
    path,
    summary: name,
    effect: "read",
    requiredInputs: path.includes("{id}") ? [{ name: "id" }] : [],
  }));
  const index = buildIndex(entries);
  const command = (name: string) => (isWithheld(name) ? undefined : { name, operation: { parameters: [] } });
  return { app: { bin, commands: new Map() }, catalog: { index: (key) => index.get(key), command }, readOnly: false };
}

test("a search over several apps orders their hits together, and says whose each is", async () => {
  const sources = [source("depot", { "get van-trips": "/vans/{id}/trips" }), source("fleet", { "get vans": "/vans" })];
  const hits = await searchCommands(sources, { text: "vans" }, 5);
  expect(hits.map(({ source, command }) => `${source.app.bin} ${command.name}`)).toEqual([
    "fleet get vans",
    "depot get van-trips",
  ]);
});

test("commands that a catalog withholds do not count towards the limit, and are not named as needs", async () => {
  const withheld = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`get vans v${n}`, `/v${n}/vans`]));
  const paths = { ...withheld, "get van-trip-stops": "/vans/{id}/trips/stops" };
  const [open] = await searchCommands([source("depot", paths)], { text: "stops" }, 1);
  expect(open.needs).toHaveLength(1);

  const hits = await searchCommands([source("depot", paths, (name) => name in withheld)], { text: "vans" }, 1);
  expect(hits).toMatchObject([{ command: { name: "get van-trip-stops" }, needs: [] }]);
});
