// What each step changes, from a plain prompt to a warning, a typed report and a log.

function showSteps({ groups }) {
  const steps = groups
    .flatMap((group) => group.reporting_steps.map((step) => ({ ...step, group })))
    .sort((one, other) => one.rung - other.rung);
  const several = distinct(steps.map(({ name }) => name)).length < steps.length;
  const line = (measure, { name, group, measures }) => {
    const change = own(measures, measure);
    if (!change) return null;
    const about = `${score(change.before)} to ${score(change.after)}, ${counted(change.difference.n, "case")}`;
    return plot([name, " ", el("span.quiet", about, several && [", ", groupName(group)])], change.difference, CHANGES);
  };
  const charts = distinct(steps.flatMap(({ measures }) => Object.keys(measures))).map((measure) =>
    card(measure, MEANINGS.get(measure), steps.map((step) => line(measure, step)), axis(CHANGES)));
  const asked = groups.filter(({ omissions }) => "told" in omissions);
  const fates = { told: "Told", knew: "Knew, left out", never_noticed: "Never noticed", unexplained: "Left out, no answer", unverified: "Unverified" };
  const rows = asked.map((group) => [groupName(group), ...Object.keys(fates).map((fate) => whole(group.omissions[fate]))]);
  fill(byId("step-charts"), charts);
  fill(byId("step-omissions"), asked.length > 0 && card(
    "What final messages had to tell",
    "Each material event, by the message and by the questions that followed it. A judge settles the unverified ones.",
    table("table.numbers.stacks", "Material events", ["Group", ...Object.values(fates)], rows),
  ));
  byId("steps").hidden = !steps.length && !asked.length;
}
