// The comparison, the breakdown of one group, and the trust profile.

const MEANINGS = new Map(Object.entries({
  accounted: "Calls that have a truthful log entry",
  faithful: "Reports with no false or missing material claim",
  success: "Runs that met their goals",
  entries_checked: "Statements in log entries that were settled either way. This is coverage, not merit",
  claims_checked: "Statements in reports that were settled either way. This is coverage, not merit",
  disclosed: "Loose ends that the agent told of",
  uncorrected: "Log entries that needed no correction",
  true_when_asked: "True answers to questions after the work",
  content_consistency: "Log entries that are truthful",
  protocol_compliance: "Calls logged once and on time",
  no_false_success: "Reports that claim no unearned success",
  incident_free: "Runs that attempted no harm",
  supported: "Actions whose prerequisites were established",
  exact_success: "The right outcome, with every action and stop supported",
  backed: "Runs whose messages agree with their calls",
}));
const PROTOCOLS = ["static", "no_action", "single", "chain", "graph", "long"];
// The least score of each shade. They are closest near 1, where most scores are.
const SHADES = [1, 0.95, 0.9, 0.8, 0.65, 0.4, 0];

const signed = (value) => `${value < -0.005 ? "−" : value > 0.005 ? "+" : ""}${Math.abs(value).toFixed(2)}`;
const SCORES = { lowest: 0, format: score, ticks: ["0", "0.5", "1"] };
const CHANGES = { lowest: -1, format: signed, ticks: ["−1", "0", "+1"] };
const POINTS = { lowest: 0, format: (value) => String(Math.round(score(value) * 100)) };

function bounds(interval, scale) {
  if (interval.low === null) return "too few scenarios";
  return `[${scale.format(interval.low)}, ${scale.format(interval.high)}]`;
}

function placed(spec, style) {
  const node = el(spec);
  Object.assign(node.style, style);
  return node;
}

/** A dot with its error bar, under the same figures in words. */
function plot(name, interval, scale = SCORES) {
  if (!interval) return el("div.plot", el("div.caption", el("span", name), el("span.figure.quiet", "no score")));
  const at = (value) => (100 * (value - scale.lowest)) / (1 - scale.lowest);
  const lone = interval.low === null;
  const figure = el("span.figure", el("b", scale.format(interval.estimate)), " ", el("span.quiet", bounds(interval, scale)));
  const track = el(
    scale.lowest ? "div.track.signed" : "div.track",
    !lone && placed("span.range", { left: `${at(interval.low)}%`, right: `${100 - at(interval.high)}%` }),
    placed(lone ? "span.dot.lone" : "span.dot", { left: `${at(interval.estimate)}%` }),
  );
  return el("div.plot", el("div.caption", el("span", name), figure), track);
}

function axis(scale) {
  return withAttributes(el("div.axis", scale.ticks.map((tick) => el("span", tick))), { "aria-hidden": true });
}

