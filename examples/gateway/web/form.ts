// What the two forms share: a name, and a problem shown beside its field.

import type { Problem } from "../src/protocol.js";
import { h } from "./dom.js";
import { keep, recall } from "./storage.js";

export function nameField(): HTMLElement {
  const value = recall<string>("name", "localStorage") ?? "";
  const input = (event: Event): void => keep("name", (event.target as HTMLInputElement).value, "localStorage");
  return h("label", {}, "Your name", h("input", { name: "name", value, input, dir: "auto", autocomplete: "nickname" }));
}

/** Takes the last problem away. One whose field is not in `form` goes at its end. */
export function showProblem(form: HTMLElement, problem?: Problem): void {
  form.querySelector("#problem")?.remove();
  for (const name of ["aria-invalid", "aria-describedby"]) form.querySelector(`[${name}]`)?.removeAttribute(name);
  if (!problem) return;
  const note = h("p.problem", { id: "problem", role: "alert" }, problem.message);
  const input = form.querySelector<HTMLElement>(`[name="${CSS.escape(problem.field ?? "")}"]:enabled`);
  if (input) {
    input.closest("label")?.after(note);
    input.closest("details")?.setAttribute("open", "");
    input.setAttribute("aria-invalid", "true");
    input.setAttribute("aria-describedby", "problem");
    input.focus();
  } else form.append(note);
  note.scrollIntoView({ block: "nearest" });
}
