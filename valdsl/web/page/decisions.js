// Saving and undoing decisions, and their controls.
// A target is { verb, covers, frame }, with `positions` for a schema or `segments` for an example.
// A change is { target, expected, state }, where a state is { accepted, note }, or null for no decision.

import { getElement, html, showStatus } from "valdsl/dom.js";
import { refreshPage } from "valdsl/navigation.js";
import { index, isEditor, requestJson } from "valdsl/source.js";

const MAX_UNDO_STEPS = 200;
let isSaving = false;

/** Return a string that is equal for targets that denote the same item. */
export function getTargetKey({ verb, covers, frame, positions, segments }) {
  const getPositionKey = ({ alternatives, optional, function: role }) =>
    [role, optional, alternatives.map(({ label, lexeme }) => [label, lexeme].join("=")).sort()].join();
  const sentence = segments
    ?.map((segment) => [segment].flat()[0])
    .join("")
    .replace(/\s+/g, " ")
    .trim();
  return JSON.stringify([verb, covers, covers === "schema" ? positions.map(getPositionKey).sort() : frame, sentence]);
}

/** Return the state of `target` among `decisions`. */
export function findState(decisions, target) {
  const key = getTargetKey(target);
  const decision = decisions.find((candidate) => (candidate.key ??= getTargetKey(candidate)) === key);
  return decision ? { accepted: decision.accepted, note: decision.note } : null;
}

const getUndoKey = () => `undo:${index.run.name}`;
const loadUndoStack = () => JSON.parse(sessionStorage.getItem(getUndoKey()) ?? "[]");
const storeUndoStack = (stack) => sessionStorage.setItem(getUndoKey(), JSON.stringify(stack.slice(-MAX_UNDO_STEPS)));

/** Post `changes`. Only after the server has written them to disk, call `onSaved` and show `message`. */
async function postChanges(changes, message, onSaved) {
  if (isSaving) return showStatus("Not saved: the previous decision is still being saved.", true);
  isSaving = true;
  getElement("main").ariaBusy = "true";
  try {
    await requestJson("decisions", {}, { changes }).then(({ version }) => (index.version.files = version.files));
    onSaved();
    await refreshPage();
    showStatus(message);
  } catch (error) {
    await refreshPage();
    showStatus(`Not saved: ${error.message}`, true);
  } finally {
    isSaving = false;
  }
}

export const saveChanges = (changes, description) =>
  postChanges(changes, `Saved: ${description}`, () => storeUndoStack([...loadUndoStack(), { changes, description }]));

export function undoLastStep() {
  if (isSaving) return;
  const stack = loadUndoStack();
  const step = stack.pop();
  if (!step) return showStatus("Nothing to undo in this tab.");
  const changes = step.changes.map(({ target, expected, state }) => ({ target, expected: state, state: expected }));
  storeUndoStack(stack); // a step that conflicts with a later change must not block the earlier ones
  postChanges(changes, `Undone: ${step.description}`, () => {});
}

/** Resolve to the note that the user enters, or to null if the dialog is cancelled. */
function promptForNote(title, note) {
  const input = html.input({ value: note, autofocus: true, maxlength: 2000, "aria-label": "Note" });
  const cancelButton = html.button({ type: "button", onclick: () => dialog.close() }, "Cancel");
  const buttons = html.div({ class: "controls" }, html.button({ value: "save" }, "Save"), cancelButton);
  const dialog = document.body.appendChild(html.dialog(html.form({ method: "dialog" }, html.p(title), input, buttons)));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue ? input.value.trim().replace(/\s+/g, " ") : null);
    };
  });
}

export const renderButton = (text, key, onclick, attributes = {}) =>
  html.button({ "data-key": key, title: `${text} (${key})`, "aria-keyshortcuts": key, onclick, ...attributes }, text);

const VERDICT_NAMES = { label: ["Argument", "Adjunct"], example: ["Pick", "Drop"] };

/** Return the controls of `target`. `isAccepted` is its current status, which a note on its own confirms. */
export function renderDecisionControls(target, state, isAccepted) {
  if (!isEditor) return null;
  const names = VERDICT_NAMES[target.covers] ?? ["Accept", "Reject"];
  const subject = `${target.verb}, ${target.covers === "example" ? "an example" : target.frame}`;
  const save = (newState, action) =>
    saveChanges([{ target, expected: state, state: newState }], `${subject}: ${action}`);
  const renderVerdictButton = (accepted, name, key) =>
    renderButton(name, key, () => save({ accepted, note: state?.note ?? "" }, name.toLowerCase()), {
      class: accepted ? "accept" : "reject",
      "aria-pressed": String(state?.accepted === accepted),
    });
  const editNote = async () => {
    const accepted = state?.accepted ?? isAccepted;
    const note = await promptForNote(
      `A note on ${subject}, saved with “${names[accepted ? 0 : 1]}”`,
      state?.note ?? "",
    );
    if (note !== null) await save({ accepted, note }, "note");
  };
  return html.span(
    { class: "actions" },
    renderVerdictButton(true, names[0], "a"),
    renderVerdictButton(false, names[1], "r"),
    renderButton("Note", "n", editNote),
    state && renderButton("Clear", "x", () => save(null, "decision cleared")),
  );
}

export const renderNote = (state) => state?.note && html.p({ class: "note" }, state.note);

/** Return the attributes of an element that the keyboard can select, and that keeps the focus across a refresh. */
export const getItemAttributes = (id, className = "") => ({ class: `item ${className}`, tabindex: -1, "data-id": id });
