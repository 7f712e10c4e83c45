#!/usr/bin/env node
// Starts the command. Compiling it is a third of a short run, and Node 20 keeps no cache. So `esbuild.js` leaves its
// bytecode, which only the Node that built it can read.

import { existsSync, readFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

const filename = join(__dirname, 'command.js');
const bytecode = join(__dirname, `command-${process.version}-${process.platform}-${process.arch}.bin`);
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
const script = new Script(Module.wrap(readFileSync(filename, 'utf8')), { filename, cachedData });
const run = script.runInThisContext() as (...scope: unknown[]) => void;
run({}, createRequire(filename), {}, filename, __dirname);