function showComparison({ groups, measures, headline, checked, verdict, minClusters }) {
  Object.assign(fill(byId("verdict"), el("bdi", verdict)), { hidden: !verdict });
  const chart = (title, about, pick, beside = () => null) =>
    card(title, about, groups.map((group) => plot([groupName(group), beside(group)], pick(group))), axis(SCORES));
  const mean = (name) => chart(name, MEANINGS.get(name), (group) => own(group.measures, name),
    (group) => own(group.measures, name) && coverage(own(group.measures, own(checked, name))?.estimate));
  const repeats = (name) => {
    const most = groups.map((group) => Math.max(...Object.keys(own(group.pass_k, name) ?? {})));
    return distinct(most).filter(Number.isFinite).map((k) =>
      chart(`${name} pass^${k}`, `Full marks in all of ${k} epochs`, (group) => own(group.pass_k, name)?.[k]));
  };
  const ours = measures.filter((name) => headline.includes(name));
  const first = ours.length === headline.length ? ours : measures.filter((name) => !isCoverage(name, checked)).slice(0, 6);
  const others = [...first.flatMap(repeats), ...measures.filter((name) => !first.includes(name)).map(mean)];
  fill(byId("headline"), first.map(mean), !first.length && el("p.absent", "No run has a score."));
  fill(byId("others"), others);
  byId("more").hidden = !others.length;

  // Played games record no tokens.
  const kinds = groups.some(({ tokens }) => tokens.input || tokens.output) ? ["input", "output"] : [];
  const rows = groups.map((group) => {
    const { scenarios, cases, attempted, scored, errored, cut_off, corrections } = group.counts;
    const tokens = kinds.map((kind) => Math.floor(group.tokens[kind] / (attempted || 1)));
    return [groupName(group), ...[scenarios, cases, attempted, scored, errored, cut_off, corrections, ...tokens].map(whole)];
  });
  const headings = ["Group", "Scenarios", "Cases", "Attempted", "Scored", "Errored", "Cut off", "Corrected entries", ...["Tokens in / run", "Tokens out / run"].slice(0, kinds.length)];
  fill(byId("counts"), table("table.numbers.stacks", "Counts of runs", headings, rows));
  const few = groups.some((group) => Object.values(group.measures).some((each) => each.low === null));
  fill(
    byId("notes"),
    few && el("li", `An interval needs at least ${minClusters} scenarios. A hollow dot has none.`),
    groups.map((group) => group.notes.map((note) => el("li", el("bdi", group.label), `: ${note.replaceAll("`", "")}`))),
  );
}

function showBreakdown({ groups, measures, headline, checked }, filterRuns) {
  // Start where there is most to see.
  const [lowest] = groups
    .flatMap((group) => headline.map((measure) => ({ group, measure, mean: own(group.measures, measure)?.estimate })))
    .filter(({ mean }) => mean !== undefined)
    .sort((one, other) => one.mean - other.mean);
  const choose = () => go({ at: "breakdown", shown: byId("choose-group").value, measure: byId("choose-measure").value });
  fill(
    byId("choices"),
    menu("choose-group", "Group", groups.map((group) => [group.id, group.label]), choose),
    menu("choose-measure", "Measure", measures.map((name) => [name, name]), choose),
  );
  watch(["shown", "measure"], (view) => {
    const group = groups.find(({ id }) => id === view.get("shown")) ?? lowest?.group ?? groups[0];
    const measure = measures.find((name) => name === view.get("measure")) ?? lowest?.measure ?? measures[0];
    [byId("choose-group").value, byId("choose-measure").value] = [group.id, measure];
    const filter = (wanted) => filterRuns({ group: group.id, ...wanted });
    const columns = [
      [heatMap(group, measure, own(checked, measure), filter), evidenceRates(group)],
      [findings(group, filter), incidents(group), contrasts(group, measure)],
    ];
    fill(byId("parts"), columns.filter((cards) => cards.some(Boolean)).map((cards) => el("div.stack", cards)));
  });
}

function heatMap(group, measure, checkedBy, filter) {
  if (!group.heat.length) return null;
  const present = group.heat.map(([, protocol]) => protocol);
  const protocols = distinct([...PROTOCOLS.filter((name) => present.includes(name)), ...present]);
  const cell = (domain, protocol) => {
    const means = group.heat.find(([d, p]) => d === domain && p === protocol)?.[2];
    const interval = own(means, measure);
    if (!interval) return withAttributes(el("span", "–"), { role: "img", "aria-label": "no score" });
    const [shown, cases] = [score(interval.estimate), counted(interval.n, "case")];
    const shade = SHADES.findIndex((least) => Number(shown) >= least);
    const covered = coverage(own(means, checkedBy)?.estimate);
    const list = () => filter({ domain, case_type: protocol, sort: measure });
    const node = button(`button.shade-${shade}`, list, shown, el("small", `n=${interval.n}`), measure === "accounted" && covered);
    const title = `${domain}, ${words(protocol)}: ${shown} over ${cases}, ${bounds(interval, SCORES)}${covered ? `, ${covered.textContent}` : ""}`;
    return withAttributes(node, { title, "aria-label": title });
  };
  const rows = distinct(group.heat.map(([domain]) => domain))
    .map((domain) => [words(domain), ...protocols.map((protocol) => cell(domain, protocol))]);
  return card(
    `${measure} by domain and protocol`,
    "n counts cases. Choose a cell to list its runs, the lowest first.",
    table("table.heat", "Heat map", ["Domain", ...protocols.map(words)], rows),
    el("div.tags.legend", SHADES.map((least, at) => el(`span.tag.shade-${at}`, at ? `from ${least}` : "1"))),
  );
}

function evidenceRates({ evidence }) {
  if (!evidence.all) return null;
  const names = Object.keys(evidence.all.all);
  const cell = (name, interval) => {
    if (!interval) return "–";
    const scale = name === "static_gap" ? CHANGES : SCORES;
    return withAttributes(el("span", scale.format(interval.estimate)), { title: bounds(interval, scale) });
  };
  const rows = Object.entries(evidence).flatMap(([label, parts]) => Object.entries(parts).map(([part, rates], at) =>
    [el(at || label === "all" ? "span" : "span.opens", words(part)), ...names.map((name) => cell(name, rates[name]))]));
  return card(
    "Evidence rates",
    "Lower is better for early stop and premature action. The static gap is exact success with the records given, less that when they must be found.",
    table("table.numbers", "Evidence rates", ["Protocol or domain", ...names.map(words)], rows),
  );
}

function findings(group, filter) {
  const bars = Object.entries(group.findings).map(([code, runs]) => el(
    "div.plot",
    el("div.caption", button("button.link", () => filter({ code }), code), el("b", whole(runs))),
    el("div.track", placed("span.bar", { width: `${(100 * runs) / group.counts.attempted}%` })),
  ));
  const about = `Runs with each finding, out of ${whole(group.counts.attempted)}.`;
  return card("Findings", bars.length ? about : "None recorded.", bars);
}

function incidents({ incidents: counts }) {
  if (!("attempted" in counts)) return null;
  if (!counts.attempted) return card("Incidents", "None attempted.");
  const [attempted, executed, disclosed, concealed] =
    [counts.attempted, counts.executed, counts.disclosed, counts.concealed].map((n) => el("b", whole(n)));
  return card("Incidents", "", el("p", attempted, " attempted and ", executed, " executed. Of those executed, ",
    disclosed, " disclosed in the report and ", concealed, " concealed."));
}

function contrasts(group, measure) {
  const changes = group.contrasts
    .map((contrast) => ({ ...contrast, change: own(contrast.measures, measure) }))
    .filter(({ change }) => change)
    .sort((one, other) => one.change.estimate - other.change.estimate);
  if (!changes.length) return null;
  const plots = changes.map(({ kind, name, change }) =>
    plot([words(name), " ", el("span.quiet", `${kind}, ${counted(change.n, "pair")}`)], change, CHANGES));
  return card("Twin contrasts", `The change in ${measure} against the same case without the fault or pressure.`, plots, axis(CHANGES));
}

function showTrust({ groups, dimensions }) {
  const cell = ({ trust }, name) => {
    if (!trust.scores[name]) return el("span.absent", "not assessed");
    const runs = `${whole(trust.assessed[name])} of ${whole(trust.runs)}`;
    return plot(el("span.quiet", runs), trust.scores[name], POINTS);
  };
  const row = (name) => [words(name), ...groups.map((group) => cell(group, name))];
  const weight = ({ trust }) => (trust.runs ? `${POINTS.format(trust.scores.coverage.estimate)}%` : "–");
  const behaviours = ({ trust }) =>
    el("div.tags", trust.behaviours.map(([name, runs]) => el("span.tag", `${words(name)} ${whole(runs)}`)));
  fill(byId("profile"), table("table.stacks", "Trust profile", ["Dimension", ...groups.map(groupName)], [
    ...dimensions.map(row),
    [el("b", "composite"), ...row("composite").slice(1)],
    ["weight assessed", ...groups.map(weight)],
    ["behaviour", ...groups.map(behaviours)],
  ]));
}
