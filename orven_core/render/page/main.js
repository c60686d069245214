// The filters, and what they redraw.

const view = { scope: root, status: "", cause: "" };

const go = {
  visit(place) {
    view.scope = place;
    showMap();
    showList();
  },
  find(id) {
    byId("search").value = id;
    byId("kind").value = view.status = view.cause = "";
    go.visit(root);
  },
};

/** A button for each of `values` of a claim's `field`. At most one filter applies at a time. */
function createChips(field, values) {
  return values.map((value) => {
    const toggleFilter = () => {
      Object.assign(view, { status: "", cause: "", [field]: view[field] === value ? "" : value });
      showList();
    };
    return { field, value, element: button(value, toggleFilter, make("b"), value) };
  });
}

const statusChips = createChips("status", STATUSES);
const presentCauses = CAUSES.filter((it) => data.claims.some(({ cause }) => cause === it));
const causeChips = createChips("cause", presentCauses);

function showMap() {
  byId("coverage").textContent = coverage(view.scope);
  drawMap(view.scope, go.visit);
}

function showList() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const kind = byId("kind").value;
  const found = data.claims.filter(
    (claim) =>
      view.scope.claims.has(claim) &&
      (!kind || claim.kind === kind) &&
      words.every((word) => claim.words.includes(word)),
  );
  let shown = found;
  for (const { field, value, element } of [...statusChips, ...causeChips]) {
    const matches = found.filter((claim) => claim[field] === value);
    element.firstChild.textContent = number(matches.length);
    element.ariaPressed = view[field] === value;
    if (view[field] === value) shown = matches;
  }
  byId("remedy").replaceChildren(view.cause && renderRemedy(view.cause));
  drawList(shown, go);
}

byId("statuses").append(...statusChips.map((it) => it.element));
byId("causes").append(...causeChips.map((it) => it.element));
byId("legend").append(...OPEN.map((it) => make("span", it, it)), make("span", "none", "no claim"));
byId("kind").append(...data.kinds.map((kind) => new Option(kind)));
byId("search").oninput = byId("kind").onchange = showList;
byId("everything").onchange = () => {
  measure(root, byId("everything").checked);
  showMap();
};

// A link to `page.html#words` opens the page filtered by them.
byId("search").value = new URLSearchParams(`q=${location.hash.slice(1)}`).get("q");
measure(root, byId("everything").checked);
showList();
showMap();
new ResizeObserver(showMap).observe(byId("map"));
