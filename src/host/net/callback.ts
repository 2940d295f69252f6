import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";

/** A loopback address that waits for a browser to come back from a login. */
export interface Callback {
  url: string;
  /**
   * The first address that `accepts` takes, whether a browser asks for it or it is pasted as a line of `pasted`.
   * Resolves to `undefined` once the time is up.
   */
  wait(
    accepts: (url: URL) => boolean,
    pasted: AsyncIterable<Uint8Array>,
    milliseconds: number,
    onOtherLine: () => void,
  ): Promise<URL | undefined>;
  close(): void;
}

/** Listens at `address`, on a free port if it names none. */
export async function openCallback(address: string): Promise<Callback> {
  const home = new URL(address);
  const server = createServer();
  await once(server.listen(Number(home.port), home.hostname.replace(/^\[|\]$/g, "")), "listening");
  const port = `${(server.address() as AddressInfo).port}`;
  const url = home.port ? address : Object.assign(home, { port }).href;

  function wait(
    ...[accepts, pasted, milliseconds, onOtherLine]: Parameters<Callback["wait"]>
  ): Promise<URL | undefined> {
    const input = pasted instanceof Readable ? pasted : Readable.from(pasted);
    const parse = (text: string) =>
      URL.canParse(text, url) && accepts(new URL(text, url)) ? new URL(text, url) : undefined;
    let timer: NodeJS.Timeout;
    return new Promise<URL | undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), milliseconds);
      createInterface({ input }).on("line", (line) => {
        if (parse(line)) resolve(parse(line));
        else if (line.trim()) onOtherLine();
      });
      server.on("request", (request, response) => {
        const found = parse(request.url ?? "");
        response.writeHead(found ? 200 : 400, { "content-type": "text/plain; charset=utf-8", connection: "close" });
        if (found) response.on("close", () => resolve(found));
        response.end(
          found
            ? "You can close this page, and go back to the terminal.\n"
            : "This is not the login that was started.\n",
        );
      });
    }).finally(() => {
      clearTimeout(timer);
      input.destroy(); // An open stdin would keep the process alive.
    });
  }

  return { url, wait, close: () => server.close().closeAllConnections() };
}
