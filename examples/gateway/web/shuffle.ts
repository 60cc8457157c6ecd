// The shuffle of a verifiable deal, by the method of docs/deals.md.

import { sha256 } from "../node_modules/@noble/hashes/sha2.js";

function* words(seed: Uint8Array, shuffle: number): Generator<number, never> {
  const littleEndian = (value: number): number[] => [0, 8, 16, 24].map((shift) => value >>> shift);
  for (let block = 0; ; block++) {
    const digest = new DataView(
      sha256(Uint8Array.of(...seed, ...littleEndian(shuffle), ...littleEndian(block))).buffer,
    );
    for (let offset = 0; offset < 32; offset += 4) yield digest.getUint32(offset, true);
  }
}

export function shuffled(pack: string[], seed: Uint8Array, shuffle: number): string[] {
  const [cards, source] = [[...pack], words(seed, shuffle)];
  for (let size = cards.length; size > 1; size--) {
    let product;
    do product = source.next().value * size;
    while (product % 2 ** 32 < 2 ** 32 % size);
    const other = Math.floor(product / 2 ** 32);
    [cards[size - 1], cards[other]] = [cards[other]!, cards[size - 1]!];
  }
  return cards;
}
