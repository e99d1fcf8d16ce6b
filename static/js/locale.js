// Amounts as the server writes and reads them. Amounts are whole numbers of minor units.

const { locale, decimalMark, groupMark } = document.documentElement.dataset;
const budgetDecimals = Number(document.getElementById("app").dataset.decimals ?? 2);
const wholeNumbers = new Intl.NumberFormat(locale, { numberingSystem: "latn", useGrouping: "always" });

export function money(minorUnits, { decimals = budgetDecimals } = {}) {
  const digits = String(Math.abs(Math.round(minorUnits))).padStart(decimals + 1, "0");
  const point = digits.length - decimals;
  const groups = wholeNumbers.formatToParts(BigInt(digits.slice(0, point))).filter(({ type }) => type === "integer");
  const whole = groups.map(({ value }) => value).join(groupMark);
  return (Math.round(minorUnits) < 0 ? "−" : "") + whole + (decimals ? decimalMark + digits.slice(point) : "");
}

// From a figure as the server sends it to a program, such as "-12.34".
export const minorUnits = (figure, { decimals = budgetDecimals } = {}) => Math.round(Number(figure) * 10 ** decimals);

// A number or a sum, for a running total while it is typed; blank is zero. What is unclear gives null.
// The server reads the text again, and says what is wrong with it.
export function readAmount(text, { decimals = budgetDecimals } = {}) {
  const sum = text.normalize("NFKC").replace(/[−–]/g, "-").replace(/\p{Sc}/gu, "").trim() || "0";
  if (!/^[+-]?[^+-]+([+-][^+-]+)*$/.test(sum)) return null;
  let total = 0;
  for (const [, sign, number] of sum.matchAll(/([+-]?)([^+-]+)/g)) {
    const amount = readNumber(number.trim(), decimals);
    if (amount === null) return null;
    total += sign === "-" ? -amount : amount;
  }
  return total;
}

function readNumber(text, decimals) {
  const parts = /^(\d*|[1-9]\d{0,2}([,.'’ ])(?:\d{2,3}\2)*\d{3})(?:([.,])(\d*))?$/.exec(text);
  if (!parts || !/\d/.test(text)) return null;
  const [, whole, gap, mark, fraction = ""] = parts;
  const isThousands = /^[1-9]\d{0,2}[.,]\d{3}$/.test(text) && mark !== decimalMark;
  if (isThousands) return decimals < 3 ? Number(whole + fraction) * 10 ** decimals : null;
  if ((gap && gap === mark) || fraction.length > decimals) return null;
  return Number(whole.replace(/\D/g, "") + fraction.padEnd(decimals, "0"));
}
