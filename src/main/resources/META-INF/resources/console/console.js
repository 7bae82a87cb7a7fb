// Pages work without this script. It keeps them up to date, switches the theme, and signs in from a link.
const REFRESH_MILLIS = 1500;
const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

/** A token after # never reaches a server's log, and is taken out of the history at once. */
function signInFromLink() {
  const token = location.hash.match(/^#token=(.+)/)?.[1];
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  const form = document.getElementById("sign-in");
  if (form) {
    form.elements.token.value = decodeURIComponent(token);
    form.submit();
  }
}

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

/** Changes only what differs, so that focus, scrolling and a click under way are left alone. */
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element) || old.nodeName !== fresh.nodeName || old.id !== fresh.id) {
    old.replaceWith(fresh);
    return;
  }
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const children = [...old.childNodes];
  const wanted = [...fresh.childNodes];
  wanted.forEach((child, at) => (at < children.length ? patch(children[at], child) : old.append(child)));
  children.slice(wanted.length).forEach((child) => child.remove());
}

async function refresh() {
  const offline = document.getElementById("offline");
  try {
    const reply = await fetch(location.pathname);
    if (reply.status === 401) return location.reload();
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    offline.hidden = reply.ok;
    if (!reply.ok) {
      offline.textContent = page.getElementById("trouble").textContent;
      return;
    }
    const focused = document.activeElement?.id;
    patch(document.getElementById("main"), page.getElementById("main"));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  } catch {
    offline.hidden = false;
    offline.textContent = "The service does not answer. This is what it last showed.";
  }
}

addEventListener("hashchange", signInFromLink);
addEventListener("DOMContentLoaded", async () => {
  signInFromLink();
  const live = document.getElementById("live");
  if (!live) return;
  document.getElementById("theme").onclick = switchTheme;
  live.onclick = () => (live.ariaPressed = String(live.ariaPressed !== "true"));
  for (;;) {
    await new Promise((wake) => setTimeout(wake, REFRESH_MILLIS));
    if (live.ariaPressed === "true" && !document.hidden && getSelection().isCollapsed) await refresh();
  }
});
