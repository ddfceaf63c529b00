// The form that starts a fit.

import { get, post } from "./api.js";
import { offerCost } from "./cost.js";
import { element, modelName, partsOf, setProblem } from "./dom.js";
import { action, clearProblems, fill, filled } from "./forms.js";
import { poll } from "./polling.js";
import { modelPriors, offerAssayPriors } from "./priors.js";
import { offerNetworks } from "./upload.js";

const ONE_FILE_ONLY = ["assay", "observation", "screened", "baits", "distance"];
const EXAMPLE = "yeast"; // It stands where a run's id does, and no id is like it.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Wire the form up. The function returned is called each time it is shown, perhaps to copy a run. */
export function makeNewFit(view) {
  const parts = partsOf(view);
  const form = parts.fit;
  const networks = offerNetworks(parts, suitToChoices);
  const keys = new Map();
  const assayPriors = offerAssayPriors(parts.assayPriors);
  let choices, asked;

  function suitToChoices() {
    const network = networks.current();
    // While files are refused, the fields of the last screens stay.
    if (choices && (network || !assayPriors.several())) assayPriors.show(choices, network?.screens ?? []);
    for (const name of ONE_FILE_ONLY) form[name].closest("label").hidden = form[name].disabled = assayPriors.several();
    const { assay = "imperfect", models = [] } = filled(form);
    for (const group of parts.priors.children) group.hidden = group.disabled = !models.includes(group.dataset.model);
    parts.imperfect.hidden = parts.imperfect.disabled = assay !== "imperfect";
    showDefaults();
  }

  async function showDefaults() {
    const { priors, ...settings } = filled(form);
    const network = networks.current();
    const mine = (asked = network && post(`dashboard/defaults/${network.id}`, settings).catch(() => null));
    const defaults = await mine;
    if (asked !== mine) return;
    for (const field of form.querySelectorAll("[name^='priors.'], [name=min_acceptance], [name=max_mean_degree]")) {
      field.dataset.usual ??= field.placeholder;
      const forEveryScreen = form.elements[field.dataset.fallback]?.value.trim();
      field.placeholder = forEveryScreen || (defaults?.[field.name] ?? field.dataset.usual);
    }
  }

  async function copy(runId) {
    const { network, options } = await (runId === EXAMPLE ? post("dashboard/example") : get(`dashboard/runs/${runId}/form`));
    networks.use(network);
    setAll(options);
    const missing = options.models?.filter((name) => !choices.models.some((each) => each.name === name));
    if (missing?.length) setProblem(form, `This server lacks ${missing.join(", ")}, which that run fitted.`);
    history.replaceState(null, "", "#/new"); // Or Back would undo the reader's changes.
  }

  function setAll(options) {
    clearProblems(form);
    forgetCost();
    assayPriors.forget();
    fill(form, options);
    suitToChoices();
  }

  async function offerChoices() {
    if (choices) return;
    const found = await get("dashboard/choices");
    if (choices) return; // Another call was quicker.
    choices = found;
    parts.models.replaceChildren(...choices.models.map(modelChoice));
    parts.priors.replaceChildren(...choices.models.map(modelPriors));
    suitToChoices();
  }

  async function requested() {
    await offerChoices(); // The form can be sent before its models have arrived.
    const request = { ...filled(form), network_id: (await networks.ready()).id };
    if (!request.models) throw new Error("Choose at least one model.");
    return request;
  }

  const forgetCost = offerCost(parts, requested);
  form.onchange = suitToChoices;
  parts.reset.onclick = () => setAll({});
  form.onsubmit = action(form, async () => {
    const request = await requested();
    // Sending the same request again, after its answer was lost, must not start a second run.
    const text = JSON.stringify(request);
    if (!keys.has(text)) keys.set(text, newKey());
    const run = await post("runs", request, { "Idempotency-Key": keys.get(text) });
    keys.clear();
    location.hash = `#/runs/${run.id}`;
  });

  return (signal, runId) => {
    networks.retry();
    poll(view, signal, async () => {
      await offerChoices();
      if (runId && !signal.aborted) await copy(runId);
      runId = undefined;
      await networks.list();
      return 10;
    });
  };
}

function modelChoice({ name, colour, description, ...model }) {
  const box = element("input", { type: "checkbox", name: "models", value: name, defaultChecked: model.default });
  box.dataset.many = "";
  return element("label", {}, box, modelName(name, colour), element("small", {}, description));
}
