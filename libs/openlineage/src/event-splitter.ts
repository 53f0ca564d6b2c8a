export interface EventText {
  readonly text: string;
  /** Where the event starts, counted from 1. */
  readonly line: number;
}

/**
 * Cuts a stream of text into events: one JSON value, several in a row, one a line, or arrays of them. It checks
 * no syntax, so that a broken event is refused by itself, with its line, and those after it still load.
 */
export class EventSplitter {
  private readonly found: EventText[] = [];
  private open: { text: string; line: number } | null = null;
  private depth = 0;
  private inString = false;
  private escaped = false;
  private line = 1;
  private previous = '\n';
  private lastPrinted = '';
  private onePerLine = false;
  /** The line of the array that holds the events, while it is open. */
  private arrayLine: number | null = null;

  /** An event is cut off one character past `maxLength`, so that memory stays bounded. */
  constructor(private readonly maxLength: number) {}

  push(chunk: string): EventText[] {
    let start = 0;
    for (let index = 0; index < chunk.length; index++) {
      const char = chunk.charAt(index);
      if (this.startsNextLineOfNdjson(char)) this.finish(chunk.slice(start, index));
      if (!this.open && !this.skipsBetweenEvents(char)) {
        this.open = { text: '', line: this.line };
        start = index;
      }
      if (this.open && this.endsEvent(char)) this.finish(chunk.slice(start, index + 1));
      if (char === '\n') this.line++;
      else if (char > ' ') this.lastPrinted = char;
      this.previous = char;
    }
    this.keep(chunk.slice(start));
    return this.found.splice(0);
  }

  end(): EventText[] {
    if (this.open) this.finish('');
    else if (this.arrayLine !== null) this.found.push({ text: '[', line: this.arrayLine });
    return this.found.splice(0);
  }

  /** A brace in the first column, right after a line that opened an event and was cut short. */
  private startsNextLineOfNdjson(char: string): boolean {
    if (char !== '{' || this.previous !== '\n' || this.open?.line !== this.line - 1) return false;
    // After these the brace may be the event's own, unless the file has shown itself to hold one event a line.
    return this.onePerLine || !'[:,'.includes(this.lastPrinted);
  }

  private skipsBetweenEvents(char: string): boolean {
    if (char === '[' && this.arrayLine === null) this.arrayLine = this.line;
    else if (char === ']' && this.arrayLine !== null) this.arrayLine = null;
    // `\s` takes in the byte order marks that joining files leaves in the middle.
    else return /[\s,]/.test(char);
    return true;
  }

  private endsEvent(char: string): boolean {
    if (char === '\n') {
      const cutOff = this.inString && this.open?.line === this.line;
      this.inString = this.escaped = false;
      return cutOff || this.depth === 0;
    }
    if (this.escaped) this.escaped = false;
    else if (char === '"') this.inString = !this.inString;
    else if (this.inString) this.escaped = char === '\\';
    else if (char === '{' || char === '[') this.depth++;
    else if (char === '}' || char === ']') return --this.depth <= 0;
    else return char === ',' && this.depth === 0 && this.arrayLine !== null;
    return false;
  }

  private keep(text: string): void {
    if (this.open) this.open.text += text.slice(0, this.maxLength + 1 - this.open.text.length);
  }

  private finish(tail: string): void {
    this.keep(tail);
    if (this.open) this.found.push(this.open);
    this.onePerLine ||= this.open?.line === this.line && this.arrayLine === null;
    this.open = null;
    this.depth = 0;
    this.inString = this.escaped = false;
  }
}
