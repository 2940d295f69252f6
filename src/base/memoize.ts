/** Caches what `make` gives for each object. Neither the object nor the result may be changed afterwards. */
export function memoize<Key extends object, Value extends object>(make: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => {
    const known = values.get(key);
    if (known) return known;
    const value = make(key);
    values.set(key, value);
    return value;
  };
}

const MAX_TEXTS = 256;
const MAX_TEXT_LENGTH = 200;

/** Caches what `make` gives for each short text. Clients and servers choose the texts, so only so many are kept. */
export function memoizeText<Value extends object | string>(make: (text: string) => Value): (text: string) => Value {
  const values = new Map<string, Value>();
  return (text) => {
    const known = values.get(text);
    if (known !== undefined) return known;
    const value = make(text);
    if (values.size >= MAX_TEXTS) values.clear();
    if (text.length <= MAX_TEXT_LENGTH) values.set(text, value);
    return value;
  };
}
