// The worker runs the optimizer. Its first message is the compiled module, and each later one a project to answer.

const files = new Map(), opened = new Map();
let lastDescriptor = 2;

importScripts("wasm_exec.js");

// Go reads files through a part of Node's fs. This one has the project's files, and no others.
const failure = code => Object.assign(new Error(code), {code});
const status = content => ({
  dev: 0, ino: 0, mode: 0o100444, nlink: 1, uid: 0, gid: 0, rdev: 0, size: content.length, blksize: 4096, blocks: 0,
  atimeMs: 0, mtimeMs: 0, ctimeMs: 0, isDirectory: () => false,
});
const withFile = (path, done, use) => {
  const content = files.get(path.replace(/^\.\//, ""));
  content ? done(null, use(content)) : done(failure("ENOENT"));
};
Object.assign(fs, {
  stat: (path, done) => withFile(path, done, status),
  open: (path, flags, mode, done) => withFile(path, done, content => {
    opened.set(++lastDescriptor, {content, at: 0});
    return lastDescriptor;
  }),
  fstat: (descriptor, done) => done(null, status(opened.get(descriptor).content)),
  read(descriptor, buffer, offset, length, position, done) {
    const file = opened.get(descriptor), start = position ?? file.at, piece = file.content.subarray(start, start + length);
    buffer.set(piece, offset);
    if (position === null) file.at += piece.length;
    done(null, piece.length);
  },
  close(descriptor, done) {
    opened.delete(descriptor);
    done(null);
  },
});

async function start(module) {
  const go = new Go();
  go.run(await WebAssembly.instantiate(module, go.importObject)).then(() => { throw new Error("it ended"); }).catch(fail);
}

const fail = error => postMessage({failure: String(error.message ?? error)});

let started;
onmessage = async ({data}) => {
  if (!started) return started = start(data);
  try {
    await started;
    files.clear();
    for (const {name, text} of [...data.catalog, ...data.query, ...data.rules, ...data.model]) files.set(name, new TextEncoder().encode(text));
    planwright(JSON.stringify(data), answer => postMessage({answer}));
  } catch (error) {
    fail(error);
  }
};
