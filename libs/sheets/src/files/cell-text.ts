import { tidy } from '../grid.js';
import { type Attributes, isOn } from './archive.js';

export interface CellText {
  readonly text: string;
  /** Of its runs, which are the parts with a font of their own: whether each is struck through. Null for the cell's font. */
  readonly strikes?: readonly (boolean | null)[];
}

/** Excel writes a character that XML cannot hold as `_x000D_`. */
export function unescaped(text: string): string {
  return tidy(
    text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16))),
  );
}

/** Gathers a shared or an inline string from its elements. */
export class TextGatherer {
  private whole = '';
  private strikes: (boolean | null)[] = [];
  private strike: boolean | null = null;
  private isInText = false;
  /** Japanese workbooks hold each text's pronunciation beside it. */
  private isInPhonetics = false;

  open(element: string, { val }: Attributes): void {
    if (element === 't') this.isInText = !this.isInPhonetics;
    else if (element === 'r') this.strike = null;
    else if (element === 'rPr') this.strike = false;
    else if (element === 'strike') this.strike = isOn(val ?? '1');
    else if (element === 'rPh') this.isInPhonetics = true;
  }

  text(text: string): void {
    if (!this.isInText) return;
    this.whole += text;
    if (text.trim() !== '' && !this.strikes.includes(this.strike)) this.strikes.push(this.strike);
  }

  close(element: string): void {
    if (element === 't') this.isInText = false;
    else if (element === 'rPh') this.isInPhonetics = false;
  }

  take(): CellText {
    const { whole, strikes } = this;
    [this.whole, this.strikes, this.strike] = ['', [], null];
    const text = unescaped(whole);
    return strikes.every((strike) => strike === null) ? { text } : { text, strikes };
  }
}
