// The pane that shows a quote in its document.

import { all, complain, find, request, scrollTo, topOf } from "./common.js";
import * as pdf from "./pdf.js";

const pane = /** @type {HTMLElement} */ (find("#source", HTMLElement));
const covers = matchMedia("(max-width: 900px)");

/** @type {HTMLElement | null} The link that was followed. */
let link = null;
/** @type {{line?: number, as_text?: boolean}} What the pane shows, as the server is asked for it. */
let wanted = {};
/** @type {IntersectionObserver | undefined} */
let watcher;

/** @param {HTMLElement} from A link with `data-source`. */
export async function open(from) {
  link = from;
  for (const each of all("[data-source]")) {
    each.classList.toggle("shown", each.dataset.source === from.dataset.source);
  }
  const focused = pane.contains(document.activeElement) && document.activeElement;
  await show(JSON.parse(from.dataset.source ?? "{}"), focused || null);
}

/**
 * Opens the document that the address names, with the quote that its fragment has.
 * @param {HTMLElement} from Has the path and the line.
 */
export async function openAddress(from) {
  const { path, line } = JSON.parse(from.dataset.source ?? "{}");
  const fragment = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { quote, last_line, place, digest, heading, copies } = fragment;
  if (quote) {
    const snapshot = digest ? { digest, heading, copies } : null;
    const citation = { number: 0, path, first_line: line, last_line, quote, place, snapshot };
    from.dataset.source = JSON.stringify({ path, citation });
  }
  await open(from);
}

export function close() {
  if (pane.hidden) return;
  const hadFocus = pane.contains(document.activeElement) || covers.matches;
  if (history.state === "source") history.back();
  pane.hidden = true;
  pane.replaceChildren();
  wanted = {};
  cover();
  for (const each of all(".shown")) each.classList.remove("shown");
  if (hadFocus) link?.focus();
}

/** @param {number} by */
export async function step(by) {
  const [links, at] = neighbours();
  const next = links.at((at + by) % links.length);
  if (next && !pane.hidden) await open(next);
}

/** @param {HTMLElement} button */
export async function toggleText(button) {
  await show({ ...wanted, as_text: !wanted.as_text, line: undefined }, button);
}

/**
 * @param {typeof wanted} asked
 * @param {Element | null} control The one that has the focus, and whose like is to get it.
 */
async function show(asked, control) {
  wanted = asked;
  pane.ariaBusy = "true";
  const content = await request("source", asked).finally(() => {
    pane.ariaBusy = null;
  });
  if (wanted !== asked) return; // something else has been clicked since
  if (pane.hidden && covers.matches) history.pushState("source", "");
  pane.replaceChildren(content);
  pane.hidden = false;
  cover();
  describe();
  const [action, label] = [control?.getAttribute("data-do"), control?.ariaLabel];
  const like = all("button, input, select", pane).find((each) =>
    action ? each.dataset.do === action : label && each.ariaLabel === label,
  );
  const paper = find(".paper", HTMLElement, pane);
  (like ?? paper ?? find("h2", HTMLElement, pane))?.focus({ preventScroll: true });
  if (paper) settle(paper);
  if (!covers.matches) link?.scrollIntoView({ block: "nearest" });
}

/** On a narrow screen the pane covers the page, which must then be out of a keyboard's reach. */
function cover() {
  for (const each of all("body > header, main, .skip")) each.inert = covers.matches && !pane.hidden;
}

/** @returns {[HTMLElement[], number]} A link for each quote of the answer, and which is shown. */
function neighbours() {
  const links = all("[data-source]", link?.closest("[data-sources]") ?? pane);
  const quotes = [...new Set(links.map((each) => each.dataset.source))];
  const firsts = quotes.flatMap((quote) => links.find((a) => a.dataset.source === quote) ?? []);
  return [firsts, quotes.indexOf(link?.dataset.source)];
}

function describe() {
  const [links, at] = neighbours();
  const [steps, about] = [find(".steps", HTMLElement, pane), find(".about", HTMLElement, pane)];
  if (steps) steps.hidden = links.length < 2;
  steps?.querySelector("span")?.replaceChildren(`${at + 1} of ${links.length}`);
  if (about) about.hidden = !link?.dataset.about;
  about?.replaceChildren(link?.dataset.about ?? "");
}

/** @param {HTMLElement} paper */
function settle(paper) {
  const marked = wanted.line ? null : paper.querySelector("mark, .marked");
  const line = Number(paper.dataset.opensAt);
  const placed = all("[data-line]", paper).find((each) => Number(each.dataset.line) >= line);
  if (marked) scrollTo(paper, marked, paper.clientHeight / 4);
  else if (paper.dataset.page) pdf.goTo(Number(paper.dataset.page));
  else if (placed && line > 1) scrollTo(paper, placed, 48);
  watcher?.disconnect();
  watcher = new IntersectionObserver(
    (entries) => {
      for (const { isIntersecting, target } of entries) {
        if (isIntersecting && target instanceof HTMLElement) extend(paper, target).catch(complain);
      }
    },
    { root: paper, rootMargin: "1200px 100000px" },
  );
  for (const more of all(".more", paper)) watcher.observe(more);
  if (paper.dataset.pictures) pdf.watch(paper);
  else paper.addEventListener("scrollend", () => notePlace(paper));
}

/** @param {HTMLElement} paper */
function notePlace(paper) {
  const slider = find("[type=range]", HTMLInputElement, pane);
  const line = firstInSight(paper)?.dataset.line;
  if (slider && line && slider !== document.activeElement) slider.value = line;
}

/** @param {HTMLElement} paper */
function firstInSight(paper) {
  return all("[data-line]", paper).find((each) => topOf(each) >= topOf(paper));
}

/**
 * Puts the next part of the document where its placeholder is. What is being read doesn't move.
 * @param {HTMLElement} paper
 * @param {HTMLElement} more
 */
async function extend(paper, more) {
  if (more.ariaBusy) return;
  more.ariaBusy = "true";
  const asked = { ...wanted, part: Number(more.dataset.part) };
  const part = await request("source", asked).finally(() => {
    more.ariaBusy = null;
  });
  if (!more.isConnected) return;
  for (const next of all(".more", part)) {
    if (next.dataset.side === more.dataset.side) watcher?.observe(next);
    else next.remove();
  }
  const anchor = firstInSight(paper);
  const before = anchor && topOf(anchor);
  more.replaceWith(part);
  for (const table of all("table + table[data-continues]", paper)) {
    const rows = all("tbody > tr", table);
    table.previousElementSibling?.querySelector("tbody")?.append(...rows);
    table.remove();
  }
  if (anchor) paper.scrollTop += topOf(anchor) - (before ?? 0);
}

pane.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  const number = Number(target.value);
  if (target.name === "page") pdf.goTo(number);
  else if (number) show({ ...wanted, line: number }, target).catch(complain);
});
covers.addEventListener("change", cover);
addEventListener("popstate", close);
