// Logistic regression on the signs of labelled POSTs.

/** A sign gets a weight only if this many providers show it, so that no one API's vocabulary is learned. */
const MIN_PROVIDERS = 5;
/** How hard each weight is pulled towards zero. */
const PENALTY = 1.5;
const STEPS = 400;

function chooseSigns(examples) {
  const providers = new Map();
  for (const { provider, groups } of examples) {
    for (const key of groups.flatMap(({ group, signs }) => signs.map((sign) => `${group} ${sign}`)))
      providers.set(key, (providers.get(key) ?? new Set()).add(provider));
  }
  return [...providers.keys()].filter((key) => providers.get(key).size >= MIN_PROVIDERS).sort();
}

/** An example's known signs as places in the list of weights, with their shares. Place 0 is the bias. */
function encode({ groups }, places) {
  const known = groups.flatMap(({ group, signs, share }) =>
    signs.map((sign) => [places.get(`${group} ${sign}`), share]).filter(([place]) => place),
  );
  return { places: [0, ...known.map(([place]) => place)], shares: [1, ...known.map(([, share]) => share)] };
}

function gradientAt(weights, rows) {
  const gradient = weights.map((weight) => PENALTY * weight);
  for (const { places, shares, isRead, importance } of rows) {
    let score = 0;
    for (let at = 0; at < places.length; at++) score += weights[places[at]] * shares[at];
    const error = importance * (1 / (1 + Math.exp(-score)) - Number(isRead));
    for (let at = 0; at < places.length; at++) gradient[places[at]] += error * shares[at];
  }
  return gradient;
}

/** Gradient descent by the Adam method, in steps that shrink to nothing. It uses no random numbers. */
function descend(rows, size) {
  const [weights, mean, square] = [0, 1, 2].map(() => new Float64Array(size));
  for (let step = 1; step <= STEPS; step++) {
    const rate = (0.1 * (1 - step / STEPS) * Math.sqrt(1 - 0.99 ** step)) / (1 - 0.9 ** step);
    gradientAt(weights, rows).forEach((slope, at) => {
      mean[at] += 0.1 * (slope - mean[at]);
      square[at] += 0.01 * (slope ** 2 - square[at]);
      weights[at] -= (rate * mean[at]) / (Math.sqrt(square[at]) + 1e-8);
    });
  }
  return weights;
}

/** Learns the weights of post-weights.json. An example has a `provider`, its sign `groups`, `isRead` and an `importance`. */
export function learnWeights(examples) {
  const keys = chooseSigns(examples);
  const places = new Map(keys.map((key, at) => [key, at + 1]));
  const rows = examples.map((example) => ({ ...example, ...encode(example, places) }));
  const [bias, ...weights] = descend(rows, keys.length + 1).map((weight) => Math.round(weight * 20) / 20);

  const groups = {};
  for (const [key, weight] of keys.map((one, at) => [one, weights[at]]).sort((a, b) => b[1] - a[1])) {
    if (!weight) continue;
    const [group, sign] = key.split(" ");
    const name = weight.toFixed(2);
    groups[group] ??= {};
    groups[group][name] = groups[group][name] ? `${groups[group][name]} ${sign}` : sign;
  }
  return { bias, groups };
}
