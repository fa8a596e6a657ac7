"use strict";
// Reads a card's name as catalog/spelling does, by its names and patterns. A test holds the two together.
const known = JSON.parse(document.getElementById("names").textContent);
const whole = (pattern) => new RegExp(`^(?:${pattern})$`);
const [BRAND, QUALIFIER, LSPCI] = ["brand", "qualifier", "lspci"].map((name) => new RegExp(known.patterns[name], "gm"));
const [RYZEN, BARE_RYZEN, BINNED] = ["ryzen", "bareRyzen", "binned"].map((name) => whole(known.patterns[name]));

const key = (name) => name.toLowerCase().trim().replace(BRAND, "").replace(/[^\p{L}\p{N}]/gu, "");
const looseKey = (name) => key(name).replace(QUALIFIER, "");
const pairs = (lists) => Object.entries(lists).flatMap(([arch, names]) => names.map((name) => ({ arch, name })));
const cards = pairs(known.names).map((card) => ({ ...card, key: key(card.name), loose: looseKey(card.name) }));
const words = new Map(pairs(known.words).map((word) => [word.name, word.arch]));
const chips = new Set(known.chips.map(key));

function named(name) {
  const [exact, loose] = [key(name), looseKey(name)];
  const same = cards.filter((card) => card.key === exact);
  return same.length ? same : cards.filter((card) => card.loose === loose);
}

function inProcessor([, ai, number, gpu]) {
  const holders = known.processors.filter(([models]) => whole(models).test(ai ? `ai${number}` : number));
  return holders.length ? holders.map(([, arch]) => ({ arch })) : named(gpu ?? "");
}

function cardsOf(phrase) {
  const processor = RYZEN.exec(BARE_RYZEN.test(phrase) ? `ryzen ${phrase}` : phrase);
  if (processor) return inProcessor(processor);
  const binned = BINNED.exec(phrase.replace(/^amd /, ""));
  if (binned && chips.has(key(binned[1]))) return named(binned[1]);
  const [first, ...others] = phrase.split("/");
  const inSeries = (other) => named(key(first).replace(/\d.*/, "") + key(other));
  const readings = [named(first), ...others.map((other) => (inSeries(other).length ? inSeries(other) : named(other)))];
  return readings.every((found) => found.length) ? readings.flat() : [];
}

// All that the text may mean, or nothing if a word of it is unknown: `RX 6800 XTX` is no RX 6800.
function read(text) {
  let plain = text.replace(/[™®]/g, " ").normalize("NFKC").replace(/[^\S\n]+/g, " ").replace(/[\u2010-\u2015\u2212]/g, "-");
  plain = plain.match(LSPCI)?.join("\n") ?? plain;
  for (const [pattern, replacement] of known.rewrites) plain = plain.replace(new RegExp(pattern, "gim"), replacement);
  const found = [];
  for (const part of plain.toLowerCase().split(/[,;\n]/)) {
    const rest = part.split(" ").filter(Boolean);
    while (rest.length) {
      let length = Math.min(rest.length, known.mostWords);
      while (length && !cardsOf(rest.slice(0, length).join(" ")).length) length--;
      if (length) found.push(...cardsOf(rest.splice(0, length).join(" ")));
      else if (words.has(rest[0])) found.push({ arch: words.get(rest.shift()) });
      else return [];
    }
  }
  return found;
}

// Names to choose from, never an answer: those that hold the text, or else those of its series and number.
function alike(text) {
  const asked = looseKey(text);
  if (!asked) return [];
  const families = Object.entries(known.families).map(([arch, family]) => ({ arch, loose: key(family) }));
  const all = [...cards, ...Object.keys(known.names).map((arch) => ({ arch, loose: arch })), ...families];
  const model = (name) => name.match(/^\D*\d+/)?.[0];
  const tests = [
    (card) => card.loose.startsWith(asked),
    (card) => card.loose.includes(asked),
    (card) => model(asked) && model(card.loose) === model(asked),
  ];
  return tests.map((test) => all.filter(test)).find((found) => found.length) ?? [];
}
