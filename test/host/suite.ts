import Mocha from 'mocha';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import Reporter from '../launch/reporter.cjs';

/** The editor calls this inside its extension host. The bundled tests lie beside it. */
export async function run() {
  const mocha = new Mocha({ timeout: 60_000, forbidOnly: true, reporter: Reporter });
  for (const name of readdirSync(__dirname)) if (name.endsWith('.test.js')) mocha.addFile(join(__dirname, name));
  const failures = await new Promise<number>((done) => mocha.run(done));
  if (failures > 0) throw new Error(`${failures} of the tests failed.`);
}
