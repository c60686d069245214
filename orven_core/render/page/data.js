// The claims, and the code as a tree of folders, files and symbols.

const data = JSON.parse(document.getElementById("data").textContent);

// The most in need of attention first.
const OPEN = ["stale", "refuted", "proposed", "active"];
const STATUSES = [...OPEN, "closed"];
// The most severe first.
const CAUSES = Object.keys(data.remedies);
const CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const selectorOf = ([path, name]) => (name ? `${path}#${name}` : path);
const spelt = (text) =>
  text.replace(CONTROLS, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** An element. Strings become text nodes, so nothing in them is ever markup. */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean).map((it) => (it.nodeType ? it : spelt(it))));
  return element;
}

function button(className, onClick, ...children) {
  return Object.assign(make("button", className, ...children), { onclick: onClick });
}

class Place {
  constructor(name, kind, parent) {
    Object.assign(this, { name, kind, parent, lines: 0, children: new Map(), claims: new Set() });
  }

  /** The place that these names lead to, made if need be. */
  below(names, kind) {
    return names.reduce((place, name) => {
      if (!place.children.has(name)) place.children.set(name, new Place(name, kind, place));
      return place.children.get(name);
    }, this);
  }

  trail() {
    return this.parent ? [...this.parent.trail(), this] : [this];
  }

  /** The open claims here and below, by status. */
  get tally() {
    if (!this.counted) {
      this.counted = Object.fromEntries(OPEN.map((status) => [status, 0]));
      for (const { status } of this.claims) if (status !== "closed") this.counted[status]++;
    }
    return this.counted;
  }

  get status() {
    return OPEN.find((status) => this.tally[status]) ?? "none";
  }
}

const root = new Place(data.name, "folder", null);
const files = new Map();
const symbolIn = (file, name) => file.below(name ? name.split(".") : [], "symbol");

for (const [path, role, lines, symbols] of data.files) {
  if (role === "group") {
    // A directory or a glob is shown at the deepest directory that contains all of its files.
    const directories = path.replace(/[*?].*/, "").split("/").slice(0, -1);
    files.set(path, root.below(directories.filter(Boolean), "folder"));
    continue;
  }
  const file = Object.assign(root.below(path.split("/"), "folder"), { kind: "file", role, lines });
  for (const [name, size] of symbols) symbolIn(file, name).lines = size;
  files.set(path, file);
}

for (const claim of data.claims) {
  claim.where = claim.places.map(selectorOf).join(", ");
  claim.subjects = claim.places.map(([path, name]) => symbolIn(files.get(path), name));
  claim.words = [claim.id, claim.statement, claim.where, claim.author, claim.cause, claim.reason]
    .concat(claim.conditions)
    .join(" ")
    .toLowerCase();
  for (const subject of claim.subjects) for (const it of subject.trail()) it.claims.add(claim);
}

const rank = ({ cause, status }) =>
  cause ? CAUSES.indexOf(cause) : CAUSES.length + STATUSES.indexOf(status);
const order = (a, b) => (a > b) - (a < b);
data.claims.sort((a, b) => rank(a) - rank(b) || order(a.where, b.where) || order(a.id, b.id));
