// The form's fields for priors: those of each model, and those of the assay.

import { element } from "./dom.js";
import { screenLabels } from "./upload.js";

export function modelPriors({ name, parameters }) {
  const weight = element("input", { name: `model_priors.${name}`, placeholder: "1", inputMode: "decimal" });
  const group = element(
    "fieldset",
    { className: "fields" },
    ...parameters.map((each) => priorField(each, `${name}.${each.name}`, `${name}: ${each.name}`)),
    element("label", {}, `${name}: weight`, weight, element("small", {}, "Its prior odds among the models.")),
  );
  group.dataset.model = name;
  return group;
}

/**
 * The assay's priors in `place`, for one file or for several screens. What was typed outlasts a
 * change of files. A screen's own priors go with its file, whose number may change.
 */
export function offerAssayPriors(place) {
  const typed = new Map();
  let shown; // The screens' labels. One file has none.

  function field(parameter, owner = "", suffix = "") {
    const name = parameter.name + suffix;
    const label = priorField(parameter, name, `Prior of ${name}`);
    const input = label.querySelector("input");
    input.dataset.key = JSON.stringify([owner, parameter.name]);
    input.value = typed.get(input.dataset.key) ?? "";
    if (owner) input.dataset.fallback = `priors.${parameter.name}`;
    return label;
  }

  function group(legend, parameters, owner, suffix) {
    const fields = parameters.map((each) => field(each, owner, suffix));
    return element("fieldset", { className: "fields" }, ...(legend ? [element("legend", {}, legend)] : []), ...fields);
  }

  return {
    several: () => shown?.length > 0,
    forget: () => typed.clear(),
    show({ assay, shared, ofScreen }, screens) {
      const labels = screenLabels(screens);
      if (JSON.stringify(labels) === JSON.stringify(shown)) return;
      shown = labels;
      for (const input of place.querySelectorAll("input")) typed.set(input.dataset.key, input.value);
      if (!screens.length) return place.replaceChildren(group("", assay));
      // Files may share a name. Their ids will not do, since they change with the reader's options.
      const ownerOf = ({ name }, k) => [name, screens.slice(0, k).filter((each) => each.name === name).length];
      place.replaceChildren(
        group("", shared),
        group("Every screen, unless it has its own below", ofScreen),
        ...screens.map((screen, k) => group(labels[k], ofScreen, ownerOf(screen, k), `_${k + 1}`)),
      );
    },
  };
}

function priorField({ meaning, lower, upper, prior }, key, label) {
  const input = element("input", { name: `priors.${key}`, className: "prior", placeholder: prior ?? "set by the data" });
  const hint = `${meaning[0]?.toUpperCase() ?? ""}${meaning.slice(1)}, from ${lower} to ${upper}.`;
  return element("label", {}, label, input, element("small", {}, hint));
}
