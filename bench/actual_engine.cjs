// Actual's side of against_actual.py, which sends the job on stdin and reads the figures from `job.answer`.
const { readFileSync, writeFileSync } = require("node:fs");
const { setImmediate: nextTurn } = require("node:timers/promises");

const job = JSON.parse(readFileSync(0, "utf8"));
const actual = require(require.resolve("@actual-app/api", { paths: [job.installed] }));
const thisMonth = job.today.slice(0, 7);
const figures = {};

async function medianMs(work, runs, before) {
  const taken = [];
  while (taken.length < runs) {
    await before?.();
    const start = performance.now();
    await work();
    taken.push(performance.now() - start);
  }
  return taken.toSorted((a, b) => a - b)[Math.floor(runs / 2)];
}

async function ask(build) {
  const { data } = await actual.aqlQuery(build(actual.q("transactions")));
  return data;
}

function firstPage(filter) {
  const columns = ["*", "account.name", "payee.name", "category.name"];
  return ask((all) => all.filter(filter).options({ splits: "grouped" }).select(columns).limit(50));
}

const READS = {
  month: () => actual.getBudgetMonth(thisMonth),
  latest: () => firstPage({}),
  search: () => firstPage({ notes: { $like: `%${job.word}%` } }),
  spending: () =>
    ask((all) =>
      all
        .filter({ "account.offbudget": false, "category.is_income": false })
        .filter({ date: { $gte: `${job.year}-01-01` } })
        .filter({ date: { $lte: `${job.year}-12-31` } })
        .groupBy("category")
        .select(["category.name", { spent: { $sum: "$amount" } }]),
    ),
};

async function timeTheExport(engine) {
  const zip = readFileSync(job.export);
  const takeIn = async () => {
    await actual.importBudget(zip, { type: "actual" });
    figures["memory importing"] ??= (process.resourceUsage().maxRSS * 1024) / 1e6;
  };
  figures.export = await medianMs(takeIn, job.runs.export, () => engine.send("close-budget"));
}

async function oldRow() {
  const { date, amount, account, lines } = job.old;
  const same = { date, amount: Math.round(amount * 100), "account.name": account, "category.name": lines[0].category };
  const [row] = await ask((all) => all.filter(same).select("*"));
  if (!row) throw new Error(`Actual has no row like ${JSON.stringify(same)}`);
  return row;
}

// The engine answers a write before it has worked out the month, so a write counts as read once the month shows it.
async function spendingWatch(month) {
  const left = (view) => (view.toBudget == null ? view.totalSpent : view.toBudget + view.totalBalance);
  let expected = left(await actual.getBudgetMonth(month));
  return async function oneUnitMoreIsSpent() {
    expected -= 100;
    const deadline = Date.now() + 60_000;
    while (left(await actual.getBudgetMonth(month)) !== expected) {
      if (Date.now() > deadline) throw new Error(`${month} never showed the write`);
      await nextTurn();
    }
  };
}

async function timeReadsAndWrites(old) {
  const purchase = { date: job.today, amount: -100, payee: old.payee, category: old.category };
  const add = () => actual.addTransactions(old.account, [{ ...purchase }]);
  const shown = await spendingWatch(thisMonth);
  const addAndRead = () => add().then(shown);
  for (const [name, read] of Object.entries(READS)) {
    figures[name] = await medianMs(read, job.runs.quick);
    figures[`${name} after a write`] = await (name === "month"
      ? medianMs(shown, job.runs.quick, add)
      : medianMs(read, job.runs.quick, addAndRead));
  }
  figures.add = await medianMs(addAndRead, job.runs.quick);

  // A tracking budget carries nothing forward, so there the edit shows only in its own month.
  const { budgetType } = await actual.getPreferences();
  const editShown = await spendingWatch(budgetType === "tracking" ? old.date.slice(0, 7) : thisMonth);
  let amount = old.amount;
  const editAndRead = () => actual.updateTransaction(old.id, { amount: (amount -= 100) }).then(editShown);
  figures.edit = await medianMs(editAndRead, job.runs.quick);
}

function timeStatements(account, expectedNew) {
  const waiting = job.statements.map((rows) =>
    rows.map((row) => ({ imported_id: row.id, date: row.date, payee_name: row.payee, amount: row.cents })),
  );
  return medianMs(async () => {
    const { added } = await actual.importTransactions(account, waiting.shift());
    if (added.length !== expectedNew) throw new Error(`${added.length} rows were added`);
  }, waiting.length);
}

async function main() {
  const engine = await actual.init({ dataDir: job.data, verbose: false });
  await timeTheExport(engine);
  const old = await oldRow();
  await timeReadsAndWrites(old);
  figures.statement = await timeStatements(old.account, job.statements[0].length);
  figures["statement again"] = await timeStatements(old.account, 0);
  writeFileSync(job.answer, JSON.stringify(figures));
  await actual.shutdown();
}

main();
