import { randomBytes } from "node:crypto";
import { expect, inject, test } from "vitest";
import { dataOf, errorOf, printed } from "../support/outcome.ts";
import { machine } from "../support/process.ts";

const { url, token, ca } = inject("k8s");
const DEPLOYMENTS = "/apis/apps/v1/namespaces/{namespace}/deployments";

const manifest = (name) => `# As kubectl's users write it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  creationTimestamp: null
  labels:
    app.kubernetes.io/name: web
spec:
  replicas: 2
  selector:
    matchLabels: &labels {app: web}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 25%}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
      - name: web
        image: nginx:1.27
        ports:
        - containerPort: 80
        readinessProbe:
          httpGet: {path: /, port: 80}
        resources:
          limits: {cpu: 1, memory: 128Mi}
      - name: logs
        image: busybox:1.37
        args: [sleep, "3600"]
`;

/** The API added from one of its live documents, and a new Deployment made from a manifest. */
async function withDeployment(document) {
  const box = machine();
  const env = { NODE_EXTRA_CA_CERTS: ca, KUBE_TOKEN: token };
  const download = ["curl", "-fsS", "--cacert", ca, "-H", `Authorization: Bearer ${token}`, "-o", "api.json"];
  printed(await box.exec([...download, url + document]));
  printed(await box.reins(["add", "kube", "api.json", "--base-url", url]));
  const name = `web-${randomBytes(4).toString("hex")}`;
  const call = (operation, ...argv) => box.reins(["kube", "call", operation, "default", ...argv], { env });
  const created = dataOf(await call(`POST ${DEPLOYMENTS}`, "--body-file", box.write("web.yaml", manifest(name))));
  const patch = async (...argv) => dataOf(await call(`PATCH ${DEPLOYMENTS}/{name}`, name, ...argv));
  return { ...box, created, call, patch };
}

const imagesOf = ({ spec }) => spec.template.spec.containers.map(({ image }) => image);

test.each(["/openapi/v3/apis/apps/v1", "/openapi/v2"])(
  "with %s, a manifest makes a Deployment, and a new image leaves its other container",
  async (document) => {
    const { created, patch } = await withDeployment(document);
    expect(created.metadata.labels).toEqual({ "app.kubernetes.io/name": "web" });
    expect(created.spec.strategy.rollingUpdate).toEqual({ maxSurge: 1, maxUnavailable: "25%" });
    expect(created.spec.template.spec.containers[0].readinessProbe.httpGet.port).toBe(80);

    const body = { spec: { template: { spec: { containers: [{ name: "web", image: "nginx:1.28" }] } } } };
    const patched = await patch("--json-body", JSON.stringify(body));
    expect(imagesOf(patched)).toEqual(["nginx:1.28", "busybox:1.37"]);
    expect(patched.spec.template.spec.containers[0].ports).toMatchObject([{ containerPort: 80 }]);
  },
);

test("dotted flags change an image and the replicas, and null removes a label", async () => {
  const { patch } = await withDeployment("/openapi/v3/apis/apps/v1");
  const container = "--spec.template.spec.containers[0]";
  const patched = await patch(
    ...[`${container}.name`, "logs", `${container}.image`, "busybox:1.38"],
    ...["--spec.replicas", "3", "--metadata.labels.app\\.kubernetes\\.io/name", "null"],
  );
  expect(imagesOf(patched)).toEqual(["nginx:1.27", "busybox:1.38"]);
  expect(patched.spec.replicas).toBe(3);
  expect(patched.metadata.labels).toBeUndefined();
});

test("a file of two manifests is refused whole", async () => {
  const { call, write } = await withDeployment("/openapi/v3/apis/apps/v1");
  const file = write("two.yaml", `${manifest("first-of-two")}---\n${manifest("second-of-two")}`);
  expect(errorOf(await call(`POST ${DEPLOYMENTS}`, "--body-file", file), 2).message).toContain("2 YAML documents");
  expect(printed(await call(`GET ${DEPLOYMENTS}`))).not.toContain("-of-two");
});
