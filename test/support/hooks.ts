import { makeFolder, removeFolders } from './folders';

/** Each test gets a home and a lesson store of its own, so none can touch the user's. */
export const mochaHooks = {
  beforeEach() {
    process.env.DARN_HOME = makeFolder();
    process.env.BUFF_MEMORY_DIR = makeFolder();
  },
  afterAll: removeFolders,
};
