import { expect, inject, test } from "vitest";
import { issue, sandbox, startGateway } from "../support/gateway.ts";
import { dataOf, errorOf, printed } from "../support/outcome.ts";
import { machine } from "../support/process.ts";

const { url, ca, client_cert: cert, client_key: key, nobody_token: nobodyToken } = inject("k8s");
const env = { KUBE_CA_CERT: ca, KUBE_CLIENT_CERT: cert, KUBE_CLIENT_KEY: key };
const WHO_AM_I = ["call", "POST /apis/authentication.k8s.io/v1/selfsubjectreviews", "--json-body", "{}"];
const userOf = (result) => dataOf(result).status.userInfo.username;

/** The document is only served to a known user, so it is downloaded with the certificate. */
async function added() {
  const box = machine();
  printed(await box.reins(`add kube ${url}/openapi/v3/apis/authentication.k8s.io/v1`, { env }));
  return box;
}

test("a certificate from variables or from a profile is the user that Kubernetes sees", async () => {
  const { reins } = await added();
  expect(userOf(await reins(["kube", ...WHO_AM_I], { env }))).toBe("cert-admin");
  printed(await reins(`kube profile set admin --client-cert ${cert} --client-key ${key} --ca-cert ${ca}`));
  expect(userOf(await reins(["kube", ...WHO_AM_I, "--profile", "admin"]))).toBe("cert-admin");
});

test("a profile's token is not outranked by the environment's certificate", async () => {
  const { reins } = await added();
  printed(await reins(["kube", "profile", "set", "nobody", "--token-command", `echo ${nobodyToken}`]));
  expect(userOf(await reins(["kube", ...WHO_AM_I, "--profile", "nobody"], { env }))).toBe("nobody");
});

test("without the certificate, search still works and a call says that it sent no credential", async () => {
  const { reins } = await added();
  const options = { env: { KUBE_CA_CERT: ca } };
  expect(printed(await reins("kube search token review", options))).toMatch(/tokenreview/i);
  expect(errorOf(await reins(["kube", ...WHO_AM_I], options), 3).hint).toMatch("No credential was sent");
});

test("a gateway holds the certificate for a sandbox", async () => {
  const box = await added();
  Object.assign(box.env, env);
  const gateway = await startGateway(box, "kube");
  const { token } = await issue(box, "kube", "--allow", "POST /apis/authentication.k8s.io/v1/selfsubjectreviews");
  expect(userOf(await sandbox("kube", gateway.url, token).run(WHO_AM_I))).toBe("cert-admin");
});
