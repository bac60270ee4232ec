// What each click and key does. The server renders everything; this only fetches and places it.

import { all, announce, complain, dismiss, find, morph, pause, request } from "./common.js";
import * as jobs from "./jobs.js";
import * as pdf from "./pdf.js";
import * as source from "./source.js";

const composer = find("#composer", HTMLFormElement);

/** @type {Record<string, (button: HTMLElement) => unknown>} By a button's `data-do`. */
const ACTIONS = {
  again,
  approve: (button) => jobs.decide(button, true),
  close: source.close,
  copy,
  delete: deleteThread,
  drawer: (button) => button.setAttribute("aria-expanded", String(button.ariaExpanded !== "true")),
  next: () => source.step(1),
  older: () => listThreads(2),
  page: (button) => pdf.turn(Number(button.dataset.by)),
  previous: () => source.step(-1),
  refuse: (button) => jobs.decide(button, false),
  reload: () => location.reload(),
  stop: jobs.stop,
  text: source.toggleText,
  zoom: pdf.zoom,
};

/** @type {Record<string, () => unknown>} */
const KEYS = { escape: source.close, n: () => source.step(1), p: () => source.step(-1) };

/** @param {() => unknown} action */
async function attempt(action) {
  try {
    await action();
  } catch (error) {
    complain(error);
  }
}

/** @param {HTMLElement} button */
function again(button) {
  const box = composer?.querySelector("textarea");
  if (!box) return;
  box.value = button.closest("article")?.querySelector(".question")?.textContent ?? "";
  composer?.requestSubmit();
}

/** @param {HTMLElement} button */
async function copy(button) {
  const text = button.dataset.text ?? "";
  if (isSecureContext) {
    await navigator.clipboard.writeText(text);
  } else {
    // Over plain HTTP, only the old way is allowed.
    const give = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", give, { once: true });
    document.execCommand("copy");
  }
  button.querySelector("span")?.replaceChildren("Copied");
  await pause(1500);
  button.querySelector("span")?.replaceChildren("Copy as Markdown");
}

function currentThread() {
  return new URLSearchParams(location.search).get("thread") ?? "";
}

async function listThreads(times = 1) {
  const list = find("#threads", HTMLElement);
  const most = String(Number(list?.dataset.most) * times);
  const query = new URLSearchParams({ thread: currentThread(), most });
  const fresh = (await request(`threads?${query}`)).firstElementChild;
  if (list && fresh) morph(list, fresh);
  if (currentThread()) find(".tabs [aria-current]", HTMLElement)?.removeAttribute("aria-current");
}

/** @param {HTMLElement} button */
async function deleteThread(button) {
  const dialog = find("#deleting", HTMLDialogElement);
  if (!dialog) return;
  dialog.querySelector("p")?.replaceChildren(button.previousElementSibling?.textContent ?? "");
  dialog.returnValue = "";
  const thread = button.dataset.thread;
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue !== "delete") return;
  await request("delete", { thread });
  if (thread === currentThread()) location.assign("./");
  else await listThreads();
}

/** @type {URLSearchParams | null} The search that waits for the one in flight. */
let queued = null;

/**
 * One search runs at a time, and of those that were typed meanwhile, only the last.
 * @param {HTMLFormElement} form
 * @param {boolean} isTyping
 */
async function refresh(form, isTyping) {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  history.replaceState(history.state, "", `?${new URLSearchParams(fields)}`);
  queued = new URLSearchParams([...fields, ["part", "1"], ["typing", isTyping ? "1" : ""]]);
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    while (queued) {
      const query = queued;
      queued = null;
      const fresh = (await request(`${form.action}?${query}`)).firstElementChild;
      const results = find("#results", HTMLElement);
      if (results && fresh) morph(results, fresh);
      if (results) announce(results);
    }
  } finally {
    form.ariaBusy = null;
  }
}

document.addEventListener("click", (event) => {
  dismiss();
  const target = event.target instanceof Element && event.target.closest("[data-do],[data-source]");
  if (!(target instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // The second half of a double click would answer the next request, unread.
  if (target.dataset.hold && event.detail > 1) return;
  const action = ACTIONS[target.dataset.do ?? ""] ?? source.open;
  attempt(() => action(target));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method === "dialog") return;
  event.preventDefault();
  dismiss();
  attempt(() => ("live" in form.dataset ? refresh(form, false) : jobs.start(form)));
});

document.addEventListener("input", ({ target }) => {
  const form = target instanceof HTMLInputElement && target.form;
  if (!form || !("live" in form.dataset)) return;
  form.querySelector("[name=from]")?.remove();
  attempt(() => refresh(form, true));
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (event.isComposing || find("dialog[open]", HTMLElement)) return;
  if (target instanceof HTMLTextAreaElement && key === "Enter") {
    if (target.form === composer ? event.shiftKey : !hasModifier) return;
    event.preventDefault();
    target.form?.requestSubmit();
  } else if (!hasModifier && target instanceof Element) {
    const isInPane = target.matches("#source :not(input, select)");
    if (isInPane || key === "Escape") attempt(() => KEYS[key.toLowerCase()]?.());
  }
});

document.addEventListener("news", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  const hasEnded = !("running" in target.dataset);
  const isUnlisted =
    target.querySelector(".searchers li") && !find("#threads [aria-current]", Element);
  const listing = find("[data-follows-index]", HTMLFormElement);
  if (target.dataset.thread && (hasEnded || isUnlisted)) attempt(listThreads);
  else if (listing && hasEnded) attempt(() => refresh(listing, true));
});

for (const job of all("[data-running]")) jobs.follow(job);
all(".exchange").at(-1)?.scrollIntoView({ block: "start" });
const opened = find("#opened", HTMLElement);
if (opened) attempt(() => source.openAddress(opened));
