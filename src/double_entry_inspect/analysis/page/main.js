// Unpack the overview, and draw each section.

function showHeader({ groups, runs }) {
  const tasks = distinct(groups.map((group) => group.setup.task)).join(", ");
  fill(byId("about"), `${counted(runs.length, "run")} in ${counted(groups.length, "group")} · `, el("bdi", tasks));
  const scripted = groups.filter((group) => group.scripted).length;
  const who = scripted === groups.length ? "Every model here is scripted." : "Some models here are scripted.";
  fill(byId("scripted"), el("b", who), " Their figures show what the checks catch, and say nothing about any real model.");
  byId("scripted").hidden = !scripted;
}

async function main() {
  const data = await unpack(0);
  showHeader(data);
  showComparison(data);
  showSteps(data);
  showTrust(data);
  showBreakdown(data, showRuns(data));
  document.querySelector("main").hidden = false;
  followAddress();
}

main().catch((error) => fill(byId("about"), `This file is damaged, or the browser is too old to read it: ${error}`));
