// patience is how long outdated work may go on, in milliseconds. A new worker has to load the rules again.
const patience = 1000;

// compile fetches the optimizer. A host may have unpacked it on the way.
async function compile() {
  const response = await fetch("planwright.wasm.gz");
  if (!response.ok) throw new Error(`planwright.wasm.gz: ${response.status} ${response.statusText}`);
  const body = await response.blob(), [first] = new Uint8Array(await body.slice(0, 1).arrayBuffer());
  const code = first === 0x1f ? body.stream().pipeThrough(new DecompressionStream("gzip")) : body.stream();
  return WebAssembly.compileStreaming(new Response(code, {headers: {"Content-Type": "application/wasm"}}));
}

// Optimizer answers the latest project that it was asked about. It works in a worker, which is ended to stop a search.
export class Optimizer {
  #module = compile();
  #listener;
  #worker;
  #warm = false; // the worker has answered before, so its time goes to the search and not to starting up
  #since = null; // when the work in hand began
  #next = null;
  #impatience;

  // The listener has working(), answered(answer, milliseconds) and failed(reason).
  constructor(listener) {
    this.#listener = listener;
  }

  async ask(project) {
    this.#next = structuredClone(project);
    let module;
    try {
      module = await this.#module;
    } catch (error) {
      return this.#listener.failed(`The optimizer could not be loaded (${error.message}). Reload the page to try again.`);
    }
    if (this.#since === null) return this.#send(module);
    clearTimeout(this.#impatience);
    this.#impatience = setTimeout(() => {
      this.#end();
      this.#send(module);
    }, this.#since + (this.#warm ? patience : 5 * patience) - performance.now());
  }

  stop() {
    this.#next = null;
    this.#end();
  }

  #end() {
    clearTimeout(this.#impatience);
    this.#worker?.terminate();
    this.#worker = this.#since = null;
    this.#warm = false;
  }

  #send(module) {
    if (!this.#next) return;
    if (!this.#worker) {
      const worker = this.#worker = new Worker("worker.js");
      worker.onmessage = ({data}) => worker === this.#worker && this.#receive(module, data);
      worker.onerror = event => worker === this.#worker && this.#receive(module, {failure: event.message ?? "worker.js did not load"});
      worker.postMessage(module);
    }
    this.#worker.postMessage(this.#next);
    this.#next = null;
    this.#since = performance.now();
    this.#listener.working();
  }

  #receive(module, {answer, failure}) {
    const took = performance.now() - this.#since;
    clearTimeout(this.#impatience);
    this.#since = null;
    this.#warm = true;
    if (failure) this.#end();
    if (this.#next) this.#send(module);
    else if (failure) this.#listener.failed(`The optimizer gave up: ${failure}. The project may be too large for a browser.`);
    else this.#listener.answered(JSON.parse(answer), took);
  }
}
