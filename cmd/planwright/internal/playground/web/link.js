// A link has the project after its "#", which a browser sends to no server: JSON, deflated, in base64url.

const prefix = "#1.", longestLink = 64 << 10, largestProject = 1 << 20, mostFiles = 50;

export const panes = ["catalog", "query", "rules", "model"];

export const isLink = hash => /^#\d+\./.test(hash);

export const isFileName = name => typeof name === "string" && name.length <= 100 && /^\w[\w.-]*(\/\w[\w.-]*)*$/.test(name);

export async function encode(project) {
  const json = new Blob([JSON.stringify(project)]);
  const packed = new Uint8Array(await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer());
  const hash = prefix + btoa(Array.from(packed, byte => String.fromCharCode(byte)).join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (json.size > largestProject || hash.length > longestLink || panes.some(pane => project[pane].length > mostFiles)) {
    throw new Error("This project is too large for a link, and a reload will lose it.");
  }
  return hash;
}

export async function decode(hash) {
  if (!hash.startsWith(prefix)) throw new Error("This link is from another release of the playground.");
  try {
    return checked(JSON.parse(await inflate(hash)));
  } catch (error) {
    throw new Error(error instanceof RangeError ? "This link holds more than the playground takes." : "This link is damaged, or was cut short.");
  }
}

// inflate stops at the limit, since a short link can unpack to a thousand times its size.
async function inflate(hash) {
  if (hash.length > longestLink) throw new RangeError();
  const packed = Uint8Array.from(atob(hash.slice(prefix.length).replaceAll("-", "+").replaceAll("_", "/")), c => c.charCodeAt(0));
  const reader = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")).getReader(), chunks = [];
  for (let size = 0, next; !(next = await reader.read()).done; chunks.push(next.value)) {
    if ((size += next.value.length) > largestProject) throw new RangeError();
  }
  return new Blob(chunks).text();
}

// checked keeps only what a project has, in the types that it has them in.
function checked(raw) {
  const project = {options: {}, tab: String(raw.tab)}, names = new Set();
  for (const pane of panes) {
    if (raw[pane].length > mostFiles) throw new RangeError();
    if (raw[pane].length === 0) throw new TypeError();
    project[pane] = raw[pane].map(({name, text}) => {
      if (!isFileName(name) || names.has(name) || typeof text !== "string") throw new TypeError();
      names.add(name);
      return {name, text};
    });
  }
  for (const [name, value] of Object.entries(raw.options)) {
    if (["string", "number", "boolean"].includes(typeof value)) project.options[name] = value;
  }
  return project;
}
