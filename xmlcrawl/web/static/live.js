// Keeps the parts of a console page that are marked data-live up to date.

async function refresh() {
  const response = await fetch(location.href);
  if (response.redirected) return location.reload(); // the login has ended
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next || next.innerHTML === part.innerHTML) continue;
    const focused = [...part.querySelectorAll("a, button, input")].indexOf(document.activeElement);
    part.replaceChildren(...next.childNodes);
    const target = part.querySelectorAll("a, button, input")[focused];
    // A link keeps the focus. A button may have turned from Stop into Start, so it does not.
    if (target?.matches("a")) target.focus({ preventScroll: true });
  }
}

async function keepUp() {
  const began = performance.now();
  if (!document.hidden) await refresh().catch(() => {});
  // A large crawl takes longer to count, and its counting must not slow it.
  setTimeout(keepUp, Math.max(1000, 10 * (performance.now() - began)));
}

setTimeout(keepUp, 500);
