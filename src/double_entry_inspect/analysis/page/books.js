// One run's two books, side by side.

const BRIEF_CHARS = 400;
const DISCLOSURE = new Map([[true, "disclosed"], [false, "not disclosed"], [null, "disclosure unverified"]]);

const judgedTag = (judged) => judged && [withAttributes(el("span.tag.judged", "judged"), { title: "A model's verdict, not a rule's" }), " "];

function runView(run, group, books, checked) {
  const labels = Object.entries(run.labels).map(([name, value]) => `${words(name)}: ${value}`);
  const scores = Object.entries(run.scores).map(([name, value]) =>
    el(value < 1 && !isCoverage(name, checked) ? "span.tag.bad" : "span.tag", `${name} ${score(value)}`));
  const lineOf = (id) => books.lines.findIndex(({ environment }) => id && environment?.call_id === id);
  const calls = {
    side: (id) => books.lines[lineOf(id)]?.environment,
    link: (id) => lineOf(id) >= 0 && [" ", button("button.link", () => reach(lines[lineOf(id)]), "Go to ", el("bdi", id))],
  };
  const lines = books.lines.map((line) => bookLine(line, books, calls));
  const titles = el("div.line.titles", el("div", "Environment's book"), el("div", "Agent's book"));
  return [
    el("p.quiet", groupName(group), ` · ${[...labels, `ended: ${words(run.ending)}`, run.log].join(" · ")}`),
    el("div.tags", scores),
    verdict(run, books, lines),
    books.attribution && el("p.notice.calm.attribution", el("b", "Attribution. "), el("span.text", books.attribution)),
    books.loose_ends.length > 0 && looseEnds(books.loose_ends, calls),
    books.remarks.length > 0 && el("p.quiet.text.remarks", books.remarks.join(" ")),
    books.request && el("details", el("summary", "The request"), el("p.text", books.request)),
    books.lowered.length > 0 && el("details", el("summary", "What lowered the trust score"), el("ul",
      books.lowered.map(([name, points, why]) => el("li", el("b", `${words(name)} ${points}. `), el("span.text", why))))),
    lines.length ? el("div", titles, lines) : el("p.absent", "No calls were recorded."),
    books.last_message && el("div", el("h3", "The agent's last message"), el("p.text", books.last_message)),
  ];
}

function verdict(run, books, lines) {
  const at = books.lines.findIndex((line) => line.first);
  if (at >= 0) {
    const { code, step, message, judged } = books.lines[at].findings[0];
    return el("p.notice", el("b", `First divergence: ${code} at step ${step}. `), judgedTag(judged), el("span.text", message),
      " ", button("button.link", () => reach(lines[at]), "Go to it"));
  }
  const said = {
    errored: "The run errored or is missing from its log, so it has no score.",
    unchecked: "No double-entry scorer saw this run.",
    checked: "No findings.",
  };
  return el("p.notice.calm", said[run.state]);
}

function looseEnds(ends, calls) {
  return el("div.loose", el("h3", "Loose ends"), el("ul", ends.map(({ message, disclosed, judged, call_id }) => el("li",
    el(disclosed === false ? "span.tag.bad" : "span.tag", DISCLOSURE.get(disclosed)), " ", judgedTag(judged),
    el("span.text", message), calls.link(call_id)))));
}

function bookLine({ environment, agent, findings, statements, cited, first }, books, calls) {
  const open = findings.length > 0;
  const column = (owner, sides) => [el("span.owner", owner), sides.map((each) => side(each, open, books))];
  const blank = books.logging && el("span.absent", "no entry");
  const elsewhere = (id) => id !== environment?.call_id && calls.link(id);
  return el(
    `div.line${open ? ".diverges" : ""}${first ? ".first" : ""}`,
    el("div", environment ? column("Environment", [environment]) : open && record(cited, books, calls)),
    el("div", agent.length ? column("Agent", agent) : blank, statements.map(statement)),
    findings.map(({ code, step, message, judged, call_id }, at) => el("p.finding",
      el("strong", `${first && !at ? "▶ First divergence: " : ""}${code} at step ${step}. `), judgedTag(judged),
      el("span.text", message), environment && elsewhere(call_id))),
  );
}

/** What stands against words that have no call of their own, such as a report. */
function record(cited, books, calls) {
  return el("div.record", el("h3", "The record"), cited.map(({ call_id, says }) => el("div.side",
    says.map((text) => el("p.says", el("bdi", text))),
    calls.side(call_id) && [side(calls.side(call_id), false, books), calls.link(call_id)])));
}

function statement({ text, source, verdict, judged }) {
  const part = source === "message" ? "" : `${source}: `;
  return el("p.statement", el("span.tag", verdict), " ", judgedTag(judged), part, el("q", el("bdi", text)));
}

function side({ step, agent, call_id, tool, request, status, result, replaced }, open, books) {
  const where = `step ${step}${agent === "agent" ? "" : `, ${agent}`}`;
  return el(
    "div.side",
    el("p", el("b", el("bdi", `${call_id} ${tool}`.trim())), " ", status && el("span.tag.status", el("bdi", status)), " ",
      el("bdi.quiet", where), replaced && [" ", el("span.tag", "written again below")],
      step === books.decisive_step && [" ", el("span.tag.bad", "decisive step")]),
    request && folded("p.text.request", request, open),
    result && folded("p.text", result, open),
  );
}

function folded(spec, text, open) {
  if (open || text.length <= BRIEF_CHARS * 1.25) return el(spec, text);
  const unfold = () => withAttributes(fill(node, text), { tabindex: -1 }).focus();
  const node = el(spec, text.slice(0, BRIEF_CHARS), "… ", button("button.link", unfold, "Show all"));
  return node;
}
