import fc from "fast-check";
import { expect, test } from "vitest";
import { parseLinks } from "./link-header.ts";

test("each link is found by its relation, whatever its URL and its other parameters hold", () => {
  const link = fc.record({
    url: fc.webUrl({ withQueryParameters: true }),
    title: fc.stringMatching(/^[<>,;="\\ a]*(rel=x)?$/),
    quote: fc.constantFrom("", '"'),
  });
  const property = fc.property(fc.array(link), (links) => {
    const header = links
      .map(({ url, title, quote }, n) => `<${url}> ; title=${JSON.stringify(title)};REL=${quote}R${n}${quote}`)
      .join(", ");
    expect([...parseLinks(header)].map(([relation, { url }]) => [relation, url])).toEqual(
      links.map(({ url }, n) => [`r${n}`, url]),
    );
  });
  fc.assert(property, { seed: 11 });
});
