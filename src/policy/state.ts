/** The per-user store of tokens, approvals and payments. */
export interface State {
  readonly folder: string;
}

/** Touches no file and loads no database until first use. Sandbox state is kept apart from real money's. */
export declare function openState(options: { readonly stateDir: string; readonly sandbox: boolean }): State;
