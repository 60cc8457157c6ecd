// The engine's messages, and their types.

import { fileURLToPath } from "node:url";
import { loadPackageDefinition, status } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { GameEngineDefinition } from "../generated/croupier/v1/GameEngine.js";
import type { ProtoGrpcType } from "../generated/engine.js";
import { CroupierError } from "./error.js";

/** Every message and service, as proto-loader has them. */
export const definition = loadSync("croupier/v1/engine.proto", {
  includeDirs: [fileURLToPath(new URL("../proto", import.meta.url))],
  enums: String,
  longs: Number,
  bytes: String,
  defaults: true,
  oneofs: true,
});
/** The plain stub, with none of this library's care. */
export const { GameEngine } = (loadPackageDefinition(definition) as unknown as ProtoGrpcType).croupier.v1;

export type Method = keyof {
  [Name in keyof GameEngineDefinition as string extends Name ? never : Name]: unknown;
};
export type Request<Name extends Method> = Parameters<GameEngineDefinition[Name]["requestSerialize"]>[0];
export type Reply<Name extends Method> = ReturnType<GameEngineDefinition[Name]["responseDeserialize"]>;

/** Refuses what the engine could not decode, since that would look like a broken connection, and be tried again. */
export function encode<Name extends Method>(name: Name, request: Request<Name>): Buffer {
  try {
    const bytes = GameEngine.service[name].requestSerialize(request);
    // Half of a surrogate pair is written as bytes that are not UTF-8, of which this is the first.
    if (bytes.includes(0xed)) JSON.stringify(request, checkText);
    return bytes;
  } catch (error) {
    throw new CroupierError(
      status.INVALID_ARGUMENT,
      "INVALID_FIELD",
      `the request cannot be encoded: ${String(error)}`,
    );
  }
}

function checkText(key: string, value: unknown): unknown {
  if (!key.isWellFormed() || (typeof value === "string" && !value.isWellFormed())) {
    throw new TypeError("a text has half of a surrogate pair");
  }
  return value;
}

export function decoder<Name extends Method>(name: Name): (bytes: Buffer) => Reply<Name> {
  return GameEngine.service[name].responseDeserialize as (bytes: Buffer) => Reply<Name>;
}
