export { status as Code } from "@grpc/grpc-js";
export { Client, type ResultsOptions, type WatchOptions } from "./client.js";
export type { Options } from "./connection.js";
export { CroupierError } from "./error.js";
export { type TestEngine, startEngine } from "./testing.js";
export { GameEngine, type Reply, type Request, definition } from "./wire.js";
