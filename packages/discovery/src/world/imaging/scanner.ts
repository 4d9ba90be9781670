import { normalTable, Random } from "../maths/random.js";
import type { Channels } from "../model/heart.js";
import type { Settings } from "../model/settings.js";
import { type Anatomy, drawAnatomy, PIXELS, squeeze } from "./anatomy.js";
import { type Contrast, Scene } from "./scene.js";
import { addTexture } from "./texture.js";

const CINE: Contrast = { blood: 200, muscle: 72, lung: 24, liver: 92, fat: 175, chest: 62 };
const T1_MS: Contrast = { blood: 1560, muscle: 1000, lung: 180, liver: 620, fat: 300, chest: 860 };
const T1_NOISE_MS = 15;
const CINE_NOISE = 5;

/** Renders short-axis scans. Each result lasts until the next call. */
export class Scanner {
  private readonly scene = new Scene();
  private readonly backdrop = new Float32Array(PIXELS);
  private readonly image = new Float32Array(PIXELS);
  private readonly t1map = new Int16Array(PIXELS);
  private readonly cine: Uint8Array;
  /** Noise by a random byte, with the half that rounds. */
  private readonly grain = new Float32Array(256).map((_, byte) => 0.5 + CINE_NOISE * normalTable()[256 * byte + 128]);

  constructor(private readonly settings: Settings) {
    this.cine = new Uint8Array(settings.slices * settings.frames * PIXELS);
  }

  scan(person: number, visit: number, channels: Channels): { cine: Uint8Array; t1map: Int16Array } {
    const { seed, archetype } = this.settings;
    const random = new Random(seed, "scan", person, visit);
    const anatomy = drawAnatomy(archetype, channels.morphology[person], new Random(seed, "build", person), random);
    this.scene.pose(anatomy);
    this.mapT1(anatomy, channels.level[person], channels.pattern[person], random);
    this.film(anatomy, random);
    return { cine: this.cine, t1map: this.t1map };
  }

  private mapT1(anatomy: Anatomy, level: number, pattern: number, random: Random): void {
    const { scene, backdrop, image, t1map } = this;
    const contrast = { ...T1_MS, blood: random.normal(T1_MS.blood, 25), muscle: T1_MS.muscle + 18 * level };
    scene.backdrop(contrast, backdrop);
    scene.paint(
      contrast,
      backdrop,
      { cavity: anatomy.cavity, outer: anatomy.cavity + anatomy.wall, rightScale: 1 },
      image,
    );
    addTexture(image, scene, anatomy, pattern, random);
    const [table, draws] = [normalTable(), random.halves(PIXELS)];
    for (let p = 0; p < PIXELS; p++) t1map[p] = image[p] + 0.5 + T1_NOISE_MS * table[draws[p]];
  }

  private film(anatomy: Anatomy, random: Random): void {
    const { scene, backdrop, image, cine, grain } = this;
    const { slices, frames } = this.settings;
    const gain = random.uniform(0.85, 1.1);
    const contrast = { ...CINE, blood: gain * CINE.blood, muscle: gain * CINE.muscle };
    scene.backdrop(contrast, backdrop);
    for (let slice = 0, at = 0; slice < slices; slice++) {
      // From the base to the apex; the middle slice is that of the T1 map.
      const relaxed = anatomy.cavity * (1 + 0.17 * ((slices - 1) / 2 - slice));
      const muscleArea = anatomy.wall * (2 * relaxed + anatomy.wall);
      for (let frame = 0; frame < frames; frame++, at += PIXELS) {
        const contracted = squeeze(anatomy, frame / frames);
        const cavity = relaxed * (1 - anatomy.contraction * contracted);
        // Muscle keeps its area, so the wall thickens as the cavity shrinks.
        scene.paint(
          contrast,
          backdrop,
          { cavity, outer: Math.sqrt(cavity * cavity + muscleArea), rightScale: 1 - 0.4 * contracted },
          image,
        );
        const draws = new Uint8Array(random.halves(PIXELS / 2).buffer);
        for (let p = 0; p < PIXELS; p++) cine[at + p] = image[p] + grain[draws[p]];
      }
    }
  }
}
