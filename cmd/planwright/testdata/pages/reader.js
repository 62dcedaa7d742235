"use strict";

// Works each page as a reader would, in a frame as narrow as a phone, and logs what is not as it should be.
const failed = [], titles = [];
let frame, page, name;
const all = selector => [...page.querySelectorAll(selector)], one = selector => page.querySelector(selector);
const texts = selector => all(selector).map(e => e.textContent);
const check = (what, holds) => holds || failed.push(`${name}: not so: ${what}`);
const same = (what, got, want) => check(`${what} is ${want}, and not ${got}`, String(got) === String(want));
const style = e => page.defaultView.getComputedStyle(e);
const isText = selector => texts(selector).some(text => text.includes("<img src=/loaded"));
const apart = boxes => boxes.every(a => boxes.every(b => a === b || a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top));

async function until(what, holds) {
  for (const end = Date.now() + 20000; !holds(); await new Promise(resume => setTimeout(resume, 5))) {
    if (Date.now() > end) throw new Error(`waited in vain for ${what}`);
  }
}

// left gives the place on the screen of a word's first letter.
function left(root, word) {
  const walker = page.createTreeWalker(root, NodeFilter.SHOW_TEXT), range = page.createRange();
  while (walker.nextNode() && !walker.currentNode.data.includes(word));
  const at = walker.currentNode.data.indexOf(word);
  range.setStart(walker.currentNode, at);
  range.setEnd(walker.currentNode, at + 1);
  return range.getBoundingClientRect().left;
}

