import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createSecrets, createStreamMasker, hideInValue, isSecretHeader, maskChunks } from "./secrets.ts";

function knowing(credential, place?) {
  const secrets = createSecrets();
  secrets.add(credential, place);
  return secrets;
}

const maskText = (secrets, text) => `${createStreamMasker(secrets.credentials()).end(Buffer.from(text))}`;

function inChunks(whole, size) {
  return Array.from({ length: Math.ceil(whole.length / size) }, (_, n) => whole.subarray(n * size, (n + 1) * size));
}

test.each([
  "X-Pagerduty-Token",
  "X-Nextcloud-Token",
  "X-Statuspage-Api-Key",
  "x-page-access-token",
  "Proxy-Authorization",
  "Set-Cookie",
  "X-RapidAPI-Key",
  "api_key",
])("%s is a secret header", (name) => expect(isSecretHeader(name)).toBe(true));

test.each(["X-Next-Page-Token", "x-next-token", "X-Continuation-Token", "Idempotency-Key", "X-Token-Count"])(
  "%s is not a secret header",
  (name) => expect(isSecretHeader(name)).toBe(false),
);

describe("the rule for results", () => {
  test.each([
    ["0123456789abcdef", "x0123456789abcdefx", "x[redacted]x"],
    ["1234567890123456", '{"key":1234567890123456}', '{"key":"[redacted]"}'],
    ["k3y-42", "k3y-42, k3y-421, xk3y-42, k3y-42-old", "[redacted], k3y-421, xk3y-42, k3y-42-old"],
    ["k3y-42", String.raw`"a\nk3y-42" u=x%3Dk3y-42%26y`, String.raw`"a\n[redacted]" u=x%3D[redacted]%26y`],
    ["admin", '{"admin":1,"role":"admin","password":"admin"}', '{"admin":1,"role":"admin","password":"[redacted]"}'],
    ["admin", '{"secret":"admin panel","token":"administrators"}', '{"secret":"admin panel","token":"administrators"}'],
    ["admin", "/admin?role=admin&appid=admin", "/admin?role=admin&appid=[redacted]"],
    ["admin", String.raw`"?a=1\u0026appid=admin"`, String.raw`"?a=1\u0026appid=[redacted]"`],
    ["admin", "back=%2Fx%3Faccess_token%3Dadmin", "back=%2Fx%3Faccess_token%3D[redacted]"],
    ["admin", "<apiKey>admin</apiKey> Bearer admin", "<apiKey>[redacted]</apiKey> Bearer [redacted]"],
    ["admin", "https://admin:admin@db.test/", "https://admin:[redacted]@db.test/"],
    ["1234", '{"id":1234,"password":1234}', '{"id":1234,"password":"[redacted]"}'],
  ])("with %s, %s becomes %s", (credential, text, masked) => {
    expect(maskText(knowing(credential, "appid"), text)).toBe(masked);
  });

  test("a parsed value is masked as its JSON text is", () => {
    const value = { admin: [1], role: "admin", token: ["admin"], next: new URL("https://a.test/?token=admin") };
    const secrets = knowing("admin");
    const masked = hideInValue(secrets.credentials(), value);
    expect(JSON.stringify(masked)).toBe(maskText(secrets, JSON.stringify(value)));
    expect(masked.token).toEqual(["[redacted]"]);
  });

  test("a value with no credential is not copied", () => {
    const value = { list: [{ at: new Date(0), size: Number.NaN }] };
    expect(hideInValue(knowing("k3y-42").credentials(), value)).toBe(value);
  });

  test("a credential that is a key is masked", () => {
    expect(hideInValue(knowing("k3y-42").credentials(), { "k3y-42": 1 })).toEqual({ "[redacted]": 1 });
  });

  test("a secret input is not a credential", () => {
    const secrets = createSecrets();
    secrets.addInput("k3y-42");
    expect(maskText(secrets, "k3y-42")).toBe("k3y-42");
    expect(secrets.redact("k3y-42")).toBe("[redacted]");
  });

  test("every usual encoding of any credential is found", () => {
    const encodings = [
      (text) => text,
      encodeURIComponent,
      (text) => encodeURIComponent(encodeURIComponent(text)),
      (text) => `${new URLSearchParams({ a: text })}`.slice(2),
      (text) => JSON.stringify(text).slice(1, -1).replaceAll("/", "\\/"),
      (text) => text.replace(/[^a-z\d]/gi, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
      (text) => text.replace(/[^a-z\d]/giu, (character) => `&#${character.codePointAt(0)};`),
    ];
    const credentials = fc.string({ unit: fc.constantFrom(...`aZ9/+= %&"'\\<ñ😀`), minLength: 16 });
    const property = fc.property(credentials, fc.constantFrom(...encodings), (credential, encode) => {
      expect(maskText(knowing(credential), `(${encode(credential)})`)).toBe("([redacted])");
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});

test("a text is masked alike, however many other secrets are known", () => {
  const letters = fc.constantFrom(...`ab1/ %\\ñ😀`);
  const values = fc.array(fc.string({ unit: letters, minLength: 1, maxLength: 18 }), { minLength: 1, maxLength: 6 });
  const encode = fc.constantFrom(String, encodeURIComponent, JSON.stringify, (text) => `"token":"${text}"`);
  const parts = fc.array(fc.tuple(fc.nat(), encode, fc.string({ unit: letters, maxLength: 2 })));
  const others = createSecrets();
  for (let n = 0; n < 300; n++) others.addInput(`ab1/Other-${n}`);
  const property = fc.property(values, parts, (known, picks) => {
    const all = [...known, ...known.map((value) => `${value}b`)];
    const text = picks.map(([at, write, gap]) => write(all[at % all.length]) + gap).join("");
    const [few, many] = [createSecrets(), createSecrets(others)];
    for (const secrets of [few, many]) for (const value of all) secrets.addInput(value);
    expect(many.redactQuoted({ text, [text]: 1 })).toEqual(few.redactQuoted({ text, [text]: 1 }));
    expect(many.redact(text)).toBe(few.redact(text));
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
  expect(others.redact("ab1%2FOther-29 ab1/Other-299 ab1/Other-300")).toBe("[redacted] [redacted] ab1/Other-300");
});

describe("a stream", () => {
  test.each(["s3cret/key", "/s3cret/key", "admin", "12345678", "s3cret/key/0123456789"])(
    "with %s is masked as a whole body is, wherever its chunks end",
    async (credential) => {
      const search = knowing(credential).credentials();
      const spelled = ["/", "%2F", "\\/", "\\u002f"].map((slash) => credential.replaceAll("/", slash));
      const words = fc.constantFrom(
        ...spelled,
        credential.slice(0, 3),
        '"token":',
        '"',
        "&token=",
        "%26",
        " ",
        "x",
        ":",
      );
      const bytes = fc.uint8Array().map((some) => Buffer.from(some).toString("latin1"));
      const property = fc.asyncProperty(
        fc.array(fc.oneof({ arbitrary: words, weight: 9 }, { arbitrary: bytes, weight: 1 }), { size: "medium" }),
        fc.integer({ min: 1, max: 40 }),
        async (parts, size) => {
          const whole = Buffer.from(parts.join(""), "latin1");
          const streamed = await buffer(maskChunks(inChunks(whole, size), createStreamMasker(search)));
          expect(streamed.toString("latin1")).toBe(createStreamMasker(search).end(whole).toString("latin1"));
        },
      );
      await fc.assert(property, { seed: 7 });
    },
  );

  test("with no credential keeps every byte", () => {
    const property = fc.property(fc.uint8Array(), (bytes) => {
      expect(createStreamMasker(knowing("s3cret/key").credentials()).end(bytes)).toEqual(Buffer.from(bytes));
    });
    fc.assert(property, { seed: 7 });
  });

  test.each([
    ['{"task":"s3cret"}', '{"task":"s3cret"}'],
    ["data: s3\n\nkey=s3c", "data: s3\n\nkey="],
    ['{"a":"s3cret/key"}', '{"a":"[redacted]"}'],
  ])("holds back only what may start a credential: %j", (chunk, passed) => {
    expect(`${createStreamMasker(knowing("s3cret/key").credentials()).push(Buffer.from(chunk))}`).toBe(passed);
  });
});

describe("redaction", () => {
  test("leaves our own words and keys alone", () => {
    const report = { token: 1, message: "The token request failed.", hint: "demo auth login --with-token" };
    expect(knowing("token").redact(report)).toBe(report);
  });

  test("hides a secret input of one character only as a whole value", () => {
    const secrets = createSecrets();
    secrets.addInput("/");
    expect(secrets.redact({ pin: "/", form: "pin=/&a=b", url: "https://a.test/b" })).toEqual({
      pin: "[redacted]",
      form: "pin=[redacted]&a=b",
      url: "https://a.test/b",
    });
  });

  test("hides a word-like secret anywhere in what a server said", () => {
    expect(knowing("admin").redactQuoted({ admin: "admin is unknown to the administrators" })).toEqual({
      admin: "[redacted] is unknown to the administrators",
    });
  });

  test.each([
    ["admin", "admin list --name admin", "admin list --name admin"],
    ["admin", "call me --token admin --password=admin", "call me --token [redacted] --password=[redacted]"],
    ["k3y-42", "request GET /a?key=k3y-42", "request GET /a?key=[redacted]"],
    ["k3y-42", "call note --text=my~key~is~k3y-42", "call note --text=[redacted]"],
    ["k3y-42", "call me --header X-Key:~Bearer~k3y-42", "call me --header X-Key:~[redacted]"],
  ])("with %s, the command line %s becomes %s", (credential, typed, redacted) => {
    const toArgv = (line) => line.split(" ").map((word) => word.replaceAll("~", " "));
    expect(knowing(credential).redactArgv(toArgv(typed))).toEqual(toArgv(redacted));
  });

  test("a batch line's secrets add to the session's, and are forgotten with it", () => {
    const session = knowing("admin", "appid");
    const line = createSecrets(session);
    line.addInput("hunter2");
    expect(line.redact("appid=admin hunter2")).toBe("appid=[redacted] [redacted]");
    expect(session.isIn("hunter2")).toBe(false);
  });
});
