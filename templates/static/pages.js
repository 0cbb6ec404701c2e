// Updates pages in place, so that a form or a finished job keeps the reader's scroll position, focus and typing.

import { isPost } from "./controls.js";
import { contentOf, hasUnsaved, keepDrafts } from "./drafts.js";
import { placeOf } from "./focus.js";
import { actedOn, notices, placeNotices, showError, showUnsaved } from "./notices.js";
import { isRepeat, pause } from "./repeats.js";
import { cookieIsOurs, coursePath, request, token } from "./visit.js";
import { words } from "./words.js";

const address = () => location.pathname + location.search;
let shownAddress = address();
let shown = 0;
let released = Promise.resolve();
// Forms are sent one after another, so that each one's outcome is shown.
let sending = Promise.resolve();
let lastPlace = null;

// Fetches a page and shows it in place of this one. A refresh gives way to anything that the reader has done since.
// For a form, `action` has what it `sent`, the `place` that it was sent from, and the notices that were `read` by then.
// A search or an ordinary link `goesOn`: Back returns from it, even within one page.
export async function show(url, options = {}, refresh = false, action = {}) {
  const before = refresh ? shown : ++shown;
  let response, page;
  try {
    response = await request(url, options);
    if (response.headers.get("Content-Disposition")?.startsWith("attachment")) return await save(response);
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return warn(words(options.method ? "maybeUnsaved" : "unreachable"));
  }
  if (refresh) await released;
  if (before !== shown) return;
  // A form that failed stays as it was filled in. A page with no status is a proxy's.
  if (!response.ok && (options.method || !page.body.dataset.status)) return warn(explanation(page, response.status));
  const samePage = new URL(response.url).pathname === location.pathname;
  if ((response.redirected || !options.method) && response.url !== location.href) {
    history[samePage && !action.goesOn ? "replaceState" : "pushState"](null, "", response.url);
  }
  const refused = Boolean(page.querySelector(".toast.error"));
  const fillIn = keepDrafts({ sent: action.sent, refused, sameAddress: shownAddress === address() });
  const restore = samePage ? remember(refresh, action.place) : toTop;
  shownAddress = address();
  useStylesOf(page);
  if (refresh || action.read) page.querySelector(".toasts")?.prepend(...notices().filter((each) => !action.read?.includes(each)));
  document.title = page.title;
  document.documentElement.lang = page.documentElement.lang;
  document.body.replaceWith(page.body);
  showUnsaved(fillIn());
  restore();
  placeNotices(!samePage);
  if (options.method) pause();
  shown++;
  start();
}

// Features use the same class names, so an earlier page's sheets are switched off. They stay loaded, for the way back.
function useStylesOf(page) {
  const sheetsOf = (root) => new Map([...root.querySelectorAll("link[rel=stylesheet]")].map((link) => [link.getAttribute("href"), link]));
  const [loaded, wanted] = [document, page].map(sheetsOf);
  for (const [href, link] of loaded) link.media = wanted.has(href) ? "" : "not all";
  for (const [href, link] of wanted) if (!loaded.has(href)) document.head.append(link);
}

function toTop() {
  document.querySelector(".masthead")?.scrollIntoView({ block: "nearest" });
  document.querySelector("main")?.focus({ preventScroll: true });
}

// Returns a function that puts back the open sections, the focus and the scroll position.
function remember(refresh, actedAt) {
  const focused = document.activeElement;
  const place = placeOf(focused) ?? actedAt;
  const open = [...document.querySelectorAll("details[open][id]")].map((section) => section.id);
  const { scrollX, scrollY } = window;
  return () => {
    for (const id of open) document.getElementById(id)?.setAttribute("open", "");
    if (refresh && focused.closest(".toast")) focused.focus({ preventScroll: true });
    else if (place) place();
    else if (!refresh || focused.id === "main") document.querySelector("main")?.focus({ preventScroll: true });
    scrollTo(scrollX, scrollY);
  };
}

async function save(response) {
  const name = response.headers.get("Content-Disposition").match(/filename="?([^";]+)/)?.[1] ?? "";
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  start();
}

