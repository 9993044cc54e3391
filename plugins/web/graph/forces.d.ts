/** d3-force-3d has no types of its own. It is d3-force with one more axis. */
declare module "d3-force-3d" {
  import type { Simulation } from "d3-force";
  export { forceLink, forceManyBody, forceX, forceY, forceY as forceZ } from "d3-force";
  export function forceSimulation(nodes: object[], axes: number): Simulation<object, undefined>;
}
