// What the theme leaves undone. The book reads without any of it.
(() => {
  const SMALLEST = 11; // px: an equation that needs less than this scrolls instead
  const NARROW = 560; // px, of the column
  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;

  // An equation's source has its breaks for a narrow column in TeX comments, such as %\cr.
  const fold = () => {
    const typeset = window.MathJax?.startup?.document;
    const narrow = document.querySelector("article")?.clientWidth < NARROW;
    let changed = false;
    for (const item of typeset?.math ?? []) {
      item.wide ??= item.math;
      const tex = narrow ? item.wide.replaceAll("%\\c", "\\c") : item.wide;
      changed ||= tex !== item.math;
      item.math = tex;
    }
    if (changed) typeset.rerender(MathJax._.core.MathItem.STATE.COMPILED);
  };

  // Shrink each equation to its box, and mark whatever still scrolls.
  const fit = () => {
    fold();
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

  // The reader's place is a block of text, since pixels move when the math is typeset or folded.
  const LINE = 80; // px from the top of the window, just under the header
  const blocks = () => [...document.querySelectorAll("article :is(h1, h2, h3, p, div.math, pre, tr, img)")];
  let place = null;
  let width = null; // of the window, once the page has settled
  const remember = () => {
    if (innerWidth !== width) return; // this scroll came from a rotation, and not from the reader
    const shown = (block) => block.checkVisibility() && block.getBoundingClientRect().bottom > LINE;
    const all = blocks();
    const index = all.findIndex(shown);
    const box = all[index]?.getBoundingClientRect();
    place = box && scrollY ? { index, share: (LINE - box.top) / box.height } : null;
  };
  const goBack = () => {
    width = innerWidth;
    const block = blocks()[place?.index];
    block?.closest("details")?.setAttribute("open", "");
    const box = block?.getBoundingClientRect();
    if (box) scrollBy({ top: box.top + place.share * box.height - LINE, behavior: "instant" });
  };
  addEventListener("scroll", remember, { passive: true });
  addEventListener("pagehide", () => sessionStorage.setItem(location.href, JSON.stringify(place)));

  // Typesetting moves everything after the browser has scrolled to the anchor or the old place.
  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    fit();
    if (performance.getEntriesByType("navigation")[0]?.type === "navigate") land();
    else place = JSON.parse(sessionStorage.getItem(location.href));
    goBack();
    document.documentElement.classList.add("settled");
  });
  addEventListener("hashchange", land);
  addEventListener("resize", () => {
    fit();
    if (width && innerWidth !== width) goBack();
  });
  addEventListener("toggle", fit, true);

  // A figure opens over the page, at a size at which even a phone shows its legend.
  const enlarge = (image) => {
    const dialog = document.createElement("dialog");
    dialog.className = "enlarged";
    dialog.ariaLabel = "Enlarged figure";
    dialog.innerHTML = "<header><button>Close</button><span>Scroll for the rest</span></header>";
    dialog.append(Object.assign(new Image(), { src: image.src, alt: image.alt }));
    dialog.onclick = () => dialog.close();
    dialog.onclose = () => dialog.remove();
    document.body.appendChild(dialog).showModal();
  };
  document.addEventListener("DOMContentLoaded", () => {
    for (const image of document.querySelectorAll("article figure img")) {
      const button = Object.assign(document.createElement("button"), { className: "enlarge" });
      button.onclick = () => enlarge(image);
      image.replaceWith(button);
      button.append(image);
    }
    for (const fold of document.querySelectorAll("article summary[aria-label]")) {
      fold.ariaLabel = fold.querySelector(".collapsed")?.textContent ?? null; // what it holds
    }
  });

  // The theme blurs a drawer's button as it opens, so it has nothing to give the focus back to.
  const refocus = (event) => {
    const side = event.target.id?.match(/^pst-(primary|secondary)-sidebar-modal$/)?.[1];
    const buttons = [...document.querySelectorAll(`.${side}-toggle`)];
    setTimeout(() => buttons.find((button) => button.offsetWidth)?.focus({ preventScroll: true }));
  };
  addEventListener("close", refocus, true);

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

  // The index has one spelling of each numbered item: Eq. (16), Theorem III.3, Section IV.
  const KINDS = { eq: "Eq.", fig: "Figure", th: "Theorem", cor: "Corollary", lem: "Lemma", as: "Assumption" };
  const ROMAN = ["", "I", "II", "III", "IV"];
  const part = (query) => {
    const [, kind, name, letter] = query.match(/^(sec|§|app)[a-z]*?[.\s]*\b([iv]+|[1-4a-d])(?:[-.\s]?(a))?$/) ?? [];
    if (!kind) return null;
    const title = `${kind === "app" ? "Appendix" : "Section"} ${ROMAN[name] ?? name.toUpperCase()}`;
    return letter ? `${title}-A` : title;
  };
  const item = (query) => {
    const [, kind, where, number, prime] =
      query.match(/^(?:(eq|fig|th|cor|lem|as)[a-z]*?)?[.\s(]*(?:(iii|[ad]|3(?=\.))[.\s-]?)?(\d+)(['′’]?)\)?$/) ?? [];
    if (!number) return null;
    if (kind === "fig") return `Figure ${number}`;
    if (kind === "eq" || (!kind && !where)) return `Eq. (${number}${prime && "′"})`;
    let name = KINDS[kind] ?? (number === "2" ? "Corollary" : "Theorem");
    if (where === "a") name = "Lemma";
    const section = name === "Lemma" ? "A" : "III";
    return `${name} ${where === "d" ? "D" : section}.${number}`;
  };
  const spelled = (query) => {
    const plain = query.trim().toLowerCase();
    return part(plain) ?? item(plain) ?? query;
  };

  const improveSearch = () => {
    if (!window.Scorer) return;
    const { _parseQuery, _performSearch, htmlToText } = Search;
    Search._parseQuery = (query) => _parseQuery(spelled(query));
    // A heading with all the words comes before pages that only mention them. The best hit is last.
    const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
    Search._performSearch = (query, ...rest) => {
      const { alltitles, docnames, filenames, titles } = Search._index;
      const asked = words(query);
      const headings = Object.entries(alltitles)
        .filter(([title]) => asked.length && asked.every((word) => words(title).includes(word)))
        .flatMap(([title, places]) =>
          places.map(([file, id]) => {
            const name = title === titles[file] ? title : `${titles[file]} > ${title}`;
            const score = 50 + (40 * asked.length) / words(title).length; // a numbered item has 100
            return [docnames[file], name, id ? `#${id}` : "", null, score, filenames[file]];
          }),
        );
      const isNew = (hit) => !headings.some((own) => own[0] === hit[0] && own[1] === hit[1] && hit[4] < 100);
      return [..._performSearch(query, ...rest).filter(isNew), ...headings].sort((x, y) => x[4] - y[4]);
    };
    // A snippet is plain text, in which TeX and code would show raw.
    Search.htmlToText = (html, anchor) => {
      const page = new DOMParser().parseFromString(html, "text/html");
      page.querySelectorAll(".math").forEach((formula) => (formula.textContent = "…"));
      const menus = ".bd-header-article, #jb-print-docs-body, .bd-sidebar-secondary, footer";
      page.querySelectorAll(`.cell_input, summary, ${menus}`).forEach((other) => other.remove());
      // A label is an empty element, and Sphinx fails on an empty snippet.
      const section = anchor && page.getElementById(anchor.slice(1))?.closest("section");
      return htmlToText(page.documentElement.outerHTML, anchor).trim() || section?.textContent || "…";
    };
    // Sphinx lists a hit on a numbered item under its page's title alone. Name the item too.
    Scorer.score = (hit) => {
      const [, kind, number, prime] =
        hit[2].match(/^#(eq|assumption|theorem|corollary|lemma|figure|section|appendix)-((?:[a-z]+-)?\d+|[iv]+(?:-a)?|[a-d])(-corrected)?$/) ?? [];
      if (kind && !hit[1].includes(" > ")) hit[1] += ` > ${spelled(`${kind} ${number.replace("-", ".")}${prime ? "′" : ""}`)}`;
      return hit[4];
    };
  };
  document.addEventListener("DOMContentLoaded", improveSearch);
})();
