// The pages of a PDF. Only those in sight are drawn, so it doesn't matter how many there are.

import { find, scrollTo, topOf } from "./common.js";

const WIDEST = 3000;

/** @param {HTMLElement} paper */
export function watch(paper) {
  paper.addEventListener("scroll", () => notePage(paper), { passive: true });
  notePage(paper);
}

/** @param {number} number */
export function goTo(number) {
  const paper = find(".pdf", HTMLElement);
  const leaf = paper?.children[Math.max(1, Math.min(number, paper.children.length)) - 1];
  if (paper && leaf) scrollTo(paper, leaf, 12);
}

/** @param {number} by */
export function turn(by) {
  goTo((find("[name=page]", HTMLInputElement)?.valueAsNumber || 1) + by);
}

/** @param {HTMLElement} button */
export function zoom(button) {
  const paper = find(".pdf", HTMLElement);
  if (!paper) return;
  const share = (paper.scrollTop + paper.clientHeight / 4) / paper.scrollHeight;
  button.ariaPressed = String(paper.classList.toggle("zoomed"));
  paper.scrollTop = share * paper.scrollHeight - paper.clientHeight / 4;
  paper.scrollLeft = (paper.scrollWidth - paper.clientWidth) / 2;
  notePage(paper);
}

/** @param {HTMLElement} paper */
function notePage(paper) {
  const field = find("[name=page]", HTMLInputElement);
  if (field) field.value = String(current(paper) + 1);
  draw(paper);
}

/**
 * The index of the page that is being read.
 * @param {HTMLElement} paper
 */
function current(paper) {
  const isAtEnd = paper.scrollTop > 0 && paper.scrollTop + paper.clientHeight >= paper.scrollHeight;
  const line = topOf(paper) + paper.clientHeight / 4 + 1;
  const last = [...paper.children].findLastIndex((leaf) => isAtEnd || topOf(leaf) <= line);
  return Math.max(last, 0);
}

/**
 * One page at a time, the nearest first, so those that are scrolled past are never asked for.
 * @param {HTMLElement} paper
 */
async function draw(paper) {
  if (paper.ariaBusy || !paper.isConnected) return;
  const at = current(paper);
  for (const index of [at, at + 1, at - 1, at + 2, at - 2, at + 3]) {
    const leaf = paper.children[index];
    const pixels = (leaf?.clientWidth ?? 0) * Math.max(devicePixelRatio, 1.5);
    const width = Math.min(Math.ceil(pixels / 200) * 200, WIDEST);
    const drawn = leaf?.querySelector("img");
    if (!leaf || Number(drawn?.dataset.width ?? 0) >= width) continue;
    const picture = Object.assign(new Image(), { alt: `Page ${index + 1}` });
    picture.dataset.width = String(width);
    picture.src = `${paper.dataset.pictures}&page=${index + 1}&width=${width}`;
    paper.ariaBusy = "true";
    await picture.decode().catch(() => {
      picture.alt += " can't be drawn. Press Text to read it, or open the quote again.";
    });
    paper.ariaBusy = null;
    drawn?.remove();
    leaf.prepend(picture);
    return draw(paper);
  }
}
