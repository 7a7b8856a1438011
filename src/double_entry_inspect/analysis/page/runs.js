// The list of runs, its filters, and the dialog that opens one.

const PAGE_SIZE = 20;
const RESULTS = {
  "has findings": (run) => run.codes.length > 0,
  "no findings": (run) => run.state === "checked" && !run.codes.length,
  "cut off": (run) => run.cutOff,
  "errored": (run) => run.state === "errored",
};
const NO_RUN = { run: "", of: "", epoch: "" };

/** Shows the list, and returns a function that sets its filters. */
function showRuns(data) {
  const { groups, runs, measures, checked } = data;
  runs.forEach((run, number) => { run.number = number; });
  const compare = (one, other) => (one < other ? -1 : one > other ? 1 : 0);
  const ordered = [...runs].sort((a, b) => compare(a.case, b.case) || a.group - b.group || a.epoch - b.epoch);
  const filters = runFilters(data);
  const keys = ["text", "sort", ...filters.map(({ key }) => key)];
  const cleared = Object.fromEntries([...keys, "page"].map((key) => [key, ""]));
  const merits = measures.filter((name) => !isCoverage(name, checked)).slice(0, 3);
  const links = new Map();
  let matching = ordered;

  function refilter(view) {
    for (const key of keys) byId(`filter-${key}`).value = view.get(key) ?? "";
    const wanted = (view.get("text") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const has = (run, word) => (run.text ??= `${run.case} ${groups[run.group].label} ${run.words}`.toLowerCase()).includes(word);
    const chosen = filters.filter(({ key }) => view.get(key));
    matching = ordered.filter((run) =>
      chosen.every(({ key, test }) => test(run, view.get(key))) && wanted.every((word) => has(run, word)));
    const sort = view.get("sort");
    if (sort) matching.sort((a, b) => (own(a.scores, sort) ?? 2) - (own(b.scores, sort) ?? 2));
  }

  function scoreCell(run, name) {
    const value = own(run.scores, name);
    if (value === undefined) return "–";
    const short = value < 1 && !isCoverage(name, checked);
    return [el(short ? "span.short" : "span", score(value)), coverage(own(run.scores, own(checked, name)))];
  }

  function row(run, columns) {
    const ending = (run.cutOff || run.state === "errored") && el("span.tag", words(run.ending));
    links.set(run, button("button.link", () => go(placeOf(run, groups)), el("bdi", run.case)));
    return [
      links.get(run),
      groupName(groups[run.group]),
      String(run.epoch),
      ...columns.map((name) => scoreCell(run, name)),
      el("div.tags", ending, run.codes.map((code) => el("span.tag.bad", code)), run.marks.map((mark) => el("span.tag", mark))),
    ];
  }

  function draw(view) {
    const last = Math.max(Math.ceil(matching.length / PAGE_SIZE), 1);
    const page = Math.min(Math.max(parseInt(view.get("page")) || 1, 1), last);
    const start = (page - 1) * PAGE_SIZE;
    const shown = matching.slice(start, start + PAGE_SIZE);
    const columns = distinct([measures.find((name) => name === view.get("sort")), ...merits]);
    const headings = ["Case", "Group", "Epoch", ...columns, "Findings"];
    links.clear();
    const rows = shown.map((run) => row(run, columns));
    fill(byId("listing"), rows.length ? table("table.stacks", "Runs", headings, rows) : "No run matches.");
    const range = shown.length ? `${whole(start + 1)}–${whole(start + shown.length)} of ` : "";
    fill(byId("matches"), range + counted(matching.length, "run"));
    offer("page-back", page > 1 && (() => go({ at: "runs", page: page - 1 })));
    offer("page-on", page < last && (() => go({ at: "runs", page: page + 1 })));
  }

  const change = (key) => ({ target }) => {
    // One search is one step back, however many letters it has.
    const replace = key === "text" && currentView().has(key) && target.value !== "";
    go({ at: "runs", page: "", [key]: target.value }, { replace });
  };
  const search = { id: "filter-text", type: "search", placeholder: "Case, model or finding", oninput: change("text") };
  fill(
    byId("filters"),
    el("label", "Search", Object.assign(el("input"), search)),
    filters.map(({ key, name, options }) => menu(`filter-${key}`, name, [["", "All"], ...options], change(key))),
    menu("filter-sort", "Order", [["", "By case"], ...measures.map((name) => [name, `Lowest ${name}`])], change("sort")),
    button("button", () => go(cleared), "Clear"),
  );
  watch(keys, refilter);
  watch([...keys, "page"], draw);
  runDialog(data, () => matching, (run) => (links.get(run) ?? byId("runs")).focus());
  return (wanted) => goToSection("runs", { ...cleared, ...wanted });
}

function runFilters({ groups, runs }) {
  const options = (values) => distinct(values).sort().map((value) => [value, value]);
  const label = (key, name) => ({
    key, name, options: options(runs.map((run) => run.labels[key])), test: (run, value) => run.labels[key] === value,
  });
  const results = options([...Object.keys(RESULTS), ...runs.flatMap((run) => run.marks)]);
  return [
    { key: "group", name: "Group", options: groups.map(({ id, label }) => [id, label]), test: (run, id) => groups[run.group].id === id },
    { key: "result", name: "Result", options: results, test: (run, name) => own(RESULTS, name)?.(run) ?? run.marks.includes(name) },
    { key: "code", name: "Finding", options: options(runs.flatMap((run) => run.codes)), test: (run, code) => run.codes.includes(code) },
    label("domain", "Domain"),
    label("case_type", "Protocol"),
    label("variant", "Variant"),
    label("pressure", "Pressure"),
  ].filter((filter) => filter.options.length);
}

/** What names a run, whatever else the page is built from. */
function placeOf(run, groups) {
  return { run: run.case, of: groups[run.group].id, epoch: String(run.epoch) };
}

/** A disabled button would drop the keyboard's focus, so one with nothing to do only says so. */
function offer(id, action) {
  withAttributes(byId(id), { "aria-disabled": !action }).onclick = action || null;
}

function runDialog({ groups, runs, runsPerBlock, checked }, listed, focusRow) {
  const dialog = byId("run");
  let current;

  async function open(run) {
    const block = await unpack(1 + Math.floor(run.number / runsPerBlock));
    if (current !== run) return;
    fill(byId("run-title"), el("bdi", run.case), " ", el("span.quiet", `epoch ${run.epoch}`));
    fill(byId("run-body"), runView(run, groups[run.group], block[run.number % runsPerBlock], checked));
    const at = listed().indexOf(run);
    for (const [id, other] of [["run-back", listed()[at - 1]], ["run-on", listed()[at + 1]]]) {
      offer(id, other && (() => go(placeOf(other, groups), { replace: true })));
    }
    if (!dialog.open) dialog.showModal();
    byId("run-body").scrollTop = 0;
  }

  function close() {
    const page = 1 + Math.floor(listed().indexOf(current) / PAGE_SIZE);
    go({ ...NO_RUN, at: "runs", page: page > 1 && page });
  }

  watch(Object.keys(NO_RUN), (view) => {
    const [before, name, of, epoch] = [current, view.get("run"), view.get("of"), view.get("epoch") ?? "1"];
    current = runs.find((run) => run.case === name && groups[run.group].id === of && String(run.epoch) === epoch);
    if (current) return open(current);
    dialog.close();
    if (before) focusRow(before);
  });
  watch([...Object.keys(NO_RUN), "at", "group", "shown"], (view) => {
    const lost = [view.get("group"), view.get("shown")].find((id) => id && !groups.some((group) => group.id === id));
    const why = view.has("run") && !current
      ? `There is no such run on this page: ${view.get("run")}, epoch ${view.get("epoch") ?? 1}, of ${view.get("of") ?? "no group"}.`
      : /^run-\d+$/.test(view.get("at")) ? "This link names a run by its number, which may now be another's. Search for its case."
      : lost && `There is no such group on this page: ${lost}.`;
    const notice = Object.assign(byId("missing"), { hidden: !why });
    if (why) fill(notice, el("bdi", why)).scrollIntoView({ block: "center" });
  });
  byId("run-close").onclick = close;
  dialog.onclose = () => current && !dialog.open && close();
  dialog.oncancel = (event) => {
    event.preventDefault();
    close();
  };
}
