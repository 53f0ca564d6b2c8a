const WIDTH = 30;

/** A bar on a terminal; elsewhere a line now and then. Quick work shows nothing. */
export class Progress {
  private readonly interval = process.stderr.isTTY ? 100 : 5000;
  private due = Date.now() + (process.stderr.isTTY ? 300 : this.interval);
  private drawn = false;

  /** `share` is null where the size of the work is not known. */
  update(share: number | null, label: string): void {
    if (Date.now() < this.due) return;
    this.due = Date.now() + this.interval;
    const percent = share === null ? '' : `${String(Math.floor(Math.min(share, 1) * 100)).padStart(3)}%  `;
    if (!process.stderr.isTTY) {
      process.stderr.write(`${percent}${label}\n`);
      return;
    }
    const bar =
      share === null ? '' : `${'█'.repeat(Math.round(Math.min(share, 1) * WIDTH)).padEnd(WIDTH, '░')} `;
    process.stderr.write(`\r${bar}${percent}${label}\x1b[K`);
    this.drawn = true;
  }

  /** Call before printing anything else. */
  clear(): void {
    if (this.drawn) process.stderr.write('\r\x1b[K');
    this.drawn = false;
  }
}
