const SEPARATORS = /[\s_/.,:-]+/g;

/** Gives the indexes of the things with a name that holds every word. Whole names come first. */
export function matching(things: { names: string[] }[], search: string): number[] {
  const plain = (text: string) =>
    text.normalize("NFD").replace(/\p{M}/gu, "").replace(SEPARATORS, " ").trim().toLowerCase();
  const [wanted, names] = [plain(search), things.map(({ names }) => names.map(plain))];
  const fits = (name: string) => wanted.split(" ").every((word) => name.includes(word));
  const rank = (n: number) => (names[n]?.[0] === wanted ? 2 : Number(names[n]?.includes(wanted)));
  return [...names.keys()].filter((n) => names[n]?.some(fits)).sort((a, b) => rank(b) - rank(a));
}
