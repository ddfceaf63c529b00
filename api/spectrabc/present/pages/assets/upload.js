// Choosing a network, as a new file or an earlier upload, and showing what was read.

import { call, get, post } from "./api.js";
import { element, setText, syncChildren } from "./dom.js";
import { count } from "./format.js";
import { clearProblems, fill, filled, inPageWords, labelOf, showProblem } from "./forms.js";

// A field changes as it loses the focus to a press. The page must then hold still until the click.
let pressed = Promise.resolve();
addEventListener("pointerdown", () => {
  pressed = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, resolve, { once: true });
    setTimeout(resolve, 2000); // A menu or a dialog may swallow the release.
  });
});
const still = () => pressed.then(() => new Promise((resolve) => setTimeout(resolve)));

/** Read the file whenever it or an option changes. `changed` is called when a network is ready. */
export function offerNetworks({ upload: form, reading, earlier, ...parts }, changed) {
  const known = new Map();
  let turn = 0;
  let pending, network, failure, fault;

  function showOptions() {
    const { file, ...options } = filled(form);
    const words = Object.entries(options).map(([name, value]) => {
      const field = form.elements[name];
      return field.type === "checkbox" ? labelOf(field) : `${labelOf(field)} ${value}`;
    });
    setText(parts.activeWords, `Read with: ${words.join("; ")}.`);
    parts.active.hidden = !words.length;
    parts.options.hidden = parts.clear.hidden = Boolean(earlier.value); // An upload is read once.
  }

  function show(found, error) {
    [network, failure] = [found, error];
    clearProblems(form);
    fault = error && showProblem(form, error);
    reading.replaceChildren(...(found ? describe(found) : []));
    reading.className = "";
    showOptions();
    changed();
  }

  async function upload() {
    const mine = ++turn;
    const files = [...form.file.files];
    const answer = send(files, new FormData(form), Number(form.file.dataset.most));
    const outcome = answer.then((found) => [found], (error) => [undefined, error]);
    await still();
    if (mine !== turn) return;
    reading.className = "stale";
    const names = files.map((file) => file.name).join(", ");
    if (files.length && !network) reading.replaceChildren(element("p", {}, `Reading ${names}…`));
    const result = await outcome;
    await still();
    if (mine === turn) show(...result);
  }

  const read = () => (pending = upload());

  function use(found) {
    turn += 1;
    if (found) known.set(found.id, found);
    listKnown();
    fill(form, found?.options ?? {});
    earlier.value = found?.id ?? "";
    show(found);
  }

  function listKnown() {
    const sorted = [...known.values()].sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
    const option = (each) => element("option", { value: each.id }, each.id ? nameOf(each) : "none");
    const chosen = earlier.value;
    syncChildren(earlier, [{ id: "" }, ...sorted], (each) => each.id, option, () => {});
    earlier.value = chosen;
    parts.earlierChoice.hidden = !known.size;
  }

  form.onchange = ({ target }) => {
    if (target === earlier) return use(known.get(earlier.value));
    earlier.value = "";
    read();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    read();
  };
  parts.clear.onclick = () => {
    for (const field of parts.options.querySelectorAll("[name]")) {
      field[field.type === "checkbox" ? "checked" : "value"] = "";
    }
    form.dispatchEvent(new Event("input"));
    read();
  };

  /** Read the file again if only an outage or the token stood in the way. */
  function retry() {
    if (failure?.passing || failure?.status === 401) read();
  }

  return {
    use,
    retry,
    current: () => network,
    async list() {
      for (const each of (await get("networks?limit=200")).items) known.set(each.id, each);
      listKnown();
    },
    /** The network as the options now stand, once it has been read. */
    async ready() {
      retry();
      for (let awaited; awaited !== pending; ) await (awaited = pending);
      if (network) return network;
      if (failure?.passing) throw failure;
      const cause = failure ? "The file has not been read: see above." : "Choose a file of interactions first.";
      throw Object.assign(new Error(cause), { elsewhere: fault ?? form.file });
    },
  };
}

/** Each file is read with the same options. Several are then pooled, as screens of one organism. */
async function send(files, body, most) {
  if (files.length > most) throw new Error(`The limit is ${most} screens, and ${files.length} were given.`);
  const found = [];
  for (const file of files) {
    body.set("file", file);
    found.push(await call("networks", { method: "POST", body }));
  }
  return found.length > 1 ? post("networks/pooled", { network_ids: found.map((each) => each.id) }) : found[0];
}

export const screenLabels = (screens) => screens.map(({ name }, k) => `${k + 1}. ${name || "unnamed"}`);

function overlapTable({ screens, overlaps }) {
  const row = (label, ...numbers) =>
    element("tr", {}, element("th", { scope: "row", className: "file" }, label), ...numbers.map((each) => element("td", {}, count(each))));
  const headers = ["Screens", "Proteins", "Interactions"].map((each) => element("th", { scope: "col" }, each));
  const rows = [
    ...screenLabels(screens).map((label, k) => row(label, screens[k].nodes, screens[k].edges)),
    ...overlaps.map((each) => row(`In both ${each.screens.join(" and ")}`, each.proteins, each.interactions)),
  ];
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headers)), element("tbody", {}, ...rows));
  return element("div", { className: "scroll" }, table);
}

function nameOf({ name, id, nodes, edges, options }) {
  const how = Object.entries(options).map(([key, value]) => `, ${key.replaceAll("_", " ")} ${value}`);
  return `${name || id} (${count(nodes)} proteins, ${count(edges)} interactions${how.join("")})`;
}

function describe(network) {
  const facts = Object.entries({
    Proteins: count(network.nodes),
    Interactions: count(network.edges),
    Components: count(network.components),
    ...(network.baits == null ? {} : { Baits: count(network.baits) }),
    "Rows read": count(network.rows),
    ...(network.screens.length ? { Screens: count(network.screens.length) } : { Format: network.format }),
  }).map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  const dropped = Object.entries(network.dropped)
    .filter(([, number]) => number)
    .map(([why, number]) => `${why.replaceAll("_", " ")} ${count(number)}`);
  const types = Object.entries(network.dropped_types).map(([name, number]) => `${name} ${count(number)}`);
  const sheet = network.sheet ? ` of sheet ${network.sheet}` : "";
  const columns = network.columns.length ? `Columns${sheet}: ${network.columns.join(", ")}. ` : "";
  return [
    element("dl", { className: "facts" }, ...facts),
    ...(network.screens.length ? [overlapTable(network)] : []),
    element("p", { className: "note" }, `${columns}Dropped: ${dropped.join(", ") || "nothing"}.`),
    ...(types.length ? [element("p", { className: "note" }, `Types dropped: ${types.join(", ")}.`)] : []),
    ...network.notes.map((note) => element("p", { className: "notice warning" }, inPageWords(note))),
  ];
}
