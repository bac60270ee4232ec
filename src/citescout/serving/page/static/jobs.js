// Starts questions, checks and surveys, and keeps them up to date while the server runs them.

import { all, announce, complain, find, morph, pause, Refusal, request } from "./common.js";

/** What was last sent in vain. Sent again it has the same id, so the server starts it only once. */
let unconfirmed = { fields: "", job: "" };

/** @param {HTMLFormElement} form */
export async function start(form) {
  const work = find("#work", HTMLElement);
  if (!work || form.ariaBusy || work.querySelector("[data-running]")) return;
  const fields = Object.fromEntries(new FormData(form));
  if (unconfirmed.fields !== JSON.stringify(fields)) {
    const job = [...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36)).join("");
    unconfirmed = { fields: JSON.stringify(fields), job };
  }
  form.ariaBusy = "true";
  try {
    const sent = { ...fields, job: unconfirmed.job };
    const job = find("[data-job]", HTMLElement, await request(form.action, sent));
    if (!job) return;
    unconfirmed = { fields: "", job: "" };
    history.replaceState(null, "", job.dataset.address);
    if (form.dataset.starts === "append") carryOn(form, work, job);
    else work.replaceChildren(job);
    follow(job);
  } finally {
    form.ariaBusy = null;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} work
 * @param {HTMLElement} job
 */
function carryOn(form, work, job) {
  const [thread, box] = [find("input", HTMLInputElement, form), form.querySelector("textarea")];
  if (thread) thread.value = job.dataset.thread ?? "";
  if (box) Object.assign(box, { value: "", placeholder: "Ask a follow-up" });
  work.append(job);
  job.scrollIntoView({ block: "start" });
}

/**
 * Each reply is the whole job as it stands, so a lost connection loses nothing.
 * @param {HTMLElement} job
 */
export async function follow(job) {
  while (job.isConnected && "running" in job.dataset) {
    const query = new URLSearchParams({
      id: job.dataset.job ?? "",
      after: job.dataset.version ?? "",
    });
    try {
      const fresh = (await request(`job?${query}`)).firstElementChild;
      const began = performance.now();
      if (fresh) morph(job, fresh);
      if (fresh) job.dispatchEvent(new Event("news", { bubbles: true }));
      announce(job);
      if ("running" in job.dataset) await pause(40 + 10 * (performance.now() - began));
    } catch (error) {
      complain(error, "This will carry on by itself.");
      if (error instanceof Refusal) abandon(job);
      else await pause(1000);
    }
  }
}

/**
 * The server no longer has it, so nothing may go on looking busy.
 * @param {HTMLElement} job
 */
function abandon(job) {
  delete job.dataset.running;
  for (const each of all(".waiting, .held, .busy, .draft", job)) each.remove();
}

export async function stop() {
  const running = all("#work [data-running]");
  await Promise.all(running.map((job) => request("stop", { job: job.dataset.job })));
  find("main textarea", HTMLElement)?.focus();
}

/**
 * @param {HTMLElement} button
 * @param {boolean} isApproved
 */
export async function decide(button, isApproved) {
  const job = /** @type {HTMLElement | null} */ (button.closest("[data-job]"))?.dataset.job;
  const hold = Number(button.dataset.hold);
  find("main textarea", HTMLElement)?.focus(); // or a second press would answer the next request
  await request("decide", { job, hold, is_approved: isApproved });
}