function explanation(page, status) {
  if (!page.body.dataset.status) return words(status === 413 ? "tooLarge" : "notAnswering", { status });
  return words("refused", { title: page.querySelector("h1").textContent, advice: page.querySelector("h1 + p").textContent });
}

function warn(text) {
  showError(text);
  shown++;
  start();
}

// Follows a feature's jobs, and shows the page again when the one that was running has ended.
async function follow(element) {
  const page = shown;
  const say = (part, text) => {
    const target = element.querySelector(part);
    // A screen reader would repeat a status that is written again.
    if (target && target.textContent !== text) target.textContent = text;
  };
  for (let wait = 250; page === shown; wait = Math.min(wait * 1.3, 3000)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    const response = await request(element.dataset.progress).catch(() => null);
    if (response?.status === 401 || response?.status === 403) return say("[data-remark]", words("visitEnded"));
    const state = response?.ok && await response.json().catch(() => null);
    if (page !== shown) return;
    if (state && state.job !== Number(element.dataset.job)) return show(location.href, {}, true);
    say("[data-remark]", state ? state.remark : words("stillTrying"));
    if (state) say("[data-step]", state.step);
    if (state?.done) element.querySelector("progress")?.setAttribute("value", state.done);
  }
}

const started = new WeakSet();
const TIME = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" };

function start() {
  const localTime = new Intl.DateTimeFormat(document.documentElement.lang, TIME);
  for (const element of document.querySelectorAll("[data-progress]")) follow(element);
  for (const time of document.querySelectorAll("time[datetime]")) time.textContent = localTime.format(new Date(time.dateTime));
  for (const element of document.querySelectorAll("[data-module]")) {
    if (!started.has(element)) import(element.dataset.module).then((module) => module.default(element));
    started.add(element);
  }
}

const inCourse = (url) => coursePath && url.origin === location.origin && url.pathname.startsWith(coursePath);

// A click is lost if a refresh replaces its target between the press and the release.
for (const [press, release] of [["pointerdown", "pointerup"], ["keydown", "keyup"]]) {
  addEventListener(press, () => {
    released = new Promise((resolve) => {
      addEventListener(release, () => setTimeout(resolve, 100), { once: true });
      setTimeout(resolve, 2000); // The release can happen outside the frame.
    });
  });
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const url = new URL(event.submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.href, location.href);
  if (event.defaultPrevented || !inCourse(url) || form.hasAttribute("target")) return;
  event.preventDefault();
  if (form.ariaBusy || (isPost(form) && event.submitter && isRepeat())) return;
  form.ariaBusy = "true";
  actedOn(event.submitter ?? form);
  const fields = new FormData(form, event.submitter);
  const action = { sent: contentOf(form), read: notices(), goesOn: !isPost(form) };
  // An Undo leads back to where the undone action was taken.
  if (!form.closest(".toast")) lastPlace = placeOf(event.submitter);
  action.place = lastPlace;
  const send = () => isPost(form) ? show(url, { method: "POST", body: fields }, false, action) : show(`${url.pathname}?${new URLSearchParams(fields)}`, {}, false, action);
  await (sending = sending.then(send, send));
  form.ariaBusy = null;
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || link.hasAttribute("target")) return;
  const href = link.getAttribute("href");
  const url = new URL(href, location.href);
  if (href.startsWith("#") || !inCourse(url) || (cookieIsOurs() && !hasUnsaved() && !("stay" in link.dataset))) return;
  event.preventDefault();
  actedOn(link);
  await sending;
  await show(url, {}, false, { goesOn: !("stay" in link.dataset) });
  if (link.closest(".pager") && !link.isConnected) toTopOfList();
});

function toTopOfList() {
  const list = document.querySelector(".pager")?.closest(".card, main");
  list?.setAttribute("tabindex", "-1");
  list?.focus({ preventScroll: true });
  list?.scrollIntoView();
}

addEventListener("popstate", () => { if (coursePath && address() !== shownAddress) show(location.href); });

if (token && document.body.dataset.status === "401") show(location.href);
else start();
