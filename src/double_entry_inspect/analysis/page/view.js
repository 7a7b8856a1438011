// What is on view is kept in the address, so Back, a reload and a shared link all show the same.

const watchers = [];

function currentView() {
  const hash = location.hash.slice(1);
  return new Map(hash && !hash.includes("=") ? [["at", hash]] : new URLSearchParams(hash));
}

/** Calls `draw(view)` at first, and then whenever one of these keys changes. */
function watch(keys, draw) {
  watchers.push({ keys, draw });
}

function drawView() {
  const view = currentView();
  for (const watcher of watchers) {
    const now = JSON.stringify(watcher.keys.map((key) => view.get(key)));
    if (now !== watcher.drawn) {
      watcher.drawn = now;
      watcher.draw(view);
    }
  }
}

/** The address of the present view with these changes. An empty value takes its key away. */
function addressOf(changes) {
  const view = new Map([...currentView(), ...Object.entries(changes)]);
  return `#${new URLSearchParams([...view].filter(([, value]) => value))}`;
}

function go(changes, { replace = false } = {}) {
  const address = addressOf(changes);
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
  drawView();
}

function goToSection(at, changes = {}) {
  go({ ...changes, at });
  reach(byId(at), "start");
}

function reach(node, block = "center") {
  node.scrollIntoView({ block });
  withAttributes(node, { tabindex: -1 }).focus({ preventScroll: true });
}

function followAddress() {
  for (const link of document.querySelectorAll("nav a")) {
    link.onclick = (event) => {
      event.preventDefault();
      goToSection(link.hash.slice(1));
    };
  }
  addEventListener("popstate", drawView);
  drawView();
  const at = currentView().get("at");
  if (byId("missing").hidden) [...document.querySelectorAll("section")].find(({ id }) => id === at)?.scrollIntoView();
}
