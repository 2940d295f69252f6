import { stemmer } from "stemmer";
import { splitWords } from "../model/words.ts";

export const termsOf = (text: string): string[] => splitWords(text).map(stemmer);
