// The list. Rows are made a batch at a time, and a claim's past only when it is opened.

const BATCH = 50;
const MOMENTS = new Map([
  ["propose", ["Proposed", "proposed"]],
  ["affirm", ["Affirmed", "active"]],
  ["refute", ["Refuted", "refuted"]],
  ["retire", ["Retired", "closed"]],
  ["supersede", ["Superseded", "closed"]],
  ["move", ["Seen at", "closed"]],
  ["cite", ["Cited evidence", "closed"]],
  ["pass", ["Passed", "active"]],
  ["unreached", ["Passed without entering a subject", "stale"]],
  ["fail", ["Failed", "refuted"]],
  ...OPEN.map((status) => [status, [`Became ${status}`, status]]),
]);

const byline = (author, at) => make("small", "", `${author} · ${at.slice(0, 16).replace("T", " ")}`);

function moment([at, author, what, detail]) {
  const [title, tone] = MOMENTS.get(what) ?? [what, "closed"];
  const text = make("span", "", make("b", "", title), detail && ` ${detail}`);
  return make("li", tone, text, byline(author, at));
}

function evidence(id) {
  const { kind, source, summary, author, at } = data.evidence[id];
  const text = make("span", "", make("b", "", kind), ` ${summary} `, make("code", "", source));
  return make("li", "closed", text, byline(author, at));
}

/** The remedy for a stale cause, with its Markdown code spans as elements. */
function renderRemedy(cause) {
  const parts = data.remedies[cause].split("`");
  return make("p", "remedy", ...parts.map((it, index) => (index % 2 ? make("code", "", it) : it)));
}

function dossier(claim, go) {
  const section = (title, parts) => (parts.length ? [make("h3", "", title), ...parts] : []);
  const timeline = (items) => (items.length ? [make("ol", "", ...items)] : []);
  const link = (text, onClick) => make("p", "", button("link", onClick, text));
  const earlier = claim.earlier && make("li", "closed", count(claim.earlier, "earlier event"));
  const parents = claim.parents.filter((id) => !data.evidence[id]);
  const survived = `survived ${count(claim.survivals, "change")}`;
  return make(
    "div",
    "dossier",
    make("small", "", `By ${claim.author} · confidence ${claim.confidence.toFixed(2)} · ${survived}`),
    ...section("Remedy", claim.cause ? [renderRemedy(claim.cause)] : []),
    ...section("Holds while", claim.conditions.map((it) => make("p", "", make("code", "", it)))),
    ...section("Rests on", parents.map((id) => link(id, () => go.find(id)))),
    ...section("History", timeline([earlier, ...claim.history.map(moment)])),
    ...section("Evidence", timeline(claim.evidence.map(evidence))),
    ...section(
      "On the map",
      claim.subjects.map((it, n) => link(selectorOf(claim.places[n]), () => go.visit(it))),
    ),
  );
}

function row(claim, go) {
  const badges = [claim.status, claim.cause].map((it) => it && make("span", `badge ${it}`, it));
  const summary = make(
    "summary",
    "",
    make("div", "head", ...badges, claim.kind, make("code", "", claim.id)),
    make("p", "statement", claim.statement),
    make("code", "where", claim.where),
    claim.reason && make("p", "reason", claim.reason),
  );
  const details = make("details", claim.status, summary);
  details.addEventListener("toggle", () => details.append(dossier(claim, go)), { once: true });
  return details;
}

function drawList(claims, go) {
  const [list, more] = [byId("list"), byId("more")];
  more.onclick = () => {
    const shown = list.childElementCount;
    list.append(...claims.slice(shown, shown + BATCH).map((claim) => row(claim, go)));
    more.hidden = list.childElementCount >= claims.length;
  };
  list.replaceChildren();
  more.onclick();
  byId("scroller").scrollTop = 0;
  byId("count").textContent = `${number(claims.length)} of ${count(data.claims.length, "claim")}`;
  if (claims.length === 1) list.firstChild.open = true;
  if (claims.length) return;
  const hint = "No claims yet. `orven theory suggest` says where to begin.";
  list.append(make("p", "empty", data.claims.length ? "No claim fits here." : hint));
}

new IntersectionObserver(([it]) => it.isIntersecting && it.target.click()).observe(byId("more"));
