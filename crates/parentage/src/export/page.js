"use strict";

const search = document.getElementById("search");
const causes = Array.from(document.querySelectorAll("details"), (element) => {
  const title = element.querySelector(".cause").textContent;
  const findings = Array.from(element.querySelectorAll("li"), (item) => ({
    item,
    text: `${title} ${item.textContent}`.toLowerCase(),
  }));
  return { element, findings, startsOpen: element.open };
});

/** Shows the findings that have every word of the search. */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  let [shown, total] = [0, 0];
  for (const { element, findings, startsOpen } of causes) {
    const before = shown;
    for (const { item, text } of findings) {
      item.hidden = !words.every((word) => text.includes(word));
      shown += item.hidden ? 0 : 1;
    }
    total += findings.length;
    element.hidden = shown === before;
    element.open = startsOpen || words.length > 0;
  }
  document.getElementById("matches").textContent = words.length ? `${shown} of ${total} findings` : "";
}

/** A link such as report.html#guava opens with that search. */
function searchForFragment() {
  search.value = new URLSearchParams(`q=${location.hash.slice(1)}`).get("q");
  search.dispatchEvent(new Event("input"));
}

search.addEventListener("input", filter);
addEventListener("hashchange", searchForFragment);
searchForFragment();
