import type { Pose } from "./poses.js";

/** Keeps one of a renderer's objects for each body, through spawning, removal and rollback. */
export class Sprites<Sprite> {
  readonly #create: (pose: Pose) => Sprite;
  readonly #destroy: (sprite: Sprite) => void;
  #sprites = new Map<string, Sprite>();

  constructor(create: (pose: Pose) => Sprite, destroy: (sprite: Sprite) => void) {
    this.#create = create;
    this.#destroy = destroy;
  }

  /** Gives each pose with its sprite, and destroys the sprites that have none. */
  update(poses: readonly Pose[]): [Sprite, Pose][] {
    const [old, kept] = [this.#sprites, new Map<string, Sprite>()];
    const pairs = poses.map((pose): [Sprite, Pose] => {
      // After a wrong guess, an id may belong to another kind of body.
      const key = `${pose.id} ${pose.label}`;
      const sprite = old.has(key) ? (old.get(key) as Sprite) : this.#create(pose);
      kept.set(key, sprite);
      old.delete(key);
      return [sprite, pose];
    });
    this.#sprites = kept;
    for (const sprite of old.values()) this.#destroy(sprite);
    return pairs;
  }
}
