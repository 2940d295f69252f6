import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";

export interface CallbackWait {
  accepts(url: URL): boolean;
  /** Lines in which the address may be pasted, for a browser that cannot reach this machine. */
  pasted: AsyncIterable<Uint8Array>;
  onWrongPaste(): void;
  milliseconds: number;
}

/** A loopback address that waits for a browser to come back from a login. */
export interface Callback {
  url: string;
  /** Resolves to the first address that is accepted, whether requested or pasted, or to `undefined` when time is up. */
  wait(options: CallbackWait): Promise<URL | undefined>;
  close(): void;
}

/** Listens at `address`, on a free port if it names none. */
export async function openCallback(address: string): Promise<Callback> {
  const { port: givenPort, hostname } = new URL(address);
  const server = createServer();
  await once(server.listen(Number(givenPort), hostname.replace(/^\[|\]$/g, "")), "listening");
  const port = `${(server.address() as AddressInfo).port}`;
  const url = givenPort ? address : Object.assign(new URL(address), { port }).href;
  return {
    url,
    wait: (options) => waitForAddress(server, url, options),
    close: () => server.close().closeAllConnections(),
  };
}

async function waitForAddress(server: Server, base: string, options: CallbackWait): Promise<URL | undefined> {
  const { accepts, pasted, onWrongPaste, milliseconds } = options;
  const input = pasted instanceof Readable ? pasted : Readable.from(pasted);
  function parseIfAccepted(text: string): URL | undefined {
    const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
    return url && accepts(url) ? url : undefined;
  }
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<URL | undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), milliseconds);
      createInterface({ input }).on("line", (line) => {
        const found = parseIfAccepted(line);
        if (found) resolve(found);
        else if (line.trim()) onWrongPaste();
      });
      server.on("request", (request, response) => {
        const found = parseIfAccepted(request.url ?? "");
        response.writeHead(found ? 200 : 400, { "content-type": "text/plain; charset=utf-8", connection: "close" });
        if (found) response.on("close", () => resolve(found));
        response.end(
          found
            ? "You can close this page, and go back to the terminal.\n"
            : "This is not the login that was started.\n",
        );
      });
    });
  } finally {
    clearTimeout(timer);
    input.destroy(); // An open stdin would keep the process alive.
  }
}
