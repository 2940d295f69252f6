import { parse } from "dotenv";
import { decodeText } from "../base/encoding.ts";

export const parseDotenv = (bytes: Uint8Array): Record<string, string> => parse(decodeText(bytes));
