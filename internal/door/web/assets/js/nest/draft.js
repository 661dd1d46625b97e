// What is being written in a nest. All of a browser's tabs show the same draft, so none can
// overwrite words that it has not shown.

import { recall, remember, shelve, unshelve, whenChanged } from "../lib/storage.js";
import { session } from "../session.js";

export class Draft {
  #key;
  /** @type {{post: Post, files: string[]}} The files are named once they are on the shelf. */
  #kept = { post: { body: "" }, files: [] };

  /**
   * @param {Nest} nest
   * @param {string} topic Each has its own.
   */
  constructor({ id, name }, topic) {
    this.#key = `draft:${session.me.name}:@${id}${topic}`;
    if (topic) return;
    // The first release kept drafts under their nest's name.
    const named = `draft:${session.me.name}:${name}`;
    remember(this.#key, recall(this.#key, null) ?? recall(named, null));
    remember(named, null);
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
      if (String(files) !== before) onfiles(files.length ? await unshelve(this.#key) : [], files);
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
    await shelve(this.#key, files);
    this.#kept.files = names;
    this.keep(this.#kept.post);
  }
}
