// What is being written in a nest. All of a browser's tabs show the same draft, so none can
// overwrite words that it has not shown.

import { recall, remember, rememberFiles, recallFiles, whenChanged } from "../lib/storage.js";
import { session } from "../session.js";

export class Draft {
  #key;
  /** @type {{post: Post, files: string[]}} The files are named once they are stored. */
  #kept = { post: { body: "" }, files: [] };

  /**
   * @param {Nest} nest
   * @param {string} topic Each has its own.
   */
  constructor({ id }, topic) {
    this.#key = `draft:${session.me.name}:@${id}${topic}`;
  }

  /**
   * Gives the draft now, and whenever another tab has changed it.
   * @param {(post: Post) => void} onpost
   * @param {(files: File[], names: string[]) => void} onfiles There are fewer files than names if the browser lost some.
   * @param {AbortSignal} signal
   */
  watch(onpost, onfiles, signal) {
    const read = async () => {
      const before = String(this.#kept.files);
      const { post, files } = (this.#kept = recall(this.#key, { post: { body: "" }, files: [] }));
      onpost(post);
      if (String(files) !== before) onfiles(files.length ? await recallFiles(this.#key) : [], files);
    };
    whenChanged((key) => key === this.#key && read(), signal);
    addEventListener("pageshow", (event) => event.persisted && read(), { signal });
    read();
  }

  /** @param {Post} post */
  keep(post) {
    this.#kept.post = post;
    remember(this.#key, post.body || post.refers_to || post.mode || this.#kept.files.length ? this.#kept : null);
  }

  /** @param {File[]} files */
  async keepFiles(files) {
    const names = files.map((file) => file.name);
    await rememberFiles(this.#key, files);
    this.#kept.files = names;
    this.keep(this.#kept.post);
  }
}
