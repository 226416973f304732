import { type SearchOptions, type SearchResult, searchSnapshot } from './search';
import { partOf, type Snapshot, type Transcript, transcriptOf, type TranscriptOptions } from './transcript';
import { readInTurns } from './turns';

export type { SearchOptions, TranscriptOptions };

/** Reads a screen and its history as plain text. */
export class Reader {
  constructor(private readonly snapshot: () => Snapshot) {}

  /** Everything from `fromLine` on, or else the part that `options` asks for. */
  transcript(fromLine = 0, options?: TranscriptOptions | null): Promise<Transcript> {
    return readInTurns((pause) =>
      options ? partOf(this.snapshot(), options, pause) : transcriptOf(this.snapshot(), fromLine, pause),
    );
  }

  async text(): Promise<string> {
    return (await this.transcript()).text;
  }

  search(query: string, limit: number, options?: SearchOptions | null): Promise<SearchResult> {
    return readInTurns((pause) => searchSnapshot(this.snapshot(), query, limit, options, pause));
  }
}
