/** Runs someone else's code, which may neither end this process nor print among its results. */
export async function runAsGuest<T>(code: () => Promise<T>): Promise<T> {
  const { exit, stdout, stderr } = process;
  const { write } = stdout;
  process.exit = () => {
    throw new Error("it called process.exit()");
  };
  stdout.write = stderr.write.bind(stderr);
  let onIdle = () => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      onIdle = () => reject(new Error("it waits for something that never happens"));
      process.on("beforeExit", onIdle);
      code().then(resolve, reject);
    });
  } finally {
    process.off("beforeExit", onIdle);
    process.exit = exit;
    stdout.write = write;
  }
}
