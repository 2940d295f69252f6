// The API of the trial that no model knows, and three sets of tasks for it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createData, KEY, statementTotal } from "./freight-data.mjs";

const start = createData();
const accountNamed = (name) => start.accounts.find(({ tradingName }) => tradingName === name).acctNo;
const state = async (url) => (await fetch(`${url}/trial/state`, { headers: { "x-frt-key": KEY } })).json();
const KEYS = { consignments: "consignmentNo", accounts: "acctNo", vehicles: "id" };

/** True if exactly the chosen records now pass `isChanged`, which gets `undefined` for one that is gone. */
const changes = (list, isChosen, isChanged) => async (url) => {
  const now = new Map((await state(url))[list].map((record) => [record[KEYS[list]], record]));
  return start[list].every(
    (record) => !!isChanged(now.get(record[KEYS[list]])) === (isChosen(record) || !!isChanged(record)),
  );
};

const books = (fields) => async (url) => {
  const added = (await state(url)).consignments.filter(({ consignmentNo }) => consignmentNo.startsWith("CN9"));
  return added.length === 1 && Object.entries(fields).every(([name, value]) => added[0][name] === value);
};

const consignments = (test) => start.consignments.filter(test);
const highest = (records, field) => records.toSorted((a, b) => b[field] - a[field])[0];

export const freight = {
  title: "a company's freight platform",
  async start(folder) {
    const server = spawn(process.execPath, [path.join(import.meta.dirname, "freight-server.mjs")], {
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const url = `${(await once(server.stdout, "data"))[0]}`.trim();
    server.stdout.destroy();
    server.unref();
    fs.writeFileSync(folder, `${server.pid}`);
    return { url, documentUrl: `${url}/openapi.json`, variables: { FREIGHT_API_KEY: KEY } };
  },
  stop: (folder) => process.kill(Number(fs.readFileSync(folder, "utf8"))),
  seed() {},
  tasks: {
    a: [
      {
        text: "How many kilograms in all are in transit to the depot GLA?",
        answer: consignments(({ status, destDepot }) => status === "IN_TRANSIT" && destDepot === "GLA").reduce(
          (sum, { grossKg }) => sum + grossKg,
          0,
        ),
      },
      {
        text: "Which vehicle has driven furthest? Give its registration plate.",
        answer: highest(start.vehicles, "odometer_km").reg_plate,
      },
      {
        text: "Run the November 2026 statement of the customer Quarry Glass. What is its total, in cents?",
        answer: statementTotal(accountNamed("Quarry Glass"), "2026-11"),
      },
      {
        text: "Release every held consignment of the customer Upland Timber, because it has paid.",
        check: changes(
          "consignments",
          ({ acctNo, status }) => acctNo === accountNamed("Upland Timber") && status === "HELD",
          (now) => now?.releasedFor === "PAID",
        ),
      },
      {
        text: "Discard every draft consignment that is bound for the depot SOU.",
        check: changes(
          "consignments",
          ({ status, destDepot }) => status === "DRAFT" && destDepot === "SOU",
          (now) => !now,
        ),
      },
      {
        text: "Book an express consignment of 120 kg to the depot NCL for the customer Canal Tea.",
        check: books({ acctNo: accountNamed("Canal Tea"), destDepot: "NCL", grossKg: 120, svcLevel: "EXP" }),
      },
      {
        text: "Put the account of the customer Meadow Wool on stop.",
        check: changes(
          "accounts",
          ({ tradingName }) => tradingName === "Meadow Wool",
          (now) => now.onStop === true,
        ),
      },
    ],
    b: [
      { text: "How many customer accounts are on stop?", answer: start.accounts.filter(({ onStop }) => onStop).length },
      {
        text: "Which delivered consignment of the customer Riverside Timber is the heaviest? Give its number.",
        answer: highest(
          consignments(({ acctNo, status }) => acctNo === accountNamed("Riverside Timber") && status === "DELIVERED"),
          "grossKg",
        ).consignmentNo,
      },
      {
        text: "Run the September 2026 statement of the customer Foundry Paper. What is its total, in cents?",
        answer: statementTotal(accountNamed("Foundry Paper"), "2026-09"),
      },
      {
        text: "Take every vehicle that has driven more than 450,000 km out of service.",
        check: changes(
          "vehicles",
          ({ odometer_km }) => odometer_km > 450_000,
          (now) => now.out_of_service === true,
        ),
      },
      {
        text: "Send every booked consignment that is bound for the depot BRS to the depot CDF instead.",
        check: changes(
          "consignments",
          ({ status, destDepot }) => status === "BOOKED" && destDepot === "BRS",
          (now) => now?.destDepot === "CDF",
        ),
      },
      {
        text: "Change the contact email of the customer Harbour Steel to billing@example.com.",
        check: changes(
          "accounts",
          ({ tradingName }) => tradingName === "Harbour Steel",
          (now) => now.contact.email === "billing@example.com",
        ),
      },
      {
        text: "Book a standard consignment of 75 kg to the depot LDS for the customer Northgate Wool.",
        check: books({ acctNo: accountNamed("Northgate Wool"), destDepot: "LDS", grossKg: 75, svcLevel: "STD" }),
      },
    ],
    c: [
      {
        text: "How many express consignments are held?",
        answer: consignments(({ status, svcLevel }) => status === "HELD" && svcLevel === "EXP").length,
      },
      {
        text: "How many kilometres in all have the vehicles of the depot NCL driven?",
        answer: start.vehicles
          .filter(({ home_depot }) => home_depot === "NCL")
          .reduce((sum, { odometer_km }) => sum + odometer_km, 0),
      },
      {
        text: "Run the December 2026 statement of the customer Canal Steel. What is its total, in cents?",
        answer: statementTotal(accountNamed("Canal Steel"), "2026-12"),
      },
      {
        text: "Raise the credit limit of every customer whose limit is under 2,000.00 to 2,500.00.",
        check: changes(
          "accounts",
          ({ creditLimitCents }) => creditLimitCents < 200_000,
          (now) => now.creditLimitCents === 250_000,
        ),
      },
      {
        text: "Discard every draft consignment of the customer Quarry Timber.",
        check: changes(
          "consignments",
          ({ acctNo, status }) => acctNo === accountNamed("Quarry Timber") && status === "DRAFT",
          (now) => !now,
        ),
      },
      {
        text: "Move the vehicle with the plate FR21 TRK to the depot SOU.",
        check: changes(
          "vehicles",
          ({ reg_plate }) => reg_plate === "FR21 TRK",
          (now) => now.home_depot === "SOU",
        ),
      },
      {
        text: "Book an express consignment of 310 kg to the depot GLA for the customer Foundry Glass.",
        check: books({ acctNo: accountNamed("Foundry Glass"), destDepot: "GLA", grossKg: 310, svcLevel: "EXP" }),
      },
    ],
  },
};
