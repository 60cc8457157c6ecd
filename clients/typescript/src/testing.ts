import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

export interface TestEngine {
  address: string;
  stop(): Promise<void>;
}

/** Starts the engine at `program` on a free port. It gets no `CROUPIER_` variable, which might name a real store. */
export function startEngine(program: string, ...flags: string[]): Promise<TestEngine> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("CROUPIER_")));
  const child = spawn(program, flags, {
    env: { ...env, CROUPIER_LISTEN: "127.0.0.1:0" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const kill = (): boolean => child.kill("SIGKILL");
  const ended = new Promise<void>((resolve) => child.on("close", () => (process.off("exit", kill), resolve())));
  process.on("exit", kill);
  return new Promise((resolve, reject) => {
    let lastLine = "";
    createInterface(child.stderr).on("line", (line) => {
      const address = /listening.*address\W{1,3}?([\d[][^\s"]+)/.exec((lastLine = line))?.[1];
      if (address) resolve({ address, stop: () => (child.kill(), ended) });
    });
    child.on("error", reject);
    void ended.then(() => reject(new Error(`${program} did not start: ${lastLine}`)));
  });
}
