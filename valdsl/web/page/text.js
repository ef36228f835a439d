// Number formatting, and text matching that ignores letter case, accents and word order.

const numberFormats = [0, 1, 2, 3].map((digits) => new Intl.NumberFormat("en", { maximumFractionDigits: digits }));
const LETTERS_WITHOUT_DECOMPOSITION = { ł: "l", ø: "o", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" };

export const EMPTY_FRAME = "<empty>";

export const formatNumber = (value) =>
  numberFormats[Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 1 ? 1 : 3].format(value);

export const formatPercent = (fraction) => `${(100 * fraction).toFixed(fraction < 0.1 ? 1 : 0)}%`;

export const formatQuantity = (value, noun, plural = `${noun}s`) =>
  `${formatNumber(value)} ${value === 1 ? noun : plural}`;

export const formatCutoffs = ([frame, pair, verb]) =>
  `frame ≥ ${frame}, pair ≥ ${pair}${verb ? `, verb ≥ ${verb}` : ""}`;

export const parseFrame = (frame) => (frame === EMPTY_FRAME ? [] : frame.split("+"));

export const sumValues = (items, getValue) => items.reduce((sum, item) => sum + getValue(item), 0);

export const splitWords = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[łøđıßæœ]/g, (letter) => LETTERS_WITHOUT_DECOMPOSITION[letter])
    .split(/[\s+,<>]+/)
    .filter(Boolean);

/** Return 0 for the same words, 1 for those and more, 2 for prefixes, 3 for substrings, and -1 for no match. */
export function rankMatch(queryWords, words) {
  const unmatchedWords = [...words];
  let worstRank = queryWords.length === words.length ? 0 : 1;
  for (const part of queryWords) {
    const tests = [(word) => word === part, (word) => word.startsWith(part), (word) => word.includes(part)];
    const rank = tests.findIndex((test) => unmatchedWords.some(test));
    if (rank < 0) return -1;
    unmatchedWords.splice(unmatchedWords.findIndex(tests[rank]), 1);
    worstRank = Math.max(worstRank, rank && rank + 1);
  }
  return worstRank;
}

/** Return the `items` that match `query`, the best matches first. `getWords` returns an item's `splitWords`. */
export function findMatches(items, query, getWords) {
  const queryWords = splitWords(query).sort((a, b) => b.length - a.length);
  if (!queryWords.length) return items;
  const itemsByRank = [[], [], [], []];
  for (const item of items) itemsByRank[rankMatch(queryWords, getWords(item))]?.push(item);
  return itemsByRank.flat();
}
