import { type Anatomy, cover, PIXELS, SIDE } from "./anatomy.js";

/** How bright each tissue is in one kind of image. */
export type Contrast = Record<"blood" | "muscle" | "lung" | "liver" | "fat" | "chest", number>;

/** The geometry of one scan, by pixel, which all its images share. It is reused from scan to scan. */
export class Scene {
  /** The distance from the centre of the left ventricle. */
  readonly radius = new Float32Array(PIXELS);
  /** The cosine of the angle from the septum. */
  readonly facing = new Float32Array(PIXELS);
  /** How far the right ventricle reaches beyond the wall: a crescent. Negative where it is absent. */
  readonly crescent = new Float32Array(PIXELS);
  private readonly liver = new Float32Array(PIXELS);
  private readonly chest = new Float32Array(PIXELS);
  private readonly fat = new Float32Array(PIXELS);

  private readonly listed = new Int32Array(PIXELS);
  /** The pixels that the heart may cover. No others change from frame to frame. */
  heart = this.listed;

  /** `widest` is the greatest outer radius of the left ventricle. */
  pose({ x, y, towardX, towardY, rightReach }: Anatomy, widest: number): void {
    let count = 0;
    for (let row = 0, pixel = 0; row < SIDE; row++) {
      for (let column = 0; column < SIDE; column++, pixel++) {
        const along = (column - x) * towardX + (row - y) * towardY;
        const across = (row - y) * towardX - (column - x) * towardY;
        const radius = Math.sqrt(along * along + across * across) + 1e-6;
        const facing = along / radius;
        this.radius[pixel] = radius;
        this.facing[pixel] = facing;
        this.crescent[pixel] = facing > 0.25 ? (rightReach + 2.5) * Math.sqrt((facing - 0.25) / 0.75) - 2.5 : -3;
        if (radius < widest + Math.max(2, this.crescent[pixel] + 3.4)) this.listed[count++] = pixel;
        // The diaphragm lies to one side of the septum, and the chest wall curves round the other.
        this.liver[pixel] = cover(0.5 * (across + 0.3 * along - 0.012 * along * along - 17));
        const outward = 0.6 * along - 0.8 * across + 0.008 * radius * radius;
        this.chest[pixel] = cover(0.7 * (outward - 33));
        this.fat[pixel] = cover(0.7 * (outward - 41));
      }
    }
    this.heart = this.listed.subarray(0, count);
  }

  /** Everything but the heart. */
  backdrop({ lung, liver, chest, fat }: Contrast, into: Float32Array): void {
    for (let pixel = 0; pixel < PIXELS; pixel++) {
      into[pixel] =
        lung +
        (liver - lung) * this.liver[pixel] +
        (chest - lung) * this.chest[pixel] +
        (fat - chest) * this.fat[pixel];
    }
  }

  /** Draws the heart's pixels over a backdrop. `rightScale` shrinks the right ventricle. */
  paint(
    { blood, muscle, fat }: Contrast,
    backdrop: Float32Array,
    shape: { cavity: number; outer: number; rightScale: number },
    into: Float32Array,
  ): void {
    const { cavity, outer, rightScale } = shape;
    const { radius, crescent, heart } = this;
    for (let i = 0; i < heart.length; i++) {
      const pixel = heart[i];
      const beyond = radius[pixel] - outer;
      if (beyond <= -0.8) {
        into[pixel] = muscle + (blood - muscle) * cover(cavity - radius[pixel]);
        continue;
      }
      const right = crescent[pixel] * rightScale - beyond;
      let value = backdrop[pixel];
      if (right > -3.4 || beyond < 2) {
        // From the outside in: a rim of fat, the right ventricle's thin wall, its blood, and the left ventricle.
        value += (fat - value) * 0.6 * cover(Math.max(right + 2.6, 1.2 - beyond));
        value += (muscle - value) * cover(right + 1.4);
        value += (0.96 * blood - value) * cover(right);
        value += (muscle - value) * cover(-beyond);
      }
      into[pixel] = value;
    }
  }
}
