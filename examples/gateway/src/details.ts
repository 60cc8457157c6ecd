// Reading the details that come with the engine's errors.

import { fileURLToPath } from "node:url";
import type { ServiceError } from "@grpc/grpc-js";
import { type MessageTypeDefinition, loadSync } from "@grpc/proto-loader";

interface Messages {
  Status: { details: { typeUrl: string; value: Buffer }[] };
  ErrorInfo: { reason: string };
  BadRequest: { violations: { field: string; description: string }[] };
}
const messages = loadSync(fileURLToPath(new URL("../../src/details.proto", import.meta.url)), { defaults: true });

function decode<Name extends keyof Messages>(name: Name, bytes: Buffer | undefined): Messages[Name] | undefined {
  return bytes && (messages[name] as MessageTypeDefinition<object, Messages[Name]>).deserialize(bytes);
}

export function detailOf<Name extends keyof Messages>(error: unknown, name: Name): Messages[Name] | undefined {
  const [status] = (error as Partial<ServiceError>).metadata?.get("grpc-status-details-bin") ?? [];
  const details = decode("Status", status as Buffer | undefined)?.details;
  return decode(name, details?.find(({ typeUrl }) => typeUrl.endsWith(`.${name}`))?.value);
}
