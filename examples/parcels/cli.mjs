// PARCELS_BASE_URL=… node examples/parcels/cli.mjs waiting redirect p2 --to Quito --dry-run
import app from "./app.mjs";

await app.run(process.argv.slice(2));
