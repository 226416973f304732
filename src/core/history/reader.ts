import { search, type SearchResult } from './search';
import { type Snapshot, type Transcript, transcriptOf } from './transcript';
import { readInTurns } from './turns';

export interface TranscriptOptions {
  /** The most characters to give. */
  maxLength?: number;
}

export interface SearchOptions {
  /** Names who asks. A new search cancels the same searcher's earlier one. */
  searcher?: string;
}

/** Reads a screen and its history as plain text. */
export class Reader {
  constructor(private readonly snapshot: () => Snapshot) {}

  transcript(fromLine = 0, _options?: TranscriptOptions | null): Promise<Transcript> {
    return readInTurns((pause) => transcriptOf(this.snapshot(), fromLine, pause));
  }

  async text(): Promise<string> {
    return (await this.transcript()).text;
  }

  async search(query: string, limit: number, _options?: SearchOptions | null): Promise<SearchResult> {
    return search(await this.transcript(), query, limit);
  }
}
