import { parse } from "dotenv";
import { decodeText } from "../host/text.ts";

export const parseDotenv = (bytes: Uint8Array): Record<string, string> => parse(decodeText(bytes));
