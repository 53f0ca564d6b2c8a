import type { ReactNode } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import type { Layout } from './layout.js';
import { legendOf } from './Legend.js';
import type { Scene } from './scene.js';
import { Arrowheads, CardShape, FoldShape, INK, LineMarks, LineShape, MUTED } from './shapes.js';
import { FONT, widthOf, wrapped } from './text.js';

export interface Picture {
  readonly scene: Scene;
  readonly layout: Layout;
  readonly title: string;
  /** The moment, and all else that a reader must know to read it rightly. */
  readonly captions: readonly string[];
}

const MARGIN = 28;
const HEADING = { size: 18, weight: 650 };
const CAPTION = { size: 13, weight: 400 };
/** Browsers draw no larger canvas than about this. */
const MOST_PIXELS = { side: 16_000, area: 100_000_000 };

function sheetOf({ scene, layout, title, captions }: Picture): {
  width: number;
  height: number;
  svg: ReactNode;
} {
  let right = MARGIN;
  const legend = legendOf(scene).map((entry) => {
    const x = right;
    right += entry.width + widthOf(entry.label, CAPTION) + 26;
    return { ...entry, x };
  });
  const width = Math.ceil(Math.max(layout.width + 2 * MARGIN, right, 760));
  const rows = [
    ...wrapped(title, width - 3 * MARGIN, HEADING).map((text) => ({ text, type: HEADING })),
    ...captions
      .flatMap((one) => wrapped(one, width - 3 * MARGIN, CAPTION, 9))
      .map((text) => ({ text, type: CAPTION })),
  ];
  const top = MARGIN + rows.length * 21;
  const height = Math.ceil(top + layout.height + 2 * MARGIN);
  const lines = scene.lines.flatMap((line) => {
    const route = layout.routes.get(line.id);
    return route ? { line, route } : [];
  });
  const svg = (
    <svg
      xmlns="http://www.w3.org/2000/svg"
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      fontFamily={FONT}
    >
      <title>{title}</title>
      <Arrowheads />
      <rect width={width} height={height} fill="#fff" />
      {rows.map(({ text, type }, index) => (
        <text
          key={index}
          x={MARGIN}
          y={MARGIN + 10 + index * 21}
          fontSize={type.size}
          fontWeight={type.weight}
          fill={type === HEADING ? INK : MUTED}
        >
          {text}
        </text>
      ))}
      <g transform={`translate(${(width - layout.width) / 2} ${top})`}>
        {lines.map((one) => (
          <LineShape key={one.line.id} {...one} />
        ))}
        {lines.map((one) => (
          <LineMarks key={one.line.id} {...one} />
        ))}
        {scene.boxes.map((box) => {
          const { x = 0, y = 0 } = layout.boxes.get(box.id) ?? {};
          const closed = box.folds.filter(({ level, hidden }) => level === 0 && hidden.length > 0);
          return (
            <g key={box.id} transform={`translate(${x} ${y})`}>
              {box.node && <title>{box.node.name}</title>}
              <CardShape box={box} />
              {closed.map((fold) => (
                <FoldShape key={fold.side} box={box} fold={fold} />
              ))}
            </g>
          );
        })}
      </g>
      {legend.map(({ label, sample, x, width: indent }) => (
        <g key={label} transform={`translate(${x} ${height - MARGIN - 16})`}>
          {sample}
          <text x={indent + 6} y={12.5} fontSize={CAPTION.size} fill={MUTED}>
            {label}
          </text>
        </g>
      ))}
    </svg>
  );
  return { width, height, svg };
}

/** Whoever opens the file may lack the font, and a wider one would run out of its boxes. */
function withFixedWidths(markup: string): string {
  const file = new DOMParser().parseFromString(markup, 'image/svg+xml');
  for (const text of Array.from(file.querySelectorAll('text'))) {
    const inherited = (name: string): number => Number(text.closest(`[${name}]`)?.getAttribute(name));
    const type = { size: inherited('font-size'), weight: inherited('font-weight') || 400 };
    text.setAttribute('textLength', widthOf(text.textContent.trim(), type).toFixed(1));
    text.setAttribute('lengthAdjust', 'spacingAndGlyphs');
  }
  return new XMLSerializer().serializeToString(file);
}

async function rasterized(svg: Blob, width: number, height: number): Promise<Blob> {
  const scale = Math.min(
    2,
    MOST_PIXELS.side / Math.max(width, height),
    Math.sqrt(MOST_PIXELS.area / (width * height)),
  );
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  try {
    await image.decode();
    const canvas = new OffscreenCanvas(Math.round(width * scale), Math.round(height * scale));
    canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
    return await canvas.convertToBlob({ type: 'image/png' });
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

/** Saves the picture as a file that stands alone. */
export async function save(picture: Picture, format: 'svg' | 'png'): Promise<void> {
  const { width, height, svg } = sheetOf(picture);
  // XML has no way to write most control characters.
  const markup = renderToStaticMarkup(svg).replaceAll(/[^\t\n\r -\uFFFD\u{10000}-\u{10FFFF}]/gu, '\uFFFD');
  const vector = new Blob([withFixedWidths(markup)], { type: 'image/svg+xml' });
  const link = document.createElement('a');
  link.href = URL.createObjectURL(format === 'svg' ? vector : await rasterized(vector, width, height));
  link.download = `${picture.title.replaceAll(/[^\p{L}\p{N}_]+/gu, '-').slice(0, 100)}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
