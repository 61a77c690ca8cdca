// Preloaded into the server and its compiler, so that each reports its own peak on any system.
// Linux starts the count from the size of the parent, so after a huge spec it reads too high.
process.once('exit', () => {
  const peak = { of: process.send ? 'compiler' : 'server', mb: Math.round(process.resourceUsage().maxRSS / 1024) };
  require('node:fs').appendFileSync(process.env.PEAK_MEMORY_FILE, `${JSON.stringify(peak)}\n`);
});
