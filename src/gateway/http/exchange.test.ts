import { IncomingMessage, ServerResponse } from "node:http";
import { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { startExchange } from "./exchange.ts";

test.each([true, false])(
  "a whole reply waits for the write of its decision (which succeeds: %s)",
  async (isWritten) => {
    const outcomes = [];
    let finishWrite;
    function decide(outcome) {
      outcomes.push(outcome);
      return new Promise((resolve) => {
        finishWrite = resolve;
      });
    }
    const request = new IncomingMessage(new Socket());
    const response = new ServerResponse(request);
    const options = { audit: { forRequest: () => ({ decide }) }, idle: 1000, timeLimit: 60_000 };

    startExchange(request, response, {}, options).answer(200, {}, Buffer.from("{}"));
    await nextTurn();
    expect(outcomes).toMatchObject([{ decision: "allow", status: 200 }]);
    expect(response.writableEnded).toBe(false);

    finishWrite(isWritten);
    await nextTurn();
    expect(response.writableEnded).toBe(true);
  },
);
