// Talking to the server, and putting its HTML into the page.

const LOST = "citescout doesn't answer. Check that it is still running, and that you are online.";

/** The server answered, and said why it won't. */
export class Refusal extends Error {}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [within]
 */
export function find(selector, kind, within = document) {
  const found = within.querySelector(selector);
  return found instanceof kind ? found : null;
}

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 */
export function all(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * A GET or, with a body, a POST.
 * @param {string} address
 * @param {object} [body]
 */
export async function request(address, body) {
  const headers = { "Content-Type": "application/json" };
  const options = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(address, options);
  const text = await response.text();
  if (response.status === 502 || response.status === 504) throw new Error(text); // a proxy's
  if (response.status === 413) throw new Refusal("That is too long. Send it in smaller parts.");
  if (!response.ok) throw new Refusal(text);
  complain(null);
  const template = document.createElement("template");
  template.innerHTML = text;
  return template.content;
}

/**
 * Shows what went wrong, or with `null` takes it away.
 * @param {unknown} error
 * @param {string} [next] What happens next, if the connection is lost.
 */
export function complain(error, next = "Then try again.") {
  const line = find("#trouble", HTMLElement);
  if (!line || (!error && line.dataset.stays)) return;
  const isRefusal = error instanceof Refusal;
  const text = error ? (isRefusal ? error.message : `${LOST} ${next}`) : "";
  if (line.textContent !== text) line.textContent = text;
  line.hidden = !error;
  line.dataset.stays = isRefusal ? "until the next click" : "";
}

export function dismiss() {
  const line = find("#trouble", HTMLElement);
  if (!line?.dataset.stays) return;
  line.dataset.stays = "";
  complain(null);
}

/**
 * Tells a screen reader how some work has turned out.
 * @param {ParentNode} within
 */
export function announce(within) {
  const line = find("#news", HTMLElement);
  const text = within.querySelector("[data-news]")?.textContent;
  if (line && text && line.textContent !== text) line.textContent = text;
}

/**
 * Makes one node like another. What is the same stays, with its focus and its selection.
 * @param {ChildNode} old
 * @param {ChildNode} fresh
 */
export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element) || old.tagName !== fresh.tagName) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const [had, wanted] = [[...old.childNodes], [...fresh.childNodes]];
  for (const [n, node] of wanted.entries()) {
    const own = had[n];
    if (own) morph(own, node);
    else old.append(node);
  }
  for (const node of had.slice(wanted.length)) node.remove();
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @param {Element} element */
export function topOf(element) {
  return element.getBoundingClientRect().top;
}

/**
 * @param {HTMLElement} paper
 * @param {Element} target
 * @param {number} margin To leave above it.
 */
export function scrollTo(paper, target, margin) {
  paper.scrollTop += topOf(target) - topOf(paper) - margin;
}
