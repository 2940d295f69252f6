// The records that the freight API starts with.
export const KEY = "frt_trial_0123456789abcdef";

const DEPOTS = ["LDS", "BRS", "GLA", "NCL", "SOU"];
const STATUSES = ["DELIVERED", "IN_TRANSIT", "HELD", "DELIVERED", "BOOKED", "DRAFT", "DELIVERED"];
const GOODS = ["Timber", "Paper", "Glass", "Steel", "Tea", "Wool"];
const PLACES = ["Harbour", "Upland", "Riverside", "Northgate", "Quarry", "Meadow", "Foundry", "Canal"];
const audit = {
  createdBy: "svc-import",
  createdTs: "2026-03-02T08:00:00Z",
  modifiedBy: "svc-import",
  modifiedTs: "2026-03-02T08:00:00Z",
  rowVer: 1,
  srcSystem: "TMS",
};
const times = (length, make) => Array.from({ length }, (_, n) => make(n));

export const createData = () => ({
  accounts: times(48, (n) => ({
    acctNo: `A${7000 + n * 13}`,
    tradingName: `${PLACES[n % 8]} ${GOODS[n >> 3]}`,
    creditLimitCents: 100_000 * (1 + (n % 9)),
    onStop: n % 11 === 3,
    contact: { email: `accounts${n}@example.com`, phone: `0100 000 ${100 + n}` },
    ...audit,
  })),
  consignments: times(430, (n) => ({
    consignmentNo: `CN${400_000 + n * 7}`,
    acctNo: `A${7000 + (n % 6) * 13}`,
    status: STATUSES[n % 7],
    destDepot: DEPOTS[n % 5],
    grossKg: 5 + ((n * 89) % 433),
    svcLevel: n % 4 ? "STD" : "EXP",
    remarks: "Deliver to the goods entrance between eight and four.",
    ...audit,
  })),
  vehicles: times(57, (n) => ({
    id: n + 1,
    reg_plate: `FR${10 + n} TRK`,
    home_depot: DEPOTS[n % 5],
    odometer_km: 9000 * ((n * 17) % 59),
    out_of_service: false,
    notes: "",
  })),
});

export const statementTotal = (acctNo, period) =>
  [...`${acctNo}${period}`].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 999_983, 7);
