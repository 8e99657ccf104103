// All that a reader chooses is in the page's address, such as #target=pocl&page=2&bug=4055b62a5e.
// The page is drawn from there alone, so links, Reload and Back need nothing more.

/** @typedef {Record<string, string>} Choices by a filter's name, `page` or `bug` */

/** @type {() => Choices} */
const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @type {(choices: Choices) => string} */
const addressOf = (choices) =>
  `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;

/** @type {(choices: Choices, how?: "pushState" | "replaceState") => void} */
function writeAddress(choices, how = "pushState") {
  if (addressOf(choices) !== addressOf(readAddress())) history[how](null, "", addressOf(choices));
}

/** @type {(choices: Choices, how?: "pushState" | "replaceState") => void} */
function go(choices, how = "pushState") {
  writeAddress(choices, how);
  draw();
}

/**
 * It is a real link, to copy or to open in another tab.
 * @type {(choices: Choices, follow: () => void, ...children: Child[]) => HTMLElement}
 */
function innerLink(choices, follow, ...children) {
  const link = Object.assign(element("a", ...children), { href: addressOf(choices) });
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow();
  });
  return link;
}

/** @type {(section: string, choices: Choices, ...children: Child[]) => HTMLElement} */
function sectionLink(section, choices, ...children) {
  const follow = () => {
    go(choices);
    bringIntoView(byId(section));
  };
  return innerLink(choices, follow, ...children);
}

/** @type {(finding: Finding) => HTMLElement} Following it keeps the list behind as it is. */
function bugLink({ id, title }) {
  const link = innerLink({ bug: id }, () => go({ ...readAddress(), bug: id }), ...withCode(title));
  link.classList.add("title");
  return link;
}
