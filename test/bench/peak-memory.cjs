// Preloaded into a measured process, to report its peak resident memory in KiB.
process.on('exit', () => require('node:fs').writeSync(3, String(process.resourceUsage().maxRSS)));
