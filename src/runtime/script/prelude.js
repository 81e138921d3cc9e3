// What a script sees beside the language, and the loop that gives it answers and fires its timers.
// A script can tamper with all of this, so no limit rests on it.

/**
 * @typedef {object} Host The functions of `engine.rs`.
 * @property {number} concurrency
 * @property {number} seconds The time that the script has in all.
 * @property {number | undefined} epoch
 * @property {(id: number, tool: string, all: boolean, hasBytes: boolean, json: string) => void} call
 * @property {(milliseconds: number) => string | undefined} receive
 * @property {(line: string) => void} log
 * @property {(text: string) => Uint8Array} encode
 * @property {(base64: string, label: string) => string | undefined} decode
 *
 * @typedef {object} Call
 * @property {string} tool
 * @property {"body" | "all" | "withHeaders"} wanted
 * @property {boolean} hasBytes
 * @property {string} json
 * @property {Error} error Made at the call, to have its line.
 * @property {(value: unknown) => void} resolve
 * @property {(error: unknown) => void} reject
 */

/** @param {Host} host */
(host) => {
  const { parse, stringify, rawJSON } = JSON;

  // ---- Values as JSON

  /** @param {string} json */
  const read = (json) => (/[:,[]-?\d{16}/.test(json) ? parse(json, exactly) : parse(json));

  /** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
  const exactly = (_, value, { source = "" } = {}) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source)
      ? BigInt(source)
      : value;

  /** @param {ArrayBuffer | ArrayBufferView} data */
  const bytesOf = (data) =>
    ArrayBuffer.isView(data)
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
      : new Uint8Array(data);

  /** @param {unknown} value */
  const isBytes = (value) => value instanceof Uint8Array || value instanceof ArrayBuffer;

  /** What JSON would lose in silence, in a form that it keeps. @param {unknown} value */
  function plain(value) {
    if (typeof value !== "object") return value;
    if (isBytes(value)) return bytesOf(value).toBase64();
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set || value instanceof Iterator) return [...value];
    if (value instanceof Error) return { ...value, message: value.message };
    if (value instanceof Promise) throw new TypeError("a promise is among the values; await it");
    return value;
  }

  /** @param {unknown} value */
  function show(value) {
    try {
      const isData = typeof value === "object" && !(value instanceof Error);
      return (isData && stringify(value, (_, part) => plain(part))) || String(value);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  /** The keys of a reply, for a script that has guessed them. @type {(value: any, depth: number) => string} */
  function outline(value, depth) {
    if (value instanceof Uint8Array) return "Uint8Array";
    if (Array.isArray(value)) return `[${value.length ? outline(value[0], depth) : ""}]`;
    if (value === null || typeof value !== "object") return value === null ? "null" : typeof value;
    const keys = Object.keys(value);
    const isEnvelope = depth > 0 && keys.length <= 6;
    const field = (/** @type {string} */ key) =>
      isEnvelope && typeof value[key] === "object"
        ? `${key}: ${outline(value[key], depth - 1)}`
        : key;
    return `{${keys.slice(0, 40).map(field).join(", ")}${keys.length > 40 ? ", …" : ""}}`;
  }

  // ---- Calls

  /** @type {Call[]} */
  const queued = [];
  /** @type {Map<number, Call>} */
  const running = new Map();
  /** What each tool last gave, the latest last. @type {Map<string, string>} */
  const outlines = new Map();
  /** The server's own account of each failed call. @type {WeakMap<object, object>} */
  const failures = new WeakMap();
  let lastId = 0;

  /** @type {(tool: string, wanted: Call["wanted"]) => (args?: unknown) => Promise<unknown>} */
  const caller = (tool, wanted) => (args) => {
    let hasBytes = false;
    const json = stringify(args ?? {}, (_, part) => {
      hasBytes ||= isBytes(part);
      return plain(part);
    });
    const error = new Error();
    return new Promise((resolve, reject) => {
      queued.push({ tool, wanted, hasBytes, json, error, resolve, reject });
      dispatch();
    });
  };

  function dispatch() {
    while (running.size < host.concurrency) {
      const call = queued.shift();
      if (!call) return;
      try {
        host.call(++lastId, call.tool, call.wanted === "all", call.hasBytes, call.json);
        running.set(lastId, { ...call, json: "" });
      } catch (error) {
        call.reject(Object.assign(call.error, { message: `${call.tool}: ${error}` }));
      }
    }
  }

  /** @param {string} line */
  function settle(line) {
    const { id, headers, total, error, bytes, value = Uint8Array.fromBase64(bytes) } = read(line);
    const call = /** @type {Call} */ (running.get(id));
    running.delete(id);
    if (error) {
      failures.set(call.error, error);
      call.reject(Object.assign(call.error, error, { tool: call.tool, body: value }));
    } else {
      const name = call.wanted === "body" ? call.tool : `${call.tool}.${call.wanted}`;
      const reply =
        call.wanted === "withHeaders" ? { body: value, headers: headers ?? {}, total } : value;
      outlines.delete(name);
      outlines.set(name, outline(reply, 2).slice(0, 1000));
      call.resolve(reply);
    }
  }

  const lastReplies = () =>
    [...outlines]
      .slice(-2)
      .map(([tool, keys]) => `${tool} gave ${keys}.`)
      .join(" ");

  // ---- Globals

  /** @type {Map<number, {at: number, fire: () => void}>} */
  const timers = new Map();
  /** The milliseconds that the timers have let pass. */
  let waited = 0;
  const log = (/** @type {unknown[]} */ ...values) =>
    host.log(values.map(show).join(" ").toWellFormed());

  Object.defineProperty(BigInt.prototype, "toJSON", {
    value() {
      return rawJSON(String(this));
    },
  });
  Object.assign(globalThis, {
    tools: new Proxy(
      {},
      {
        ownKeys() {
          throw new Error("tools cannot be listed; use the names that the server lists or finds");
        },
        get: (_, tool) =>
          typeof tool === "string" && tool !== "then" && tool !== "toJSON"
            ? Object.assign(caller(tool, "body"), {
                all: caller(tool, "all"),
                withHeaders: caller(tool, "withHeaders"),
              })
            : undefined,
      },
    ),
    console: { log, info: log, warn: log, error: log, debug: log, dir: log, table: log },
    /** @type {(callback: (...args: unknown[]) => void, delay?: number, ...args: unknown[]) => number} */
    setTimeout(callback, delay, ...args) {
      const due = waited + (Number(delay) || 0);
      const fire = () => {
        waited = Math.max(waited, due);
        callback(...args);
      };
      timers.set(++lastId, { at: performance.now() + (Number(delay) || 0), fire });
      return lastId;
    },
    clearTimeout: (/** @type {number} */ id) => void timers.delete(id),
    TextEncoder: class {
      encode(text = "") {
        return host.encode(String(text).toWellFormed());
      }
    },
    TextDecoder: class {
      constructor(encoding = "utf-8") {
        this.encoding = encoding;
      }
      decode(data = new Uint8Array()) {
        if (typeof data !== "object")
          throw new TypeError(`decode takes bytes, not a ${typeof data}`);
        const text = host.decode(bytesOf(data).toBase64(), this.encoding);
        if (text === undefined) throw new RangeError(`there is no encoding ${this.encoding}`);
        return text;
      }
    },
  });

  // After a confirmation the script starts again, and must then make the same calls.
  const { epoch } = host;
  if (epoch !== undefined) {
    const now = () => Math.floor(epoch + waited);
    Date.now = now;
    globalThis.Date = new Proxy(Date, {
      construct: (target, given, made) =>
        Reflect.construct(target, given.length ? given : [now()], made),
    });
    let state = BigInt(Math.floor(epoch * 1000));
    Math.random = () => {
      state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
      return Number(state >> 11n) / 2 ** 53;
    };
  }

  // ---- The run

  /** @type {{value: unknown} | {error: unknown} | undefined} */
  let outcome;
  let hasStarted = false;
  /** The rejected promises that nothing has handled. @type {Map<unknown, unknown>} */
  const unhandled = new Map();
  /** @type {Record<string, string>} */
  const notes = {};

  /** @param {any} error */
  function helpFor(error) {
    if (error instanceof TypeError && outlines.size > 0) return lastReplies();
    if (error instanceof TypeError && (running.size > 0 || error.message === "not a function")) {
      return "The code is the body of an async function. A call is `await tools.NAME(args)`.";
    }
    if (error?.name === "InvalidCharacterError") {
      return "For the base64 of any text, use new TextEncoder().encode(text).toBase64().";
    }
    if (!hasStarted) {
      return "The code is the body of an async function, in JavaScript without types or imports.";
    }
    if (error instanceof ReferenceError) {
      return "Beside the language there are only tools, console, setTimeout, atob, btoa, TextEncoder and TextDecoder.";
    }
    return undefined;
  }

  return {
    /** @param {() => Promise<unknown>} script */
    start(script) {
      hasStarted = true;
      script().then(
        (value) => (outcome = { value }),
        (error) => (outcome = { error }),
      );
    },

    /** @type {(promise: unknown, reason: unknown, isHandled: boolean) => void} */
    track: (promise, reason, isHandled) =>
      void (isHandled ? unhandled.delete(promise) : unhandled.set(promise, reason)),

    /** Waits for one answer or timer. It is true when the script is done, and throws if that failed. */
    step() {
      if (outcome && "error" in outcome) throw outcome.error;
      dispatch();
      // Calls that were not awaited are seen through, so that none is lost in silence.
      if (running.size === 0 && (outcome || timers.size === 0)) {
        if (unhandled.size > 0) throw unhandled.values().next().value;
        if (!outcome) throw new Error("the script waits for a promise that nothing will settle");
        return true;
      }
      let [first, at] = [0, Infinity];
      for (const [id, timer] of timers) if (timer.at < at) [first, at] = [id, timer.at];
      if (running.size === 0 && at > host.seconds * 1000) {
        throw new Error(`the script waits for a timer past its limit of ${host.seconds}s in all`);
      }
      const line = host.receive(Math.max(0, at - performance.now()));
      if (line === undefined) {
        const timer = timers.get(first);
        timers.delete(first);
        timer?.fire();
      } else {
        settle(line);
      }
      return false;
    },

    value() {
      const value = outcome && "value" in outcome ? outcome.value : undefined;
      /** @type {string | undefined} */
      let missing;
      const json = stringify(value, (key, part) => {
        if (part === undefined || Number.isNaN(part))
          missing ??= `\`${key.slice(0, 40)}\` of the value is ${part}.`;
        return plain(part);
      });
      if (json === undefined) {
        notes.value =
          "Nothing was returned. The code is a function's body, so end it with `return`.";
      } else if (missing) {
        notes.value = `${missing} ${lastReplies()}`.trim();
      }
      if (timers.size > 0) notes.timers = `${timers.size} had not fired when the script ended.`;
      return json ?? "null";
    },

    notes: () => stringify(notes),

    /** The `Failure` of `protocol.rs`, less its place. @param {any} error */
    describe(error) {
      const ofCall = failures.get(error);
      const message = (ofCall ? `${error.tool}: ${error.message}` : show(error))
        .slice(0, 4000)
        .toWellFormed();
      return stringify({ category: "user", help: helpFor(error), ...ofCall, message });
    },
  };
};
