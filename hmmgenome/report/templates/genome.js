"use strict";

const { overview, sources, rows } = JSON.parse(document.getElementById("data").textContent);
const [ID, TYPE, SEQUENCE, START, END, STRAND, LENGTH, EXONS, POSTERIOR, DETAILS] = Array(10).keys();
const ROWS_AT_ONCE = 200;
const FIRST_VIEW = overview.kind === "prokaryote" ? 20_000 : 200_000;
const WIDEST_VIEW = 10_000_000; // Of a served genome: wider would read too much at each move.
const GC_WINDOWS = 800;
const LEAST_GC_WINDOW = 50;

// The genome browser

async function open(source) {
  if (source.url) return source.url;
  const packed = await fetch(`data:;base64,${source.gzip}`);
  const plain = new Response(packed.body.pipeThrough(new DecompressionStream("gzip")));
  return new File([await plain.blob()], source.name);
}

// igv.js takes GFF3's escaped names as they stand and writes them into the page, so all of its
// names are escaped ones.
function escapeName(name) {
  const percent = (byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  const bytes = (text) => [...new TextEncoder().encode(text)];
  return name.replace(/[^a-zA-Z0-9.:^*$@!+_?|-]/gu, (text) => bytes(text).map(percent).join(""));
}

async function openSequenceIndex() {
  const file = await open(sources.sequenceIndex);
  const text = await (file instanceof File ? file : await fetch(file)).text();
  return new File([text.replace(/^[^\t\n]+/gm, escapeName)], "index.fai");
}

function locus(sequence, start, end) {
  const [name, from] = [escapeName(sequence), Math.max(0, Math.round(start)) + 1];
  // igv.js splits at the first colon, unless the fields are set apart by tabs.
  return name.includes(":") ? `${name}\t${from}\t${end}` : `${name}:${from}-${end}`;
}

function gcReader(genome) {
  return {
    async readFeatures(chr, from, to) {
      const width = Math.max(LEAST_GC_WINDOW, 2 ** Math.round(Math.log2((to - from) / GC_WINDOWS)));
      const first = Math.max(0, Math.floor(from / width) * width);
      const last = Math.min(Math.ceil(to / width) * width, genome.getChromosome(chr).bpLength);
      const letters = first < last ? (await genome.getSequence(chr, first, last)).toUpperCase() : "";
      const windows = [];
      for (let at = 0; at < letters.length; at += width) {
        const end = Math.min(at + width, letters.length);
        let [strong, known] = [0, 0];
        for (let i = at; i < end; i++) {
          const letter = letters[i];
          if (letter === "G" || letter === "C") strong++, known++;
          else if (letter === "A" || letter === "T") known++;
        }
        const value = Math.round((1000 * strong) / known) / 10;
        if (known) windows.push({ chr, start: first + at, end: first + end, value });
      }
      return windows;
    },
  };
}

async function annotationTracks() {
  if (!sources.annotation) return [];
  const shared = {
    type: "annotation",
    format: "gff3",
    url: await open(sources.annotation),
    removable: false,
    ...(sources.annotationIndex
      ? { indexURL: await open(sources.annotationIndex), visibilityWindow: WIDEST_VIEW }
      : { indexed: false }),
  };
  const genes = { name: "Genes", nameField: "Parent", color: "#2563a8", altColor: "#c2571a", height: 90, margin: 26 };
  const islands = { name: "CpG islands", nameField: "ID", color: "#14866d", height: 50 };
  return [
    overview.genes !== null && { ...shared, ...genes, filterTypes: ["region", "gene", "CpG_island"] },
    overview.cpg_islands && { ...shared, ...islands, filterTypes: ["region", "gene", "mRNA", "exon", "CDS"] },
  ].filter(Boolean);
}

// igv.js would write a feature's attributes into its pop-up as markup.
function popupText(track, fields) {
  const popup = document.createElement("div");
  for (const field of fields ?? []) {
    const line = popup.appendChild(document.createElement(field.name ? "div" : "hr"));
    if (!field.name) continue;
    const label = line.appendChild(document.createElement("span"));
    label.textContent = field.name === "Score" ? "Posterior" : field.name.replace(/:$/, "");
    line.append(` ${field.value}`);
  }
  return popup.innerHTML || false;
}

async function startBrowser() {
  const first = rows.find((row) => row[TYPE] === "CpG_island") ?? rows[0];
  const from = first && Math.max(0, first[START] - FIRST_VIEW / 4);
  const browser = await igv.createBrowser(document.getElementById("browser"), {
    loadDefaultGenomes: false,
    search: false,
    queryParametersSupported: false,
    showIdeogram: false,
    showCursorTrackingGuideButton: false,
    showCenterGuideButton: false,
    showTrackLabelButton: false,
    showMultiSelectButton: false,
    reference: {
      id: overview.genome,
      fastaURL: await open(sources.sequence),
      indexURL: await openSequenceIndex(),
      wholeGenomeView: false,
    },
    locus: first && locus(first[SEQUENCE], from, from + FIRST_VIEW),
    tracks: await annotationTracks(),
  });
  browser.on("trackclick", popupText);
  await browser.loadTrack({
    type: "wig",
    name: "GC %",
    reader: gcReader(browser.genome),
    expandQuery: false,
    disableCache: true,
    visibilityWindow: WIDEST_VIEW,
    min: 0,
    max: 100,
    color: "#aab6c3",
    height: 60,
    order: browser.trackViews.length,
    removable: false,
  });
  return browser;
}

const started = sources && startBrowser();

async function goTo(row) {
  const margin = Math.max(200, Math.round((row[END] - row[START]) / 2));
  await (await started).search(locus(row[SEQUENCE], row[START] - margin, row[END] + margin));
  document.getElementById("browser").scrollIntoView({ block: "nearest", behavior: "smooth" });
}

// The feature table

const table = document.getElementById("features");
const body = table.tBodies[0];
const scroller = table.parentElement;
const search = document.getElementById("search");
const headings = [...table.tHead.rows[0].cells];
let matches = rows;

function cellText(row, column) {
  const value = column === START ? row[START] + 1 : row[column];
  if (value === null || value === ".") return "";
  if (column === POSTERIOR) return value.toFixed(3);
  if (column === TYPE) return value.replace("_", " ");
  return typeof value === "number" ? value.toLocaleString("en") : value;
}

function showMore() {
  for (const row of matches.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE)) {
    const line = body.insertRow();
    line.className = row[TYPE] === "gene" ? "genes" : "cpg";
    headings.forEach((heading, column) => {
      const cell = line.insertCell();
      cell.className = heading.className;
      cell.textContent = cellText(row, column);
    });
    if (!sources) continue;
    line.tabIndex = 0;
    line.onkeydown = (event) => event.key === "Enter" && line.click();
    line.onclick = () => {
      body.querySelector(".chosen")?.classList.remove("chosen");
      line.classList.add("chosen");
      goTo(row);
    };
  }
}

function showMatches() {
  const words = search.value.toLowerCase().split(/\s+/);
  matches = rows.filter((row) => {
    const text = `${row[ID]} ${row[TYPE]} ${row[SEQUENCE]} ${row[DETAILS]}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const [found, all] = [matches, rows].map((list) => list.length.toLocaleString("en"));
  const hint = sources && matches.length ? ". Click a row to see it in the browser." : "";
  document.getElementById("count").textContent = `${found} of ${all} features${hint}`;
  body.replaceChildren();
  scroller.scrollTop = 0;
  showMore();
}

function sortBy(column) {
  const sign = headings[column].getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const compare = headings[column].className === "number"
    ? (a, b) => a - b
    : new Intl.Collator("en", { numeric: true }).compare;
  rows.sort((a, b) => sign * compare(a[column], b[column]));
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  showMatches();
}

headings.forEach((heading, column) => (heading.onclick = () => sortBy(column)));
search.oninput = showMatches;
scroller.onscroll = () => {
  if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) showMore();
};
showMatches();
