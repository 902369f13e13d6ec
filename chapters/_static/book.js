// What the theme leaves undone. The book reads without any of it.
(() => {
  const SMALLEST = 11; // px: an equation that needs less than this scrolls instead
  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;

  // Shrink each equation to its box, and mark whatever still scrolls.
  const fit = () => {
    const equations = [...document.querySelectorAll("article div.math")];
    equations.forEach((box) => box.style.removeProperty("font-size"));
    const sizes = equations.map((box) => {
      const size = parseFloat(getComputedStyle(box).fontSize);
      return overflows(box) && (0.98 * size * box.clientWidth) / box.scrollWidth;
    });
    equations.forEach((box, k) => {
      if (sizes[k]) box.style.fontSize = `${Math.max(sizes[k], SMALLEST)}px`;
    });
    const wide = "div.math, .pst-scrollable-table-container, .cell_output, .cell_output .output";
    for (const box of document.querySelectorAll(`article :is(${wide})`)) {
      const scrolls = overflows(box) && getComputedStyle(box).overflowX !== "visible";
      box.classList.toggle("scrolls", scrolls);
      if (scrolls) box.tabIndex = 0;
    }
  };

  const land = () => {
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    target?.closest("details")?.setAttribute("open", "");
    target?.scrollIntoView({ behavior: "instant" });
  };

  // Typesetting moves everything after the browser has scrolled to the anchor.
  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    fit();
    if (performance.getEntriesByType("navigation")[0]?.type === "navigate") land();
    document.documentElement.classList.add("settled");
  });
  addEventListener("hashchange", land);
  addEventListener("resize", fit);
  addEventListener("toggle", fit, true);

  window.saveNotebook = (name, text) => {
    const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
  };

  document.addEventListener("click", (event) => {
    event.target.closest("dialog a[href*='#']")?.closest("dialog").close(); // the Contents drawer
    event.target.closest(".theme-switch-button")?.focus(); // the theme has just taken it away
    const link = event.target.closest("a.btn-download-source-button");
    if (!link) return;
    link.download = "";
    if (location.protocol !== "file:" || !link.href.endsWith(".ipynb")) return;
    // From disk, browsers ignore `download`. The build leaves a script beside each notebook.
    event.preventDefault();
    const onerror = () => (location.href = link.href);
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js`, onerror }));
  });

  // The index has one spelling of each numbered item: Eq. (16), Figure 2, Theorem III.3.
  const KINDS = { eq: "Eq.", fig: "Figure", th: "Theorem", cor: "Corollary", lem: "Lemma", as: "Assumption" };
  const spelled = (query) => {
    const [, kind, part, number, prime] =
      query.trim().toLowerCase().match(/^(?:(eq|fig|th|cor|lem|as)[a-z]*?)?[.\s(]*((?:iii|[ad])\.)?(\d+)(['′’]?)\)?$/) ?? [];
    if (!number) return query;
    if (!part && kind !== "fig") return `Eq. (${number}${prime && "′"})`;
    const name = KINDS[kind] ?? (part === "a." ? "Lemma" : number === "2" ? "Corollary" : "Theorem");
    return `${name} ${(part ?? "").toUpperCase()}${number}`;
  };

  const improveSearch = () => {
    if (!window.Scorer) return;
    const { _parseQuery, htmlToText } = Search;
    Search._parseQuery = (query) => _parseQuery(spelled(query));
    // A snippet is plain text, in which TeX and code would show raw.
    Search.htmlToText = (html, anchor) => {
      const page = new DOMParser().parseFromString(html, "text/html");
      page.querySelectorAll(".math").forEach((formula) => (formula.textContent = "…"));
      page.querySelectorAll(".cell_input, summary").forEach((code) => code.remove());
      return htmlToText(page.documentElement.outerHTML, anchor);
    };
    // Sphinx lists a hit on a numbered item under its page's title alone. Name the item too.
    Scorer.score = (hit) => {
      const [, kind, number, prime] =
        hit[2].match(/^#(eq|assumption|theorem|corollary|lemma|figure)-((?:[a-z]+-)?\d+)(-corrected)?$/) ?? [];
      if (kind && !hit[1].includes(" > ")) hit[1] += ` > ${spelled(`${kind} ${number.replace("-", ".")}${prime ? "′" : ""}`)}`;
      return hit[4];
    };
  };
  document.addEventListener("DOMContentLoaded", improveSearch);
})();
