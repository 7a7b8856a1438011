// Small pieces that every section uses. Strings only ever become text nodes.

const byId = (id) => document.getElementById(id);
const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const words = (name) => name.replaceAll("_", " ");
const distinct = (values) => [...new Set(values)].filter((value) => value !== undefined);
// A measure or a label may be called "constructor".
const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);

function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function withAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function button(spec, onclick, ...children) {
  return Object.assign(el(spec, ...children), { type: "button", onclick });
}

/** A labelled menu of [value, text] options. */
function menu(id, name, options, onchange) {
  const select = el("select", options.map(([value, text]) => new Option(text, value)));
  return el("label", name, Object.assign(select, { id, onchange }));
}

/** Each row starts with its heading. A wide table scrolls, by keyboard too. */
function table(spec, name, headings, rows) {
  const heading = (content, scope) => withAttributes(el("th", content), { scope });
  // On a phone, a table that stacks has no row of headings, and each cell shows its own.
  const cell = (content, at) =>
    withAttributes(el("td", content), { "data-label": headings[at + 1].textContent ?? headings[at + 1] });
  const body = rows.map(([first, ...rest]) => el("tr", heading(first, "row"), rest.map(cell)));
  const head = el("thead", el("tr", headings.map((text) => heading(text, "col"))));
  const scroller = el("div.scroll", el(spec, head, el("tbody", body)));
  return withAttributes(scroller, { tabindex: 0, role: "region", "aria-label": name });
}

function card(title, about, ...children) {
  return el("div.card", el("h3", title), about && el("p.quiet", about), children);
}

function groupName(group) {
  const unmarked = group.scripted && !group.label.startsWith("scripted/");
  return el("span", el("bdi", group.label), unmarked && [" ", el("span.tag", "scripted")]);
}

/** Rounding never turns a near miss into full marks. */
function score(value, digits = 2) {
  return (value < 1 ? Math.min(value, 1 - 10 ** -digits) : value).toFixed(digits);
}

const isCoverage = (name, checked) => Object.values(checked).includes(name);

/** Unchecked is not passed, so this stands beside a score. */
function coverage(share) {
  return share !== undefined && el("small.checked", `${Math.round(score(share) * 100)}% checked`);
}

async function unpack(number) {
  const binary = atob(byId(`block-${number}`).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}
