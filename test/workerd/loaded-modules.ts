/**
 * vitest asks Node about a module at every import, loaded or not, and Cloudflare's plugin imports
 * the Worker at every call to an object. That costs more than the call, and on a busy machine
 * `Platform.idle` could take the wait for rest. So a loaded module is found within workerd.
 */
const runner = (globalThis as any).__vitest_mocker__.moduleRunner;
const asking = Object.getPrototypeOf(runner);

runner.import = async (id: string, options?: object) => {
  const module = runner.evaluatedModules.getModuleById(id);
  return module?.evaluated && !options ? module.exports : asking.import.call(runner, id, options);
};

runner.cachedModule = async (url: string, importer?: string) => {
  const module = runner.evaluatedModules.getModuleByUrl(url);
  return module?.evaluated ? module : asking.cachedModule.call(runner, url, importer);
};
