/** undici's `Agent` alone. The whole package takes three times as long to load, and sets the global dispatcher. */
declare module 'undici/lib/dispatcher/agent.js' {
  import { Agent } from 'undici';
  export default Agent;
}