function luminance(colour) {
  const [r, g, b] = colour.match(/[\d.]+/g).map(c => ((c / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

function contrast(a, b) {
  const [low, high] = [luminance(a), luminance(b)].sort((x, y) => x - y);
  return (high + 0.05) / (low + 0.05);
}

async function checkColours() {
  for (const scheme of ["dark", "light"]) {
    frame.style.colorScheme = scheme;
    await until(`${scheme} mode`, () => luminance(style(page.body).backgroundColor) < 0.5 === (scheme === "dark"));
    const paper = style(page.body).backgroundColor;
    for (const e of all(".site, .input, .added, .removed, a, .warning, .legend, .axis, th, pre, [aria-current]")) {
      const behind = style(e).backgroundColor.startsWith("rgba") ? paper : style(e).backgroundColor;
      check(`${e.localName}.${e.className} is legible in ${scheme} mode`, contrast(style(e).color, behind) >= 4.5);
    }
    check(`boxes are legible in ${scheme} mode`, all(".box, .table").every(g => contrast(style(g.querySelector("text")).fill, style(g.querySelector("rect")).fill) >= 4.5));
    check(`lines show in ${scheme} mode`, all(".branch, .join, polyline").every(e => style(e).stroke !== "none" && contrast(style(e).stroke, paper) >= 2));
  }
}

function checkPlots(count) {
  same("the number of plots", all("figure").length, count);
  for (const svg of all("figure svg")) {
    const edge = svg.getBoundingClientRect(), labels = [...svg.querySelectorAll("text")].map(text => text.getBoundingClientRect());
    const inside = box => box.left >= edge.left && box.right <= edge.right && box.top >= edge.top && box.bottom <= edge.bottom;
    check(`the labels of "${svg.ariaLabel}" are whole and apart`, labels.length >= 2 && labels.every(inside) && apart(labels));
    check(`"${svg.ariaLabel}" has its points inside`, [...svg.querySelectorAll("circle, polyline")].every(e => inside(e.getBoundingClientRect())));
  }
  check("axes are named in full", all(".axis").length === 2 * count && all(".axis").every(e => e.scrollWidth <= e.clientWidth));
}

function find(words) {
  one(".finder input").value = words;
  one(".finder input").dispatchEvent(new Event("input"));
  return all(".list button").filter(button => button.offsetParent);
}

async function follow(link, id) {
  link.click();
  await until(id, () => one("#index").hidden && one("#opened h1")?.textContent.endsWith(id));
}

async function back() {
  one("nav a").click();
  await until("the index", () => !one("#index").hidden);
}

const readers = {
  plan() {
    check("a box for each operator", all(".box").length > 17 && all(".box").length === all(".operator").length);
    const boxes = all(".box rect").map(box => box.getBoundingClientRect());
    check("boxes are legible", boxes.every(box => box.width > 85));
    check("boxes do not overlap", apart(boxes));
    check("sites have their colours", new Set(all(".box rect").map(box => style(box).fill)).size > 1);
    check("shipments are drawn", all(".shipment").some(path => path.getBBox().width > 50));
    same("the number of tables", all(".table").length, 17);

    const ship = all(".box.ship").at(-1), operator = all(".operator")[ship.dataset.operator];
    operator.open = false;
    ship.dispatchEvent(new MouseEvent("click"));
    check("a click opens formula and inputs", operator.open && operator.querySelector(".part .input"));
    check("unused alternatives are only counted", /--trace=all adds/.test(one(".list").textContent) && !/does not use/.test(texts(".list h3")));
    check("text stays text", [".query", ".operator", ".tree", ".list button", ".graph li"].every(isText));
  },

  trace() {
    const found = find("NEGATE");
    same("what a rule's name finds", found.map(button => button.firstChild.data.replace(/\d+\. /, "")), ["negate_eq", "negate_ne", "negate_lt", "negate_ge"]);
    check("a step has its rule's text and place", /^rule negate_eq in/.test(one(".rule").textContent) && /\.rules:\d+$/.test(one(".step .place").textContent));
    const conditions = [];
    for (let step = 0; step < found.length; step++) {
      conditions.push(texts(".diff .added") + " in " + texts(".tree .added").join().trim());
      one(".finder input").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown", bubbles: true }));
    }
    same("the tree at each step", conditions, [
      "+ asg.resp <> 'Manager' in select[NOT (resp <> 'Manager') AND NOT (NOT (dur < 12))]",
      "+ asg.resp = 'Manager' in select[resp = 'Manager' AND NOT (NOT (dur < 12))]",
      "+ asg.dur >= 12 in select[resp = 'Manager' AND NOT (dur >= 12)]",
      "+ asg.dur < 12 in select[resp = 'Manager' AND dur < 12]",
    ]);
    same("the number of steps that changed dur >= 12", find("asg.dur >= 12").length, 2);
    check("a search may find nothing", find("no_such_rule").length === 0 && one(".step").hidden && /^0 of/.test(one("output").textContent));
    check("methods are steps", find("use_index_scan").length > 0);
    find("");
    all(".list section").at(-1).querySelector("button").click();
    check("--trace=all lists unused alternatives", /does not use/.test(texts(".list h3").at(-1)) && all(".diff .added").length > 0);
    same("the number of --alternatives", all(".alternative").length, 3);
    check("an alternative is drawn", all(".alternative")[1].querySelector(".box.ship") && all(".alternative")[1].querySelector(".part"));
    check("--why is answered", /use_hash_join/.test(one(".why").textContent));
  },

  async folder() {
    const ranking = () => texts(".ranking tbody td:first-child").map(id => id.match(/(\w+)\.sql/)[1]);
    same("the costliest query", ranking()[0], "dear");
    check("the failure is listed", /failing\.sql/.test(one(".failures h3").textContent) && isText(".failures pre"));
    check("no plan is drawn before it is asked for", all(".box").length === 0);
    one(".ranking th button").click();
    same("the order by name", ranking(), ["cheap", "dear", "joins"]);
    const route = one(".shipments .route");
    check("the index's arrow points at the receiver", left(route, "عمان") < left(route, "→") && left(route, "→") < left(route, "hq"));
    await checkColours();

    const colours = () => Object.fromEntries(all(".site").filter(e => e.offsetParent).map(e => [e.textContent, style(e).backgroundColor]));
    const inIndex = colours(), keepsColours = () => Object.entries(colours()).every(([site, colour]) => inIndex[site] === colour);
    same("the number of colours", new Set(Object.values(inIndex)).size, 3);
    await follow(one(".shipments a"), "dear.sql");
    titles.push(page.title);
    check("the link opens the shipment", page.activeElement.parentNode.matches(".operator.ship[open]") && keepsColours());
    same("the lets", texts(".operator.ship .let"), ["let weight = rows * 2 = 200,000", "let heavy = weight > 1000 = true"]);

    await back();
    await follow(one(".ranking a"), "cheap.sql");
    titles.push(page.title);
    check("sites keep their colours", keepsColours());
    frame.width = 1200; // so that no line is broken
    find("negate_ge");
    for (const e of [one(".diff .added"), one(".tree .added"), one(".graph .input")]) {
      check(`"${e.textContent}" reads from left to right`, left(e, "א") < left(e, "<") && left(e, "<") < left(e, "ב"));
    }
    frame.width = 360;

    await back();
    await follow(all(".ranking a").find(a => /joins/.test(a.textContent)), "joins.sql");
    same("the kinds of join", texts(".kind"), ["left", "anti"]);
    check("they have arrows", all(".arrow").length === 2 && all(".join").every(e => style(e).strokeDasharray !== "none"));
    check("a column with no name is spelled out", /s\.k \+ 1/.test(texts(".graph li")) && !page.body.textContent.includes("?column?"));
  },

  shared() {
    const [first, second] = all(".operator.ship").filter(e => /→ عمان/.test(e.textContent));
    check("a shared shipment has no cost of its own", /sent once/.test(second.textContent) && !second.querySelector(".part") && !/Cost with/.test(second.textContent));
    first.open = false;
    second.querySelector("a").click();
    check("it leads to the one that is paid for", first.open && first.querySelector(".part"));
    const label = first.querySelector("summary code");
    check("the arrow points at the receiver", left(label, "חיפה") < left(label, "→") && left(label, "→") < left(label, "عمان"));
    frame.width = 1200;
    const sites = all(".operator > summary .site");
    check("a long site name is whole", sites.some(e => e.textContent === "rotterdam_warehouse") && sites.every(e => e.scrollWidth <= e.clientWidth));
    frame.width = 360;
  },

  sweep() {
    checkPlots(3);
    check("the failure is listed", isText(".failures pre"));
    check("the unit is named", /long-named currency/.test(one(".axis").textContent));
    check("a model without the parameter has its plan", texts("h2").some(text => /under bytes: one plan/.test(text)));
    same("the range", texts(".sheet td").slice(0, 2).join(" to "), "0 to 400,000,000,000");
    check("shipments have room to be read", one(".sheet td:last-child").offsetWidth >= 300);
  },

  measured() {
    const figure = one("figure"), looks = (selector, look) => new Set([...figure.querySelectorAll(selector)].map(e => look(style(e)))).size;
    same("the number of lines that look different", looks("polyline", s => s.stroke + s.strokeDasharray), 9);
    same("the number of dots that look different", looks("circle", s => s.fill + s.stroke), 9);
    same("the number of keys that look different", looks(".key", s => s.background), 9);
    const costs = all('svg[aria-label="standard against measured bytes"] circle').map(dot => dot.cx.baseVal.value), top = costs.pop();
    check("the cheapest plan's dot is drawn over the others", top === Math.min(top, ...costs) && top < Math.max(...costs));
  },

  misses() {
    checkPlots(3);
    const svg = one('svg[aria-label^="Estimates of"]'), dot = label => [...svg.querySelectorAll("circle")].find(e => e.textContent.endsWith(label));
    const heightOf = tick => Number([...svg.querySelectorAll(".side")].find(e => e.textContent === tick).getAttribute("y"));
    same("the height of an estimate that is 1,000 times too high", dot("has 100").cy.baseVal.value.toFixed(1), heightOf("1,000").toFixed(1));
    check("an estimate that is too low is below 1", dot("has 1,000,000").cy.baseVal.value > heightOf("1"));
    check("the failure is listed", isText(".failures pre"));
  },
};

async function read() {
  for (name of Object.keys(readers)) {
    frame = Object.assign(document.createElement("iframe"), { src: `/page/${name}`, width: 360, height: 700 });
    await new Promise(loaded => { frame.onload = loaded; document.body.append(frame); });
    page = frame.contentDocument;
    titles.push(page.title);
    try {
      await readers[name]();
      all("details").forEach(details => details.open = true);
      check("the window does not scroll sideways", page.documentElement.scrollWidth <= page.documentElement.clientWidth);
      check("text adds no element", all("img").length === 0 && all("script:not([type='application/json'])").length === 1);
      await checkColours();
    } catch (error) {
      failed.push(`${name}: ${error.stack}`);
    }
    frame.remove();
  }
  check(`each tab has its own title: ${titles.join(" | ")}`, new Set(titles).size === titles.length);
  for (const finding of new Set(failed)) console.log(finding.replaceAll("\n", " "));
  console.log("the reader has finished");
}

read();
