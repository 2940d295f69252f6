/** A cache of bounded size, for keys that callers choose. It starts again when it is full. */
export interface Recent<Value> {
  get(key: string): Value | undefined;
  keep(key: string, value: Value): Value;
}

/** `budget` is in characters of keys, so that long keys cannot make it large. */
export function recent<Value>(budget: number): Recent<Value> {
  const values = new Map<string, Value>();
  let used = 0;
  return {
    get: (key) => values.get(key),
    keep(key, value) {
      used += key.length;
      if (used > budget) {
        values.clear();
        used = key.length;
      }
      values.set(key, value);
      return value;
    },
  };
}
