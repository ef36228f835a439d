// Keyboard shortcuts. A key clicks the control that has it as `data-key` in the focused item, or as `data-page-key`.

import { getElement } from "valdsl/dom.js";

const getFocusedItem = () => document.activeElement.closest(".item");
const getParentItem = (item) => item.parentElement.closest(".item");
const getRootItem = (item) => (item && getParentItem(item) ? getRootItem(getParentItem(item)) : item);
const listItems = (parent) => [...parent.querySelectorAll(".item")].filter((item) => item.checkVisibility());

export const listRootItems = () => listItems(getElement("main")).filter((item) => !getParentItem(item));

export const getFocusedRootIndex = () => listRootItems().indexOf(getRootItem(getFocusedItem()));

function focusItem(item) {
  item?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "nearest" });
}

function moveBetweenItems(step) {
  const [items, itemIndex] = [listRootItems(), getFocusedRootIndex()];
  focusItem(itemIndex < 0 ? items.find((item) => item.getBoundingClientRect().top >= 0) : items[itemIndex + step]);
}

function moveWithinItem(step) {
  const root = getRootItem(getFocusedItem());
  const items = root ? [root, ...listItems(root)] : [];
  focusItem(items[items.indexOf(getFocusedItem()) + step]);
}

function findControl(key) {
  const item = getFocusedItem();
  const itemControls = [...(item?.querySelectorAll("[data-key]") ?? [])];
  return (
    itemControls.find((control) => control.dataset.key === key && control.closest(".item") === item) ??
    [...document.querySelectorAll("[data-page-key]")].find((control) => control.dataset.pageKey === key)
  );
}

const ACTIONS = {
  j: () => moveBetweenItems(1),
  k: () => moveBetweenItems(-1),
  l: () => moveWithinItem(1),
  h: () => moveWithinItem(-1),
  "/": () => {
    getElement("search").focus();
    getElement("search").select();
  },
};

export function handleShortcut(event) {
  if (document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, select, textarea")) {
    if (event.key === "Escape") getElement("main").focus({ preventScroll: true });
    return;
  }
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const key = hasModifier ? event.key === "z" && "u" : event.key;
  const control = findControl(key);
  if (Object.hasOwn(ACTIONS, key)) ACTIONS[key]();
  else if (!control) return;
  else if (!event.repeat) control.click();
  event.preventDefault();
}
