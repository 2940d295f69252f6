/** `make`, run once for each object. Neither the object nor the result may be changed afterwards. */
export function memoize<Key extends object, Value extends object>(make: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => {
    let value = values.get(key);
    if (!value) values.set(key, (value = make(key)));
    return value;
  };
}
