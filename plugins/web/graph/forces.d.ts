/** The part of d3-force-3d that is used here. It has no types of its own. */
declare module "d3-force-3d" {
  interface Force {
    strength(strength: number): this;
  }
  interface Simulation {
    stop(): this;
    tick(): this;
    alpha(): number;
    alpha(alpha: number): this;
    alphaDecay(decay: number): this;
    force(name: string, force: Force): this;
  }
  export function forceSimulation(nodes: object[], dimensions: number): Simulation;
  export function forceLink(links: { source: number; target: number }[]): Force;
  export function forceManyBody(): Force & { theta(theta: number): Force };
  export function forceX(): Force;
  export function forceY(): Force;
  export function forceZ(): Force;
}
