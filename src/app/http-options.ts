import { type HttpOptions, httpSettings } from '../mcp/http-settings.js';
import { generalSettings } from '../settings/general.js';
import { readTable } from '../settings/resolve.js';
import type { Settings } from '../settings/setting.js';
import { openStore, type Store } from '../store/store.js';
import { readStoreOptions } from './config.js';

const table = { ...httpSettings, public: generalSettings.public, behindGateway: generalSettings.behindGateway };

const READINESS_LASTS_MS = 1000;

export function readHttpOptions(settings: Settings): HttpOptions {
  const options = readStoreOptions(settings);
  return {
    ...readTable(table, settings),
    isReady: options.databaseUrl ? watchReadiness(openStore(options)) : undefined,
  };
}

/** Anyone may ask, so all who ask at about one time share one look at the database. */
function watchReadiness(store: Store): () => Promise<boolean> {
  let answer: Promise<boolean> | undefined;
  function forget(): void {
    answer = undefined;
  }
  return () => {
    answer ??= store
      .transact(() => true)
      .catch(() => false)
      .finally(() => setTimeout(forget, READINESS_LASTS_MS).unref());
    return answer;
  };
}
