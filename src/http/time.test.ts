import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { parseDate, parseWait } from "./time.ts";

const NOW = Date.UTC(2030, 10, 6, 8, 0, 0);

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["120", 120],
  [" 0.25 ", 0.25],
  [`${NOW / 1000 + 90}`, 90],
  [`${NOW / 1000 + 1.5}`, 2],
  [`${NOW + 90_000}`, 90],
  [`${NOW / 1000 - 90}`, 0],
  ["6m0s", 360],
  ["1h2m3.5s", 3723.5],
  ["20ms", 0.02],
  ["Wed, 06 Nov 2030 08:01:30 GMT", 90],
  ["Wed, 6 Nov 2030 09:01:30 +0100", 90],
  ["Wednesday, 06-Nov-30 08:01:30 GMT", 90],
  ["Wed Nov  6 08:01:30 2030", 90],
  ["2030-11-06T08:01:30Z", 90],
  ["2030-11-06T08:01:30", 90],
  ["2030-11-06T08:02Z", 120],
])("%s is a wait of %d s, in any local time zone", (text, seconds) => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  expect(parseWait(text, NOW)).toBe(seconds);
});

test.each(["", "-5", "soon", "in 5", "5 minutes", "1,2", "Wed Foo  6 08:01:30 2030"])("%j is no wait", (text) => {
  expect(parseWait(text, NOW)).toBeUndefined();
});

test.each([
  ["80", 2080],
  ["81", 1981],
])("the two-digit year %s is %d, at most 50 years ahead", (digits, year) => {
  expect(parseDate(`Monday, 01-Jan-${digits} 00:00:00 GMT`, NOW)).toBe(Date.UTC(year, 0, 1));
});

test("every way to write one moment gives the same wait", () => {
  const property = fc.property(fc.nat(10 ** 8), (seconds) => {
    const date = new Date(NOW + seconds * 1000);
    const [weekday, day, month, year, time] = date.toUTCString().replace(",", "").split(" ");
    const texts = [
      `${seconds}`,
      `${Math.floor(seconds / 60)}m${seconds % 60}s`,
      `${+date}`,
      `${+date / 1000}`,
      date.toUTCString(),
      date.toISOString(),
      `${weekday}day, ${day}-${month}-${year.slice(2)} ${time} GMT`,
      `${weekday} ${month} ${day.replace(/^0/, " ")} ${time} ${year}`,
    ];
    for (const text of texts) expect(parseWait(text, NOW), text).toBe(seconds);
  });
  fc.assert(property, { seed: 1 });
});
