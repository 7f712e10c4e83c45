// What a developer would write without Darn: the AI SDK and a pool of eight, with no journal and no redaction.
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText } from 'ai';

const [baseURL, job] = process.argv.slice(2);
const model = createOpenAICompatible({ name: 'bench', baseURL })('model');

if (job === 'one') {
  console.log((await generateText({ model, prompt: 'Say hello.' })).text);
} else {
  const files = await readdir('in');
  await mkdir('out', { recursive: true });
  const work = async () => {
    for (let file; (file = files.pop());) {
      const prompt = `Summarise this file.\n${await readFile(`in/${file}`, 'utf8')}`;
      await generateText({ model, prompt }).then(
        ({ text }) => writeFile(`out/${file}.md`, text),
        (error) => console.error(error.message),
      );
    }
  };
  await Promise.all(Array.from({ length: 8 }, work));
}
