// The result of get_budget_month: To Budget, and what is left in each envelope.

const hasMoney = (one) => [one.budgeted, one.spent, one.balance].some((amount) => Number(amount));

// The share of what the envelope had that is still in it.
function bar(envelope) {
  const left = Math.max(Number(envelope.balance), 0);
  const had = left + Math.max(-Number(envelope.spent), 0);
  const fill = element("span", {});
  fill.style.width = `${had && (100 * left) / had}%`;
  return element("span", { class: "bar", "aria-hidden": "true" }, fill);
}

function envelopeRow(envelope) {
  const state = envelope.needs_covering ? "bad" : envelope.overspent ? "warn" : "";
  const badge = state && element("span", { class: `badge ${state}` }, envelope.needs_covering ? "Overspent" : "Carries over");
  const details = element("small", {}, `Budgeted ${money(envelope.budgeted)}, spent ${money(envelope.spent)}`);
  return element("tr", {}, element("th", { scope: "row" }, envelope.name, " ", badge, bar(envelope), details), amountCells(envelope, state));
}

const amountCells = (one, state) => [amountCell(one.budgeted, "detail"), amountCell(one.spent, "detail"), amountCell(one.balance, state)];

const shownIn = (group) => group.categories.filter((one) => !(one.hidden || group.hidden) || hasMoney(one));

function table(titles, groups, cellsOf, rowOf) {
  const head = Object.entries(titles).map(([title, kind]) => element("th", { scope: "col", class: kind }, title));
  const heading = (group) => element("tr", { class: "group" }, element("th", { scope: "rowgroup" }, group.name), cellsOf(group));
  const bodies = groups.filter((group) => shownIn(group).length).map((group) => element("tbody", {}, heading(group), shownIn(group).map(rowOf)));
  return bodies.length ? [element("table", {}, element("thead", {}, element("tr", {}, head)), bodies)] : [];
}

connect("Pursefold month", (month) => {
  const spending = month.groups.filter((group) => !group.income);
  const income = month.groups.filter((group) => group.income);
  const columns = { Envelope: "", Budgeted: "amount detail", Spent: "amount detail", Balance: "amount" };
  const envelopes = table(columns, spending, amountCells, envelopeRow);
  const received = (one) => amountCell(one.spent);
  const incomeRow = (one) => element("tr", {}, element("th", { scope: "row" }, one.name), received(one));
  main.replaceChildren(
    element("header", {}, element("h1", {}, monthName(month.month, "long")), note(`${days(month)}, in ${month.currency}`)),
    figures({ "To Budget": month.to_budget, Budgeted: month.budgeted, Spent: month.spent, Balance: month.balance }),
    ...(Number(month.to_budget) < 0 ? [element("p", { class: "bad" }, "More is budgeted than you have.")] : []),
    ...(envelopes.length ? envelopes : [element("p", {}, "This budget has no envelopes yet.")]),
    ...table({ Income: "", Received: "amount" }, income, received, incomeRow),
  );
});
