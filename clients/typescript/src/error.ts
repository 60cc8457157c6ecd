import { fileURLToPath } from "node:url";
import { type StatusObject, status } from "@grpc/grpc-js";
import { type MessageTypeDefinition, loadSync } from "@grpc/proto-loader";

/** The last three are how a proxy such as nginx reports a broken connection. */
const PASSING = ["UNAVAILABLE", "RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED", "CANCELLED", "INTERNAL", "UNKNOWN"];

/** Any failure of a call, a move or a watch. */
export class CroupierError extends Error {
  override readonly name = "CroupierError";
  /** Whether the same request may succeed later. A change that fails so may or may not have been made. */
  isPassing: boolean;

  constructor(
    readonly code: status,
    /** What to match on: the engine's own, such as `NOT_YOUR_TURN`, or else `NO_ANSWER` or `REQUEST_TOO_LARGE`. */
    readonly reason: string,
    message: string,
    /** The field at fault, such as `players[1].id`; empty if there is none. */
    readonly field = "",
  ) {
    super(message);
    // The engine's own fault would only come again.
    this.isPassing = PASSING.includes(status[code]) && reason !== "INTERNAL";
  }
}

export function hasReason(error: unknown, ...reasons: string[]): boolean {
  return error instanceof CroupierError && reasons.includes(error.reason);
}

interface Details {
  Status: { details: { typeUrl: string; value: Buffer }[] };
  ErrorInfo: { reason: string };
  BadRequest: { violations: { field: string }[] };
}
const types = loadSync(fileURLToPath(new URL("../proto/details.proto", import.meta.url)), { defaults: true });

function decode<Name extends keyof Details>(name: Name, bytes: Buffer | undefined): Details[Name] | undefined {
  return bytes && (types[name] as MessageTypeDefinition<object, Details[Name]>).deserialize(bytes);
}

export function fromStatus({ code, details: message, metadata }: StatusObject): CroupierError {
  const details = decode("Status", metadata.get("grpc-status-details-bin")[0] as Buffer | undefined)?.details;
  const detail = <Name extends keyof Details>(name: Name): Details[Name] | undefined =>
    decode(name, details?.find(({ typeUrl }) => typeUrl.endsWith(`.${name}`))?.value);
  const reason = detail("ErrorInfo")?.reason ?? (code === status.OUT_OF_RANGE ? "REQUEST_TOO_LARGE" : "NO_ANSWER");
  return new CroupierError(code, reason, message, detail("BadRequest")?.violations[0]?.field);
}
