import { expect, test } from "vitest";
import { createSecrets } from "../base/secrets.ts";
import { quoteServer } from "./server-message.ts";

test.each([
  ["GitHub", { message: "No such bin", documentation_url: "/docs" }],
  ["OAuth 2.0", { error: "invalid_request", error_description: "No such bin" }],
  ["RFC 9457", { title: "Missing", detail: "No such bin" }],
  ["Stripe", { error: { type: "invalid_request_error", message: "No such bin" } }],
  ["GraphQL", { errors: [{ message: "No such bin" }, { message: "No such bin" }] }],
  ["Jira", { errorMessages: ["No such bin"], errors: {} }],
  ["Elasticsearch", { error: { reason: "No such bin" }, status: 404 }],
  ["Qdrant", { status: { error: "No such bin" }, time: 0.1 }],
  ["AWS", { __type: "NotFound", Message: "No such bin" }],
  ["Salesforce", [{ errorCode: "NOT_FOUND", message: "No such bin" }]],
  ["S3", '<?xml version="1.0"?><Error><Code>NoSuchKey</Code><Message>No such bin</Message></Error>'],
  ["SOAP", "<Fault><faultstring>No such bin</faultstring></Fault>"],
  ["a proxy", "<html><head><title>No such\n bin</title></head></html>"],
  ["plain text", "No such bin\n  at find (bins.js:1)"],
])("%s", (_, body) => {
  expect(quoteServer(body, createSecrets())).toBe("No such bin");
});

test.each([
  [{ detail: [{ loc: ["body", "name"], msg: "Field required" }] }, "body.name: Field required"],
  [{ errors: { name: ["is taken", "is short"] } }, "name: is taken; is short"],
  [{ errors: ["a", "b", "c", "d", "e"] }, "a; b; c (and 2 more)"],
  [{ status: "error", code: 4 }, undefined],
  ["<html><body>Oops</body></html>", undefined],
])("%j gives %j", (body, message) => {
  expect(quoteServer(body, createSecrets())).toBe(message);
});

test("a long message is cut, and never through a secret", () => {
  const secrets = createSecrets();
  const secret = "k".repeat(80);
  secrets.add(secret);
  const message = quoteServer({ message: `${"x".repeat(260)}${secret}${"y".repeat(500)}` }, secrets);
  expect(message).not.toContain("kk");
  expect(message.length).toBeLessThanOrEqual(300);
});
