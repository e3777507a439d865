import { decode } from "./decode.js";

/** Where to draw a body. */
export interface Pose {
  /** The same number as the body's. */
  id: number;
  label: string;
  x: number;
  y: number;
  angle: number;
  velocityX: number;
  velocityY: number;
}

export function readPoses(source: { poses(): Float64Array; labels(): Uint8Array }): Pose[] {
  const [numbers, labels] = [source.poses(), decode<string[]>(source.labels())];
  const poses: Pose[] = [];
  for (let at = 0; at < numbers.length; at += 7) {
    poses.push({
      id: numbers[at],
      label: labels[numbers[at + 1]] ?? "",
      x: numbers[at + 2],
      y: numbers[at + 3],
      angle: numbers[at + 4],
      velocityX: numbers[at + 5],
      velocityY: numbers[at + 6],
    });
  }
  return poses;
}
