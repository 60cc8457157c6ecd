// Puts the proto files in the package, and generates their types. The options must match those in src/wire.ts.

import { execSync } from "node:child_process";
import { cpSync } from "node:fs";

cpSync("../../proto/croupier", "dist/proto/croupier", { recursive: true });
cpSync("src/details.proto", "dist/proto/details.proto");
execSync(
  "proto-loader-gen-types --enums=String --longs=Number --bytes=String --defaults --oneofs --includeComments " +
    "--importFileExtension=.js --grpcLib=@grpc/grpc-js --outDir=generated --includeDirs=dist/proto -- croupier/v1/engine.proto",
  { stdio: "inherit" },
);
